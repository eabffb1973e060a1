"""Type and split a table, and keep a record of each decision."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from msgspec import structs

from creditstudy.arrays import Array
from creditstudy.data import split
from creditstudy.data.exclusions import is_age, is_protected, ruled_out
from creditstudy.data.infer import infer_columns
from creditstudy.data.order import level_orders
from creditstudy.data.outcome import read_outcome
from creditstudy.data.roles import CONTACT, applicant_columns
from creditstudy.data.rows import Rows
from creditstudy.errors import StudyError, listed, suggestion
from creditstudy.read import spelling
from creditstudy.read.columns import Column
from creditstudy.settings import BY_COLUMN, Holdout, Recipe, Study


@dataclass(frozen=True, repr=False)
class Data:
    study: Study  # With everything that was inferred filled in.
    train: Rows
    test: Rows | None
    audit: pd.DataFrame  # Protected columns and age, for the training rows.
    columns: dict[str, Column]
    header: list[str]  # All the file's columns, in order.
    excluded: dict[str, str]
    strength: dict[str, float]  # Each column's out-of-fold AUC alone, once it has been screened.
    unreadable: dict[str, int]
    set_aside: dict[str, int]  # Rows, by reason.
    duplicates: int
    reading: Sequence[str] = ()  # How the file was read, in phrases.
    data_hash: str = ""  # Of the file, or of a DataFrame's training rows.

    @property
    def recipe(self) -> Recipe:
        return self.study.recipe

    @property
    def identifier(self) -> str:
        """The first column that labels a row, unless it is a phone number or the like."""
        for kind in ("identifier", "row number"):
            for name, column in self.columns.items():
                if column.kind == kind and not CONTACT.fullmatch(spelling.name_key(name)):
                    return name
        return ""

    @property
    def leaks(self) -> list[str]:
        return [name for name in self.strength if name in self.excluded]

    def strongest(self, kind: str | None = None) -> list[str]:
        """The predictors, or those of one kind, by their out-of-fold AUC alone."""
        names = [name for name in self.train.X.columns if kind in (None, self.columns[name].kind)]
        return sorted(names, key=lambda name: -round(self.strength[name], 9))

    def trial(self) -> tuple[Rows, Rows]:
        """Rows to learn from and rows to test on: the hold-out, or else the first fold."""
        return (self.train, self.test) if self.test else self.train.split(0, self.study.folds)

    def copy(self) -> "Data":
        """A copy whose tables and settings may be edited. The cells are shared until then."""
        train, test = (rows and rows.only(rows.X.columns) for rows in (self.train, self.test))
        audit = self.audit.copy(deep=False)
        return deepcopy(self, {id(self.train): train, id(self.test): test, id(self.audit): audit})

    def __repr__(self) -> str:
        return f"<{self.study.name}: {self.train}, {self.test or 'no hold-out'}>"


def prepare(table: pa.Table, first_file: int, study: Study) -> Data:
    """Rows past `first_file` are a hold-out file's."""
    if not first_file:
        raise StudyError("The table has no rows below its header. Export it again.")
    # 1. The outcome and the hold-out; then each column's type, from the other rows.
    study = _respelled(study, table.column_names)
    y, good, bad = read_outcome(table[study.target], study)
    held = split.held_out(table, first_file, study)
    seen = table.filter(~held) if held.any() else table
    columns = infer_columns(seen, study)
    study = structs.replace(
        study,
        good=good,
        bad=bad,
        types={name: column.kind for name, column in columns.items()},
        applicant=applicant_columns(seen, columns) if study.applicant is None else study.applicant,
    )
    _check_numeric_settings(study)

    # 2. The cells, and the columns that their name or type rules out.
    usable = [name for name, kind in study.types.items() if kind in ("number", "category")]
    read = {
        name: columns[name].read(table[name], study.codes(name) if columns[name].numeric else ())
        for name in usable
    }
    frame = pd.DataFrame({name: read[name][0] for name in usable}, range(len(y)), copy=False)
    excluded = {name: why for name, c in columns.items() if (why := ruled_out(c, study))}
    X = frame[[name for name in usable if name not in excluded]]
    unreadable = {name: read[name][1] for name in X.columns if read[name][1].any()}
    for name in X.columns:
        if not columns[name].numeric:
            columns[name] = columns[name].with_spellings(seen[name], X[name].cat.categories)

    # 3. The rows: some are set aside, and the rest are for training or held out.
    copies, duplicates = split.duplicates(frame)
    applicant = split.applicants(table.select(study.applicant), copies, len(y))
    used, set_aside = _usable_rows(X, y, applicant, held, study)
    training = used & ~held
    never_blank = tuple(
        name for name, odd in unreadable.items() if (odd == X[name].isna())[training].all()
    )
    rows = Rows(X, y, np.ones(len(y)), applicant, columns, "rows", study.seed, never_blank)
    train, test = rows.take(training, "training rows"), rows.take(used & held, "hold-out rows")
    _check_classes(train, test, study)
    study = structs.replace(study, order=level_orders(train, study))
    audited = [n for n in usable if is_protected(columns[n], study) or is_age(columns[n])]
    return Data(
        study=study,
        train=train,
        test=test or None,
        audit=frame.loc[training, audited].reset_index(drop=True),
        columns=columns,
        header=table.column_names,
        excluded=excluded,
        strength={},
        unreadable={name: int(odd.sum()) for name, odd in unreadable.items()},
        set_aside=set_aside,
        duplicates=duplicates,
    )


def without(data: Data, reasons: dict[str, str]) -> Data:
    """The data with more columns left out, each for a reason."""
    every = data.excluded | reasons
    excluded = {name: every[name] for name in data.columns if name in every}
    kept = [name for name in data.train.X.columns if name not in reasons]
    if not kept:
        why = "; ".join(f"“{name}” is {reason}" for name, reason in list(excluded.items())[:5])
        raise StudyError(
            f"No predictor is left: {why or 'the target is the only column'}. If a column is "
            "known when the application is made, put it back with `keep`."
        )
    return replace(
        data,
        train=data.train.only(kept),
        test=data.test.only(kept) if data.test else None,
        excluded=excluded,
        unreadable={name: n for name, n in data.unreadable.items() if name in kept},
    )


def _respelled(study: Study, names: list[str]) -> Study:
    """The study with every column that it mentions spelled as the file spells it."""
    if not study.target:
        raise StudyError(f"Name the outcome column with `target`. {suggestion('', names)}")
    new: dict[str, Any] = {"target": spelling.column(study.target, names, "the target")}
    for setting in ("use", "drop", "keep", "protected", "applicant"):
        if given := spelling.unjoined(getattr(study, setting) or [], names):
            new[setting] = [spelling.column(name, names, f"in {setting}") for name in given]
    for setting in BY_COLUMN:
        if isinstance(table := getattr(study, setting), dict):
            new[setting] = {spelling.column(k, names, f"in {setting}"): table[k] for k in table}
    if study.holdout.date:
        date = spelling.column(study.holdout.date, names, "the hold-out's date")
        new["holdout"], new["types"][date] = structs.replace(study.holdout, date=date), "date"
    return structs.replace(study, **new)


def _usable_rows(
    X: pd.DataFrame, y: Array, applicant: Array, held: Array, study: Study
) -> tuple[Array, dict[str, int]]:
    """Which rows are used, and how many are set aside for each reason."""
    used, counts = np.ones(len(y), bool), {}

    def set_aside(mask: Array, reason: str) -> None:
        if count := int((used & mask).sum()):
            counts[reason] = count
            used[mask] = False

    set_aside(split.numbered(study.skip_rows, len(y), "skip_rows"), "skipped by the study")
    set_aside(y < 0, "outcome blank or indeterminate")
    if study.missing == "complete":
        blank = X.dropna(axis=1, how="all").isna().any(axis=1).to_numpy()
        set_aside(blank, "a blank cell (complete cases only)")
    met = np.isin(applicant, applicant[used & held])
    set_aside(met & ~held, "same applicant as a hold-out row")
    return used, counts


def _check_numeric_settings(study: Study) -> None:
    coded = study.special if isinstance(study.special, dict) else {}
    for name in [*coded, *study.thresholds, *study.edges]:
        if study.types.get(name) != "number":
            raise StudyError(
                f"“{name}” has special codes, a threshold or edges, but is not read as a number. "
                'Set it to "number" under [types].'
            )
    for name in study.types:
        numbers = [code for code in study.codes(name) if not isinstance(code, str)]
        if not np.isfinite([*numbers, *study.edges.get(name, [])]).all():
            raise StudyError(f"The special codes and edges of “{name}” must be finite numbers.")


def _check_classes(train: Rows, test: Rows, study: Study) -> None:
    bad, good = np.bincount(train.one_each().y, minlength=2)
    if min(bad, good) < (least := max(5, study.folds)):
        raise StudyError(
            f"Too few rows of a class: training has {good:,} good and {bad:,} bad applicants "
            f"(good is {listed(study.good)}). At least {least} of each are needed; add rows."
        )
    if study.holdout != Holdout() and min(np.bincount(test.y, minlength=2)) < 1:
        raise StudyError(
            f"The hold-out's {len(test):,} rows do not include both good and bad ones. Make it "
            "larger."
        )
