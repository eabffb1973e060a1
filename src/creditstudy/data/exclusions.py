"""Columns that stay out of the model for what they are."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from creditstudy.common.arrays import Array
from creditstudy.common.errors import StudyError, listed
from creditstudy.data.book import Book
from creditstudy.data.dataset import Exclusion
from creditstudy.data.detect import protected
from creditstudy.data.rows import Rows
from creditstudy.data.weights import names_a_weight
from creditstudy.read.columns import Column
from creditstudy.read.names import alone
from creditstudy.read.spelling import MISSING_NUMBER
from creditstudy.study.settings import Study

GIVEN = "(given)"  # The opposite of a blank.
MANY = 10_000  # Rows. More would not change a ratio's AUC, or a column's worth, by 0.01.
FEWEST = 10  # Rows of a level, for its own bad rate to count.
NUMERIC = 0.9  # The share of a column's cells that are numbers, if it is to be priced as one.


def ruled_out(
    columns: dict[str, Column], values: pd.DataFrame, study: Study
) -> dict[str, Exclusion]:
    kinds = {name: _kind(column, values.get(name), study) for name, column in columns.items()}
    return {name: Exclusion(kind) for name, kind in kinds.items() if kind}


def check_use(excluded: dict[str, Exclusion], stated: Study) -> None:
    """Stop if `use` lists a column that a guess leaves out.

    A report's study states every type and must still run, so there a finding says it instead.
    """
    guessed = [name for name in stated.use if name in excluded and excluded[name].reversible]
    if names := [name for name in guessed if name not in stated.types]:
        kinds = ", ".join(dict.fromkeys(excluded[name].kind for name in names))
        raise StudyError(
            f"`use` lists {listed(names)}, which would be left out ({kinds}). Take that out of "
            "`use` or, to score it, name it in `keep` too.",
            setting="keep",
        )


def _kind(column: Column, values: pd.Series | None, study: Study) -> str:
    """The kind of reason to leave a column out, if there is one."""
    if column.name == study.weight:
        return "weight"
    if column.name == study.champion:
        return "champion"
    if column.name in study.drop:
        return "dropped"
    if study.use and column.name not in study.use:
        return "not listed"
    if column.name not in study.keep:
        if column.name in study.protected:
            return "protected"
        if column.numeric and study.weight != "" and names_a_weight(column):
            return "unclear weight"
        if protected.is_birth(column, values):
            return "birth"
        if protected.is_postcode(column, values):
            return "postcode"
        if column.name in (study.age or []) and not _rises_with_age(column, values, study):
            return "unordered age"
    return "" if column.kind in ("number", "category") else column.kind


def _rises_with_age(column: Column, values: pd.Series | None, study: Study) -> bool:
    """Whether every answer has its place, youngest first. Days before the application have not.

    An age that is scaled to a mean of 0 has values of both signs, and keeps its order.
    """
    if values is None:
        return False
    if column.numeric:
        worded = any(isinstance(code, str) for code in study.codes(column.name))
        return not (worded or values.quantile(0.9) < 0)
    counts = values.value_counts()
    answers = (a for a in counts.index[counts >= study.rare_rows] if not alone(a, "neutral"))
    return set(answers) <= set(study.order.get(column.name, []))


def witnesses(book: Book, excluded: dict[str, Exclusion], study: Study) -> pd.DataFrame:
    """Columns that earn no points, but could still show that the file was cut after the outcome.

    Of a date, a text or an identifier, such as a date of default, only the blanks can tell.
    """
    found = {}
    for name, why in excluded.items():
        if name in (study.window.booked, study.window.bad_on):
            continue  # The study itself makes these part of the outcome.
        if why.kind == "dropped" and name in book.values:
            found[name] = book.values[name]
        elif why.kind in ("dropped", "date", "text", "identifier"):
            blank = is_blank(book.cells(name))
            if blank.any() and not blank.all():
                found[name] = pd.Series(pd.Categorical.from_codes(-blank.astype(int), [GIVEN]))
    return pd.DataFrame(found, book.values.index)


def doubtful(
    book: Book, excluded: dict[str, Exclusion], train: Rows, training: Array
) -> Rows | None:
    """Some of the training rows, with the columns that a guess leaves out, to price that guess."""
    names = [name for name, why in excluded.items() if why.reversible]
    if not names:
        return None
    some = replace(train, X=pd.DataFrame({"row": np.flatnonzero(training)})).sample(MANY)
    rows = some.X["row"].to_numpy()
    X = book.values.iloc[rows].reset_index(drop=True)
    more = {}
    for name in (name for name in names if name not in X):
        cells = book.cells(name).take(rows)
        text = pd.Series(cells.cast(pa.string()), dtype="str").mask(is_blank(cells))
        numbers = pd.to_numeric(text, errors="coerce").astype(float)
        if np.isfinite(numbers).sum() > NUMERIC * text.count():
            more[name] = numbers.where(np.isfinite(numbers))
        elif excluded[name].kind == "text":  # A date or a reference in words is in no doubt.
            common = text.map(text.value_counts()) >= FEWEST
            more[name] = text.where(common | text.isna(), GIVEN).astype("category")
    return replace(some, X=pd.concat([X, pd.DataFrame(more, X.index)], axis=1))


def is_blank(cells: pa.ChunkedArray) -> Array:
    text = pc.ascii_lower(pc.ascii_trim_whitespace(cells.cast(pa.string()).fill_null("")))
    return np.asarray(pc.is_in(text, pa.array(sorted(MISSING_NUMBER))))
