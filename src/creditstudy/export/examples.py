"""Invented applications that reach every line of the table, to test another system with."""

import numpy as np
import pandas as pd

from creditstudy.bins import exact
from creditstudy.card.card import Card
from creditstudy.export.rules import rules, takes_text
from creditstudy.read.numbers import INFINITE
from creditstudy.read.spelling import ERRORS


def examples(card: Card) -> pd.DataFrame:
    """The best, the worst, and one for each rule with its other answers drawn at random."""
    rng, answers, scored = np.random.default_rng(0), {}, {}
    for each in card.characteristics:
        found = sorted(rules(each, takes_text(each)), key=lambda rule: rule.points)
        scored[each.name] = [rule.test.example for rule in found if not rule.flag] or [None]
        answers[each.name] = [
            example
            for example in (rule.test.example for rule in found)
            if example not in ERRORS
            and (takes_text(each) if isinstance(example, str) else abs(example or 0) < INFINITE)
        ]
    rows = [{name: some[k] for name, some in scored.items()} for k in (-1, 0)]
    for tested, some in answers.items():
        for answer in some:
            drawn = {name: ok[rng.integers(len(ok))] for name, ok in scored.items()}
            rows.append(drawn | {tested: answer})
    frame = pd.DataFrame(rows, dtype=object)
    for each in card.characteristics:
        if takes_text(each):
            written = frame[each.name].map(_written, na_action="ignore")
            frame[each.name] = written.astype("str")
        else:
            frame[each.name] = frame[each.name].astype(float)
    return frame


def _written(answer: float | str) -> str:
    return answer if isinstance(answer, str) else exact(answer)
