"""The order of each category's levels: as the study states it, or as their wording gives it."""

from difflib import get_close_matches

import pandas as pd

from creditstudy.common.errors import StudyError, listed
from creditstudy.data.detect.order import order_of
from creditstudy.read.spelling import key
from creditstudy.study.settings import Study


def level_orders(frame: pd.DataFrame, study: Study) -> dict[str, list[str]]:
    """The study's orders, and those that the wording of the training rows' levels gives."""
    orders = dict(study.order)
    for name in frame.select_dtypes("category"):
        counts = frame[name].value_counts(sort=False)
        levels = {key(level): level for level in counts.index[counts >= study.rare_rows]}
        codes = study.levels.get(name, {})
        named = list(dict.fromkeys(level for code, level in codes.items() if code != level))
        if name in orders:
            known = {key(level): level for level in [*named, *frame[name].cat.categories]}
            known |= {key(code): level for code, level in codes.items()}
            orders[name] = [known.get(key(level), level) for level in orders[name]]
            if orders[name] and len(levels.keys() & map(key, orders[name])) < min(len(levels), 2):
                raise StudyError(
                    f"The `order` of “{name}” must list its levels: {listed(levels.values())}."
                )
            if name not in study.types:  # As it is in a report's study, which must still run.
                _check_spelling(name, *unmatched(frame[name], orders[name], study))
        elif found := order_of(f"{name} {study.labels.get(name, '')}", list(levels.values())):
            place = [named.index(level) for level in found if level in named]
            agrees = len(place) == len(found) and place == sorted(place)
            orders[name] = named if agrees else found  # "unemployed" may come before "under 1".
        if study.direction.get(name, "free") != "free" and not orders.setdefault(name, named):
            raise StudyError(
                f"“{name}” has a direction, but its levels have no order. List them, lowest "
                f"first, under `order`: {listed(levels.values())}."
            )
    return orders


def unmatched(values: pd.Series, order: list[str], study: Study) -> tuple[list[str], list[str]]:
    """The levels of an order that no row has, and the common levels that it does not list."""
    counts = values.value_counts(sort=False)
    known = {*counts.index, *study.levels.get(str(values.name), {}).values()}
    common = counts.index[counts >= study.rare_rows]
    return [a for a in order if a not in known], [a for a in common if a not in order]


def _check_spelling(name: str, absent: list[str], unlisted: list[str]) -> None:
    spelled = {key(level): level for level in unlisted}
    for level in absent:
        if near := get_close_matches(key(level), spelled, n=1):
            raise StudyError(
                f"The `order` of “{name}” lists “{level}”, which no row has. Did you mean "
                f"“{spelled[near[0]]}”? Correct it, or remove it."
            )
