"""From a study, or a DataFrame, to its data."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from creditstudy.cache import shared
from creditstudy.errors import StudyError
from creditstudy.study import Study, build, open_study
from creditstudy.table import spelling
from creditstudy.table.cells import from_series, names_of
from creditstudy.table.dataset import Data, prepare
from creditstudy.table.download import obtain
from creditstudy.table.files import Source, check_size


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
        prepare(table, first_file, study, digest), sha256=digest, reading=source.description()
    )


def from_frame(frame: pd.DataFrame, **settings: Any) -> Data:
    names, study = names_of(frame), build(settings)
    check_size(*frame.shape)
    if study.holdout.file:
        raise StudyError("A DataFrame takes no hold-out file. Append its rows and use `last`.")
    for name, dtype in zip(names, frame.dtypes, strict=True):
        if dtype == "category" and pd.api.types.is_numeric_dtype(dtype.categories):
            study.types.setdefault(name, "category")
    table = pa.table([from_series(series) for _, series in frame.items()], names)
    return prepare(table, len(table), study, str(np.random.SeedSequence().entropy))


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
