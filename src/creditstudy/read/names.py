"""Look a column's name up in names.toml, which holds every list of names."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from itertools import combinations
from typing import Any

from creditstudy.read.columns import Column

LONG_STEM = 7  # So many letters do not turn up inside another word by chance.
MAX_WORDS = 20  # A longer name is judged by its first words.
SHORT_WORD = 2  # So few Latin letters are a word in some language by chance.
CAMEL_CASE = r"(?<=[a-zà-ÿа-я])(?=[A-ZА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
ACCENTS = r"[\u0300-\u036f\u05b0-\u05bd\u0640\u064b-\u065f]"  # And Hebrew and Arabic vowel points.
WORD = r"(?:(?![\d_])[\w\u0900-\u0dff\u0e31-\u0e4e])+"  # Indic and Thai vowels are not in \w.
UNSPACED = r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7a3]"  # Thai, Japanese, Chinese and Korean.
# Letters that people type in two ways. The last three are Persian and Arabic.
PLAINER = str.maketrans({"đ": "d", "ø": "o", "æ": "ae", "ł": "l", "ی": "ي", "ک": "ك", "ة": "ه"})
ARABIC_ARTICLE = "\u0627\u0644"


@lru_cache(4096)
def words(name: str) -> tuple[str, ...]:
    """The runs of letters in a name, in lower case and without accents."""
    spaced = re.sub(CAMEL_CASE, " ", name).casefold()
    bare = re.sub(ACCENTS, "", unicodedata.normalize("NFKD", spaced)).translate(PLAINER)
    found = re.findall(WORD, unicodedata.normalize("NFC", bare))
    return tuple(word.removeprefix(ARABIC_ARTICLE) for word in found)


@cache
def phrases(kind: str) -> frozenset[str]:
    """The phrases of a kind, such as "age" or "levels.sex", in every language."""
    table, _, entry = kind.rpartition(".")
    found = set()
    for language in languages().values():
        section = language.get(table, {}) if table else language
        for phrase in section.get(entry, []):
            star = "*" if phrase.endswith("*") else ""  # It marks a stem.
            found.add("".join(words(phrase)) + star)
    return frozenset(found)


@cache
def languages() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("names.toml").read_text("utf-8"))


@cache
def _unspaced(kind: str) -> tuple[str, ...]:
    """The phrases in scripts that are written without spaces."""
    return tuple(phrase for phrase in phrases(kind) if re.match(UNSPACED, phrase))


@cache
def _anywhere(kind: str) -> tuple[str, ...]:
    """Those, and long stems."""
    stems = (phrase.removesuffix("*") for phrase in phrases(kind) if phrase.endswith("*"))
    return (*(stem for stem in stems if len(stem) >= LONG_STEM), *_unspaced(kind))


@lru_cache(4096)
def _pieces(text: str) -> frozenset[str]:
    """Every run of the text's words, and every stem of one."""
    parts = words(text)[:MAX_WORDS]
    stems = {f"{part[:k]}*" for part in parts for k in range(3, len(part) + 1)}
    return frozenset(runs(text) | stems)


def runs(text: str) -> set[str]:
    """Every run of the text's words, without spaces."""
    parts = words(text)[:MAX_WORDS]
    return {"".join(parts[a:b]) for a, b in combinations(range(len(parts) + 1), 2)}


def mentions(text: str, kind: str) -> bool:
    """Whether some run of the text's words is a phrase of this kind."""
    whole = "".join(words(text)[:MAX_WORDS])
    return bool(_pieces(text) & phrases(kind)) or any(stem in whole for stem in _anywhere(kind))


def holds(name: str, kind: str) -> bool:
    """Whether a name mentions a phrase of this kind, even without spaces, as APPLICANTSEX does."""
    return mentions(name, kind) or spells(name, "filler?", kind, "filler?")


def spells(name: str, *kinds: str) -> bool:
    """Whether the whole name is a phrase of each kind in turn. A kind ending in ? may be absent."""
    rests = {"".join(words(name))}
    for kind in kinds:
        known = phrases(kind.removesuffix("?"))
        shorter = {rest[k:] for rest in rests for k in range(1, len(rest) + 1) if rest[:k] in known}
        rests = rests | shorter if kind.endswith("?") else shorter
    return "" in rests


def begins(name: str, kind: str) -> bool:
    first = "".join(words(name)[:1])
    return first in phrases(kind) or first.startswith(_unspaced(kind))


def ends(name: str, kind: str) -> bool:
    parts = words(name)[-MAX_WORDS:]
    endings = {"".join(parts[k:]) for k in range(len(parts))}
    return bool(endings & phrases(kind)) or "".join(parts).endswith(_unspaced(kind))


def alone(name: str, *kinds: str) -> bool:
    """Whether the name is a word of these kinds with nothing but filler around it."""
    telling = set(words(name)) - phrases("filler")
    return bool(telling) and all(any(word in phrases(k) for k in kinds) for word in telling)


def titles(column: Column) -> list[str]:
    """A column's name and any label. Whatever one suggests, the other would."""
    return [column.name, column.label] if column.label else [column.name]


def named(column: Column, *kinds: str) -> bool:
    """Whether the column's name or label holds a phrase of one of these kinds."""
    return any(holds(title, kind) for title in titles(column) for kind in kinds)


def suggests(column: Column, *kinds: str) -> bool:
    """Likewise, unless that is part of an innocent phrase, as in race_track or paid_to_date."""
    telling = [title for title in titles(column) if not holds(title, "innocent")]
    return any(holds(title, kind) for title in telling for kind in kinds)


def is_understood(column: Column) -> bool:
    """Whether the name or label has a word of one of the languages."""
    kinds = languages()["english"].keys() - {"levels", "letters"}
    long = [
        " ".join(word for word in words(title) if len(word) > SHORT_WORD or not word.isascii())
        for title in titles(column)
    ]
    return any(mentions(title, kind) for title in long for kind in kinds) or named(column, "topic")


def is_private(name: str) -> bool:
    """Whether a label is a person's official number or contact detail."""
    return holds(name, "secret") or names_a_contact(name)


def names_a_contact(name: str) -> bool:
    return spells(re.sub(r"(?i)^(full|home|work)", "", name), "person?", "contact", "label?")
