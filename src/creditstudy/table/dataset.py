"""From a study to its data: read, type, split and screen, and keep a record of each decision."""

from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from creditstudy.cache import fingerprint, shared
from creditstudy.errors import StudyError, listed, suggestion
from creditstudy.features.thresholds import Threshold
from creditstudy.study import Study, build, open_study
from creditstudy.table import screen, spelling, split
from creditstudy.table.columns import Column
from creditstudy.table.download import obtain
from creditstudy.table.files import Source, cells_of, check_size, names_of
from creditstudy.table.infer import infer_columns
from creditstudy.table.outcome import read_outcome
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
    reading: tuple[str, ...] = ()  # How the file was read, in phrases.

    @property
    def fingerprint(self) -> str:
        return self.train.fingerprint

    @property
    def identifier(self) -> str:
        kinds = ("identifier", "row number")
        return next((c.name for kind in kinds for c in self.columns.values() if c.kind == kind), "")

    @property
    def leaks(self) -> list[str]:
        return [name for name in self.strength if name in self.excluded]

    def trial(self) -> tuple[Rows, Rows]:
        """Rows to learn from and rows to test on: the hold-out, or else the first fold."""
        return (self.train, self.test) if self.test else self.train.split(0)

    def __repr__(self) -> str:
        return f"<{self.study.name}: {self.train}, {self.test or 'no hold-out'}>"


def load(study: str | Path, **changes: Any) -> Data:
    """The data of a bundled study or a TOML file. `changes` override its settings unless None."""
    return from_file(open_study(study, **changes))


@shared
def from_file(study: Study) -> Data:
    study, digest = deepcopy(study), obtain(study)
    source = Source(Path(study.data), [study.target], study.sheet, study.encoding, study.separator)
    study.sheet, study.encoding, study.separator = source.sheet, source.encoding, source.separator
    table = _named(source, study.names)
    first_file = len(table)
    if study.holdout.file:
        second = Source(Path(study.holdout.file), table.column_names)
        table = _stacked(table, _named(second, study.names), second.path.name)
    return replace(
        _prepare(table, first_file, study, digest), sha256=digest, reading=_reading(source)
    )


def from_frame(frame: pd.DataFrame, **settings: Any) -> Data:
    names, study = names_of(frame), build(settings)
    check_size(*frame.shape)
    if study.holdout.file:
        raise StudyError("A DataFrame takes no hold-out file. Append its rows and use `last`.")
    table = pa.table([cells_of(series) for _, series in frame.items()], names)
    return _prepare(table, len(table), study, str(np.random.SeedSequence().entropy))


def _named(source: Source, names: list[str]) -> pa.Table:
    table = source.read()
    if not names:
        return table
    if not len(names) == len(set(names)) == table.num_columns:
        raise StudyError(
            f"`names` must list {table.num_columns} different names, one for each column."
        )
    return table.rename_columns(names)


def _stacked(first: pa.Table, second: pa.Table, file: str) -> pa.Table:
    columns = []
    for name in first.column_names:
        found = spelling.match(name, second.column_names)
        if found is None and first[name].null_count < len(first):
            raise StudyError(
                f"The hold-out {file} has no column “{name}”. It needs every column, the target "
                "too."
            )
        parts = [first[name], second[found] if found else pa.chunked_array([pa.nulls(len(second))])]
        kind = parts[0].type if parts[0].type == parts[1].type else pa.string()
        columns.append(
            pa.chunked_array([c for part in parts for c in part.cast(kind).chunks], kind)
        )
    return pa.table(columns, first.column_names)


def _reading(source: Source) -> tuple[str, ...]:
    marks = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
    layout = source.layout
    phrases = [
        source.sheet and f"sheet “{source.sheet}” of a workbook",
        source.encoding
        and f"{source.encoding} text separated by {marks.get(source.separator, source.separator)}",
        "" if source.sheet or source.encoding else "Parquet",
        "with a header" if layout.header else "with no header",
        f"data from row {layout.start + 1}" if layout.start > bool(layout.header) else "",
        f"{source.footers} lines of totals or notes ignored at the end" if source.footers else "",
    ]
    return tuple(filter(None, phrases))


def _resolve_names(study: Study, names: list[str]) -> None:
    """Respell every column that the study mentions as the file spells it."""
    if not study.target:
        raise StudyError(
            f"Name the outcome column with --target (TARGET= in make). {suggestion('', names)}"
        )
    study.target = spelling.column(study.target, names, "the target")
    if study.holdout.date:
        study.holdout.date = spelling.column(study.holdout.date, names, "the hold-out's date")
    for setting in ("drop", "keep", "protected"):
        given = spelling.unjoined(getattr(study, setting), names)
        setattr(study, setting, [spelling.column(name, names, f"in {setting}") for name in given])
    for setting in ("types", "labels", "levels", "special", "thresholds", "edges"):
        entries = getattr(study, setting).items()
        setattr(study, setting, {spelling.column(k, names, f"in {setting}"): v for k, v in entries})


def _prepare(table: pa.Table, first_file: int, study: Study, digest: str) -> Data:
    if not first_file:
        raise StudyError("The table has no rows below its header. Export it again.")
    # 1. The outcome, then the type of every other column.
    _resolve_names(study, table.column_names)
    y, study.good, study.bad = read_outcome(table[study.target], study)
    columns = infer_columns(table[:first_file], study)
    if study.holdout.date in columns:
        columns[study.holdout.date].kind = "date"
    study.types = {name: column.kind for name, column in columns.items()}
    _check_numeric_settings(study)
    read = {
        name: c.read(table[name]) for name, c in columns.items() if c.kind in ("number", "category")
    }
    frame = pd.DataFrame(
        {name: values for name, (values, _) in read.items()}, pd.RangeIndex(len(y)), copy=False
    )
    excluded = {name: why for name, c in columns.items() if (why := screen.ruled_out(c, study))}
    predictors = [name for name in frame.columns if name not in excluded]

    # 2. The rows: some are set aside, and the rest are for training or held out.
    held = split.held_out(table, first_file, study)
    copies, duplicates = split.duplicates(frame)
    identifiers = table.select([name for name, c in columns.items() if c.kind == "identifier"])
    applicant = split.applicants(identifiers, copies, len(y))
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

    # 3. Columns that the training rows rule out.
    reasons, strength = screen.screen(train)
    excluded = {
        name: why for name in columns if (why := excluded.get(name) or reasons.get(name, ""))
    }
    train.X, test.X = (part.X.drop(columns=list(reasons)) for part in (train, test))
    if train.X.columns.empty:
        why = "; ".join(f"“{name}” is {reason}" for name, reason in list(excluded.items())[:5])
        raise StudyError(
            f"No predictor is left: {why or 'the target is the only column'}. If a column is "
            "known when "
            "the application is made, put it back with --keep COLUMN (KEEP= in make, `keep` in a "
            "study)."
        )
    audited = [
        n for n in read if screen.is_protected(columns[n], study) or screen.is_age(columns[n])
    ]
    return Data(
        study=study,
        train=train,
        test=test or None,
        audit=frame.loc[used & ~held, audited].reset_index(drop=True),
        columns=columns,
        header=table.column_names,
        excluded=excluded,
        strength=strength,
        unreadable={name: int(bad.sum()) for name, (_, bad) in read.items() if bad.any()},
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
