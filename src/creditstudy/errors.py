"""The one exception a user is meant to see, and the words that go into it."""

from collections.abc import Iterable
from difflib import get_close_matches


class StudyError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


def listed(items: Iterable[object], most: int = 8) -> str:
    """Quote a few items for a sentence: “a”, “b” and 3 more."""
    words = [f"“{text[:100]}{'…' * (len(text) > 100)}”" for text in map(str, items)]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Point from a mistyped word to the nearest choice, or else list the choices."""
    folded = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(word.casefold(), folded, n=1)
    if near:
        return f"Did you mean “{folded[near[0]]}”?"
    return f"Choose from {listed(folded.values(), 20)}." if folded else "There are none."
