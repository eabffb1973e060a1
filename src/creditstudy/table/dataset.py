"""Type, split and screen a table, and keep a record of each decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from creditstudy.cache import fingerprint
from creditstudy.errors import StudyError, listed, suggestion
from creditstudy.features.thresholds import Threshold
from creditstudy.study import Study
from creditstudy.table import screen, spelling, split
from creditstudy.table.columns import Column
from creditstudy.table.infer import infer_columns
from creditstudy.table.outcome import read_outcome
from creditstudy.table.roles import CONTACT, applicant_columns
from creditstudy.table.rows import Rows


@dataclass(repr=False)
class Data:
    study: Study  # With everything that was inferred filled in.
    train: Rows
    test: Rows | None
    audit: pd.DataFrame  # Protected columns and age, for the training rows.
    columns: dict[str, Column]
    header: list[str]  # All the file's columns, in order.
    excluded: dict[str, str]
    strength: dict[str, float]
    unreadable: dict[str, int]
    set_aside: dict[str, int]  # Rows, by reason.
    duplicates: int
    sha256: str = ""
    reading: Sequence[str] = ()  # How the file was read, in phrases.

    @property
    def fingerprint(self) -> str:
        return self.train.fingerprint

    @property
    def identifier(self) -> str:
        """The first column that labels a row, unless it is a phone number or the like."""
        labels = [
            c
            for kind in ("identifier", "row number")
            for c in self.columns.values()
            if c.kind == kind
        ]
        return next(
            (c.name for c in labels if not CONTACT.fullmatch(spelling.name_key(c.name))), ""
        )

    @property
    def leaks(self) -> list[str]:
        return [name for name in self.strength if name in self.excluded]

    def trial(self) -> tuple[Rows, Rows]:
        """Rows to learn from and rows to test on: the hold-out, or else the first fold."""
        return (self.train, self.test) if self.test else self.train.split(0)

    def __repr__(self) -> str:
        return f"<{self.study.name}: {self.train}, {self.test or 'no hold-out'}>"


def _resolve_names(study: Study, names: list[str]) -> None:
    """Respell every column that the study mentions as the file spells it."""
    if not study.target:
        raise StudyError(
            f"Name the outcome column with --target (TARGET= in make). {suggestion('', names)}"
        )
    study.target = spelling.column(study.target, names, "the target")
    if study.holdout.date:
        study.holdout.date = spelling.column(study.holdout.date, names, "the hold-out's date")
        study.types[study.holdout.date] = "date"
    if study.applicant:
        study.applicant = [spelling.column(name, names, "in applicant") for name in study.applicant]
    for setting in ("drop", "keep", "protected"):
        given = spelling.unjoined(getattr(study, setting), names)
        setattr(study, setting, [spelling.column(name, names, f"in {setting}") for name in given])
    for setting in ("types", "labels", "levels", "special", "thresholds", "edges"):
        entries = getattr(study, setting).items()
        setattr(study, setting, {spelling.column(k, names, f"in {setting}"): v for k, v in entries})


def prepare(table: pa.Table, first_file: int, study: Study, digest: str) -> Data:
    """`study` is filled in with what is inferred. Rows past `first_file` are a hold-out file's."""
    if not first_file:
        raise StudyError("The table has no rows below its header. Export it again.")
    # 1. The outcome and the hold-out; then each column's type, from the other rows.
    _resolve_names(study, table.column_names)
    y, study.good, study.bad = read_outcome(table[study.target], study)
    held = split.held_out(table, first_file, study)
    seen = table.filter(~held) if held.any() else table
    columns = infer_columns(seen, study)
    study.types = {name: column.kind for name, column in columns.items()}
    _check_numeric_settings(study)
    usable = [name for name, kind in study.types.items() if kind in ("number", "category")]
    read = {name: columns[name].read(table[name]) for name in usable}
    frame = pd.DataFrame({name: read[name][0] for name in usable}, range(len(y)), copy=False)
    excluded = {name: why for name, c in columns.items() if (why := screen.ruled_out(c, study))}
    predictors = [name for name in usable if name not in excluded]
    for name in frame[predictors].select_dtypes("category"):
        columns[name].learn_spellings(seen[name], frame[name].cat.categories)

    # 2. The rows: some are set aside, and the rest are for training or held out.
    if study.applicant is None:
        study.applicant = applicant_columns(seen, columns)
    copies, duplicates = split.duplicates(frame)
    applicant = split.applicants(table.select(study.applicant), copies, len(y))
    used, set_aside = np.ones(len(y), bool), {}

    def put_aside(mask: Any, reason: str) -> None:
        if count := int((used & mask).sum()):
            set_aside[reason] = count
            used[mask] = False

    put_aside(split.numbered(study.skip_rows, len(y), "skip_rows"), "skipped by the study")
    put_aside(y < 0, "outcome blank or indeterminate")
    if study.missing == "complete":
        put_aside(
            frame[predictors].dropna(axis=1, how="all").isna().any(axis=1).to_numpy(),
            "a blank cell (complete cases only)",
        )
    put_aside(
        ~held & np.isin(applicant, applicant[used & held]), "same applicant as a hold-out row"
    )
    rows = Rows(frame[predictors], y, applicant, columns, study, "rows", fingerprint(digest, study))
    train, test = rows.take(used & ~held, "training rows"), rows.take(used & held, "hold-out rows")
    _check_classes(train, test)

    unreadable = {name: int(read[name][1][used & ~held].sum()) for name in predictors}
    train.never_blank = {name for name, n in unreadable.items() if n == train.X[name].isna().sum()}

    # 3. Columns that the training rows rule out.
    protected = [name for name in usable if screen.is_protected(columns[name], study)]
    audited = [name for name in usable if name in protected or screen.is_age(columns[name])]
    audit = frame.loc[used & ~held, audited].reset_index(drop=True)
    reasons, strength = screen.screen(train, audit[protected])
    excluded = {
        name: why for name in columns if (why := excluded.get(name) or reasons.get(name, ""))
    }
    train.X, test.X = (part.X.drop(columns=list(reasons)) for part in (train, test))
    if train.X.columns.empty:
        why = "; ".join(f"“{name}” is {reason}" for name, reason in list(excluded.items())[:5])
        raise StudyError(
            f"No predictor is left: {why or 'the target is the only column'}. If a column is "
            "known when the application is made, put it back with --keep COLUMN (KEEP= in make, "
            "`keep` in a study)."
        )
    return Data(
        study=study,
        train=train,
        test=test or None,
        audit=audit,
        columns=columns,
        header=table.column_names,
        excluded=excluded,
        strength=strength,
        unreadable={
            name: int(bad.sum())
            for name, (_, bad) in read.items()
            if bad.any() and name not in excluded
        },
        set_aside=set_aside,
        duplicates=duplicates,
    )


def _check_numeric_settings(study: Study) -> None:
    for name in [*study.special, *study.thresholds, *study.edges]:
        if study.types.get(name) != "number":
            raise StudyError(
                f"“{name}” has special codes, a threshold or edges, but is not read as a number. "
                'Set it to "number" under [types].'
            )
        if not np.isfinite([*study.special.get(name, []), *study.edges.get(name, [])]).all():
            raise StudyError(f"The special codes and edges of “{name}” must be finite numbers.")
    for name, rule in study.thresholds.items():
        Threshold.parse(name, rule)


def _check_classes(train: Rows, test: Rows) -> None:
    study = train.study
    bad, good = np.bincount(train.one_each().y, minlength=2)
    if min(bad, good) < (least := max(5, study.folds)):
        raise StudyError(
            f"Too few rows of a class: training has {good:,} good and {bad:,} bad applicants "
            f"(good is {listed(study.good)}). At least {least} of each are needed; add rows."
        )
    if study.holdout != type(study.holdout)() and min(np.bincount(test.y, minlength=2)) < 1:
        raise StudyError(
            f"The hold-out's {len(test):,} rows do not include both good and bad ones. Make it "
            "larger."
        )
