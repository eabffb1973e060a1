"""Columns that stay out of the model for their name or their type."""

import re

from creditstudy.read.columns import Column
from creditstudy.read.spelling import name_key, words
from creditstudy.settings import Study

PROTECTED_WORDS = {"sex", "sexe", "sexo", "male", "female", "married", "marriage", "race"}
PROTECTED_PARTS = re.compile(
    "gender|marital|ethnic|religio|nationality|citizenship|(personal|civil|family)status"
    "|(applicant|borrower|client|customer)(sex|race)|geschlecht|性别"
)
AGE_WORDS = {"age", "applicant", "borrower", "client", "customer", "person", "of", "in", "years"}
AGE_WORDS |= {"yrs", "band", "group", "at", "application"}
NOT_PREDICTORS = {
    "identifier": "an identifier",
    "row number": "a row number",
    "date": "a date",
    "text": "free text, or too many different values",
}


def is_protected(column: Column, study: Study) -> bool:
    return column.name in study.protected or any(
        PROTECTED_WORDS.intersection(words(name)) or PROTECTED_PARTS.search(name_key(name))
        for name in (column.name, column.label)
    )


def is_age(column: Column) -> bool:
    return "age" in words(column.title) and AGE_WORDS.issuperset(words(column.title))


def ruled_out(column: Column, study: Study) -> str:
    """The reason to leave a column out that its name and type give, if any."""
    if column.name in study.drop:
        return "dropped by the study"
    if study.use and column.name not in study.use:
        return "not among the columns that the study says to use"
    if is_protected(column, study) and column.name not in study.keep:
        return "a protected characteristic, used only for the audit"
    return NOT_PREDICTORS.get(column.kind, "")
