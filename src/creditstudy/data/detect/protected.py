"""Protected characteristics, their plain stand-ins, and age: by a column's name or its values."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from creditstudy.read.columns import Column, level_rows
from creditstudy.read.names import (
    alone,
    mentions,
    named,
    phrases,
    runs,
    spells,
    suggests,
    titles,
    words,
)

# For each question, the share of rows that may give other answers.
QUESTIONS = {"sex": 0.5, "family": 0.4, "religion": 0.4, "origin": 0.4, "race": 0.15}
OF_THINGS_TOO = ("origin", "race")  # A car may be German, or black.
SENIOR = r"(?i)(is.?)?(over|above|under).?6[25]"
POSTCODE = (
    r"\d{3}xx|\d{5}-\d{3,4}|[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} [a-z]{2}"
)
ADULT, OLDEST = 18, 120
YOUNG, OLD = (15, 60), (30, 100)  # Where the 1st and the 90th percentile of people's ages may lie.
MOST_ANSWERS = 50  # Of the commonest levels are looked up.
ANSWERED = 0.2  # Where no more than this share of the rows answer a question, it was not asked.
STRAY = 0.01  # A letter in no more than this share of the rows does not hide F and M.
SHAPED = 0.8  # Over this share of the levels must have a postcode's shape; the rest may be typos.


def _alone(column: Column, *kinds: str) -> bool:
    return any(alone(title, *kinds) for title in titles(column))


def _is_about(column: Column, *kinds: str) -> bool:
    """Whether the name is about one of these, and no person: car_colour, but not car_owner."""
    return named(column, *kinds) and not named(column, "person")


def _level_rows(values: pd.Series | None) -> Counter[str]:
    """The rows of each level that has any. Empty unless the values are a category."""
    if values is None or values.dtype != "category":
        return Counter()
    levels = zip(values.array.categories.tolist(), level_rows(values).tolist(), strict=True)
    return Counter({level: rows for level, rows in levels if rows})


def _shares(rows: Counter[str]) -> dict[str, float]:
    """The share of each of the commonest levels."""
    total = rows.total()
    return {level: n / total for level, n in rows.most_common(MOST_ANSWERS)}


def is_protected(column: Column, values: pd.Series | None, rare: int) -> bool:
    """Whether the name or the levels show sex, family status, origin, assistance or the like."""
    rows = _level_rows(values)
    shares = _shares(rows)
    if _named_as_protected(column, shares) or _answer_a_question(column, shares):
        return True
    if any(mentions(level, "levels.setting") for level in shares):  # Then "disabled" is one too.
        return False
    # A reason for a decline may quote any level that is not rare.
    return any(_is_assistance(level) for level in rows if rows[level] >= rare)


def _named_as_protected(column: Column, shares: dict[str, float]) -> bool:
    if any(re.fullmatch(SENIOR, title) for title in titles(column)):
        return True
    if suggests(column, "protected", "assistance") or _alone(column, "levels.sex", "levels.family"):
        return True  # The latter is an indicator, such as is_female.
    # A word such as "origin" has other meanings, which the rest of the name or the levels show.
    channels = any(mentions(level, "levels.channel") for level in shares)
    return _alone(column, "protected_alone") and not (channels or named(column, "innocent"))


def _is_assistance(level: str) -> bool:
    """As "Welfare" is. "Health and welfare" is an industry."""
    kinds = ("assistance", "levels.assistance")
    return any(spells(level, "filler?", kind, "amount?", "filler?") for kind in kinds)


def _answer_a_question(column: Column, shares: dict[str, float]) -> bool:
    """Whether the levels are those of a protected question, in words or as initials."""
    telling = [level for level in shares if not mentions(level, "neutral")]
    letters = {"".join(words(level)) for level in telling if shares[level] > STRAY}
    if (initials := "".join(sorted(letters))) in phrases("letters"):
        # F and M are seldom anything but sexes. H and M, or S and M, are often something else.
        others = () if initials == "fm" else ("thing", "amount", "topic", "nominal")
        return len(letters) > 1 and not _is_about(column, "frequency", *others)
    for question, allowed in QUESTIONS.items():
        answers = [level for level in shares if mentions(level, f"levels.{question}")]
        rest = [shares[level] for level in telling if level not in answers]
        answered = sum(shares[level] for level in answers)
        asked = len(answers) >= (2 if rest else 1) and answered > ANSWERED
        if asked and sum(rest) < allowed:
            return not (question in OF_THINGS_TOO and _is_about(column, "thing"))
    return False


def _is_flag(values: pd.Series | None) -> bool:
    """Whether the values only say yes or no, as under zip_matches or dob_verified."""
    if values is None or values.nunique() > 2:
        return False
    return not values.astype(str).str.contains(r"\d{3}").any()


def is_postcode(column: Column, values: pd.Series | None) -> bool:
    by_name = named(column, "postcode") or _alone(column, "postcode_alone")
    if by_name and not _is_flag(values):
        return True
    shaped = [bool(re.fullmatch(POSTCODE, level.lower())) for level in _shares(_level_rows(values))]
    return len(shaped) > 2 and bool(np.mean(shaped) > SHAPED)


def is_birth(column: Column, values: pd.Series | None) -> bool:
    return named(column, "birth") and not named(column, "protected") and not _is_flag(values)


def _names_a_things_age(name: str) -> bool:
    """As building_age, account_age_months and avg_age_of_accounts do, but not age_at_loan."""
    shapes = [
        ("thing", "age"),
        ("record", "age"),
        ("age", "of?", "thing"),
        ("age", "of?", "record"),
    ]
    return any(spells(run, *shape) for run in runs(name) for shape in shapes)


def is_age(column: Column, values: pd.Series) -> bool:
    """Whether it is a person's age: named just "age", or like some_age with the values of adults.

    An age that is plainly a thing's, as building_age is, is none whatever its values.
    """
    if not suggests(column, "age"):
        return False
    if any(map(_names_a_things_age, titles(column))) and not named(column, "person"):
        return False
    if _alone(column, "age"):
        return True
    if not column.numeric:
        values = pd.Series(re.findall(r"\d+", " ".join(values.dropna().unique())), dtype=float)
    young, old = values[values > 0].quantile([0.01, 0.9])  # 0 and -1 stand for no age.
    return bool(YOUNG[0] <= young <= YOUNG[1] and OLD[0] <= old <= OLD[1])
