"""From a table of cells to a study's data, filling in all that the study leaves open."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from msgspec import structs

from creditstudy.common.arrays import Array
from creditstudy.common.errors import StudyError, listed
from creditstudy.data import weights
from creditstudy.data.audited import audited
from creditstudy.data.book import Book, People, find_keys, number_applicants, read_book
from creditstudy.data.dataset import Data, Exclusion, Predecessor, SetAside
from creditstudy.data.detect.protected import is_age, is_protected
from creditstudy.data.detect.roles import identifier
from creditstudy.data.detect.types import infer_columns
from creditstudy.data.exclusions import check_use, doubtful, ruled_out, witnesses
from creditstudy.data.history import History, history
from creditstudy.data.holdout import held_out, numbered, with_holdout_file
from creditstudy.data.orders import level_orders
from creditstudy.data.outcome import good_and_bad, other_values
from creditstudy.data.privacy import without_own_codes, without_own_levels
from creditstudy.data.respelling import respelled
from creditstudy.data.rows import Rows
from creditstudy.data.timeline import timeline
from creditstudy.read.columns import Column, level_rows
from creditstudy.read.outcomes import outcome_levels, read_outcomes, rows_with
from creditstudy.study.settings import Holdout, Study

Scorer = Callable[[str, Book, History], tuple[pd.Series, Predecessor]]


def prepare(table: pa.Table, given: Study, scorer: Scorer | None = None) -> Data:
    """`scorer` gives the points of a champion that is a saved model."""
    if not len(table):
        raise StudyError("The table has no rows below its header. Export it again.")
    stated = respelled(given, table.column_names)

    # 1. The hold-out. Only the other rows say what each column is.
    held = held_out(table, stated)
    seen = table.filter(~held) if held.any() else table
    columns = infer_columns(seen, stated)
    _check_numeric_settings(stated, columns)
    book = read_book(table, columns, held, stated)
    if stated.holdout.file:
        book = with_holdout_file(book, columns, stated)

    # 2. The outcome, as far as time has told; and who is who.
    outcomes = outcome_levels(book.cells(stated.target))
    unwanted = _excluded_rows(book, stated)
    good, bad = good_and_bad(outcomes[~unwanted].remove_unused_categories(), stated)
    past = history(book, columns, outcomes, read_outcomes(outcomes, good, bad), ~unwanted, stated)
    keys = stated.applicant
    if keys is None:
        found, labels = find_keys(book, columns, past.written)
        keys = found or None
        for name in set(labels) - set(stated.keep):
            columns[name] = structs.replace(columns[name], kind="identifier")
    people = number_applicants(book, keys or [], past.y, by_copy=keys != [])
    if people.repeat:
        book = without_own_codes(book, people.likely, stated)
    y = np.where(unwanted, -1, past.y)
    study = _resolved(stated, book, columns, y, good=good, bad=bad, applicant=keys)
    if people.repeat:
        order = without_own_levels(study.order, book.values, people.likely, stated)
        study = structs.replace(study, order=order)

    # 3. Some columns are left out, and some rows set aside.
    excluded = ruled_out(columns, book.values, study)
    check_use(excluded, stated)
    X = book.values.drop(columns=list(excluded), errors="ignore")
    for name in X.select_dtypes("category"):
        levels = X[name].cat.categories[level_rows(X[name][~book.held]) > 0]
        columns[name] = columns[name].with_spellings(seen[name], levels)
    champion, predecessor = book.values.get(study.champion), None
    if scorer and study.saved_champion:
        champion, predecessor = scorer(study.champion, book, past)
    data = _divided(book, X, champion, people, past, unwanted, columns, excluded, study)
    return replace(data, predecessor=predecessor)


def _excluded_rows(book: Book, study: Study) -> Array:
    """The rows that have one of the values under `exclude`. An empty text stands for a blank."""
    found = np.zeros(len(book.held), bool)
    for name, values in study.exclude.items():
        levels = outcome_levels(book.cells(name))
        for value in values:
            if not (rows := rows_with(levels, [value])).any():
                raise StudyError(f"`exclude` names “{value}”, but no row has it in “{name}”.")
            found |= rows
    return found


def _resolved(
    stated: Study, book: Book, columns: dict[str, Column], y: Array, **found: Any
) -> Study:
    """The study with all that was inferred, as it is written to study.toml."""
    seen = book.values[~book.held] if book.held.any() else book.values
    protected = [
        name
        for name, column in columns.items()
        if is_protected(column, seen.get(name), stated.rare_rows)
    ]
    ages = [name for name in seen.columns if is_age(columns[name], seen[name])]
    return structs.replace(
        stated,
        holdout=book.holdout,
        types={name: column.kind for name, column in columns.items()},
        special={name: codes for name, codes in book.special.items() if columns[name].numeric},
        weight=weights.column_of(seen, y[~book.held], columns, stated),
        protected=list(dict.fromkeys([*stated.protected, *protected])),
        age=(ages or None) if stated.age is None else stated.age,
        order=level_orders(seen, stated),
        **found,
    )


def _divided(
    book: Book,
    X: pd.DataFrame,
    champion: pd.Series | None,
    people: People,
    past: History,
    unwanted: Array,
    columns: dict[str, Column],
    excluded: dict[str, Exclusion],
    study: Study,
) -> Data:
    """Part the rows into training, hold-out, those with no outcome and those set aside."""
    table, y = book.files[0], past.y
    from_file = book.held & bool(study.holdout.file)
    skipped = numbered(study.skip_rows, len(y), "skip_rows")
    counted = ~skipped & ~unwanted
    everyone = Rows(
        X=X,
        y=y,
        weight=weights.given(book.values, np.where(unwanted, -1, y), counted, from_file, study),
        applicant=people.likely,
        columns=columns,
        role="rows",
        seed=study.seed,
        unreadable={name: cells for name, cells in book.unreadable.items() if name in X},
        champion=champion,
    )
    aside = _set_aside(everyone, past, skipped, unwanted, people.sure, book.held, study)
    used = ~np.any(list(aside.values()), axis=0)
    training, testing = used & ~book.held, used & book.held
    _check_classes(everyone.only([]), training, testing, past, study)
    if study.weight or study.population_bad_rate:
        weight = weights.settled(everyone.weight, y, training, from_file, study)
        everyone = replace(everyone, weight=weight)
    unjudged = aside["too young"] | aside["undated"] | aside["no outcome"]
    unknown = "too young or with no outcome" if past.young.any() else "with no outcome"
    outcomes = book.cells(study.target)
    train = everyone.take(training, "training rows")
    return Data(
        study=study,
        train=train,
        test=everyone.take(testing, "hold-out rows") or None,
        unjudged=everyone.take(unjudged, f"rows {unknown}") or None,
        unjudged_held=book.held[unjudged],
        other_outcomes=other_values(outcomes.filter(aside["no outcome"]), study.rare_rows),
        neither=other_values(outcomes.filter(past.written < 0), study.rare_rows),
        timeline=timeline(past, used, training, unjudged, everyone, study.rare_rows),
        audit=audited(book, columns, study)[training].reset_index(drop=True),
        witnesses=witnesses(book, excluded, study)[training].reset_index(drop=True),
        doubtful=doubtful(book, excluded, train, training),
        columns=columns,
        header=table.column_names,
        excluded=excluded,
        set_aside={why: int(rows.sum()) for why, rows in aside.items() if rows.any()},
        unreadable={name: int(cells.sum()) for name, cells in everyone.unreadable.items()},
        duplicates=people.duplicates,
        identifier=identifier(columns, table),
    )


def _set_aside(
    rows: Rows,
    past: History,
    skipped: Array,
    unwanted: Array,
    applicant: Array,
    held: Array,
    study: Study,
) -> dict[SetAside, Array]:
    """The rows that are not used, each under the first reason that applies."""
    reasons: dict[SetAside, Array] = {
        "skipped": skipped,
        "excluded": unwanted,
        "weightless": rows.weight == 0,
        "too young": past.young,
        "undated": past.undated,
        "no outcome": rows.y < 0,
    }
    if study.missing == "complete":
        reasons["incomplete"] = rows.X.dropna(axis=1, how="all").isna().any(axis=1).to_numpy()
    used = np.ones(len(rows), bool)
    for why in reasons:
        reasons[why] = reasons[why] & used
        used &= ~reasons[why]
    reasons["in the hold-out"] = used & ~held & np.isin(applicant, applicant[used & held])
    return reasons


def _check_numeric_settings(study: Study, columns: dict[str, Column]) -> None:
    coded = study.special if isinstance(study.special, dict) else {}
    for name in [*coded, *study.thresholds, *study.edges]:
        if name not in columns or not columns[name].numeric:
            raise StudyError(
                f"“{name}” has special codes, a threshold or edges, but is not read as a number. "
                'Set it to "number" under [types].'
            )
    for name in columns:
        numbers = [code for code in study.codes(name) if not isinstance(code, str)]
        if not np.isfinite([*numbers, *study.edges.get(name, [])]).all():
            raise StudyError(f"The special codes and edges of “{name}” must be finite numbers.")


def _check_classes(
    rows: Rows, training: Array, testing: Array, past: History, study: Study
) -> None:
    young = ""
    if past.young.any():
        young = f" As of {past.window.as_of}, {past.young.sum():,} rows are too young to judge."
    bad, good = np.bincount(rows.take(training, "rows").one_each().y, minlength=2)
    if min(bad, good) < (least := max(5, study.folds)):
        raise StudyError(
            f"Too few rows of a class: training has {good:,} good and {bad:,} bad applicants "
            f"(good is {listed(study.good)}). At least {least} of each are needed; add rows."
            + (f" Rows that share {listed(study.applicant)} count once." if study.applicant else "")
            + young
        )
    if study.holdout != Holdout() and min(np.bincount(rows.y[testing], minlength=2)) < 1:
        raise StudyError(
            f"The hold-out's {testing.sum():,} rows do not include both good and bad ones. Make it "
            f"larger.{young}"
        )
