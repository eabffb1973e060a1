"""The table of points that a study ships."""

from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from creditstudy.card.bands import Band, band_of
from creditstudy.card.card import Card
from creditstudy.card.record import Development
from creditstudy.card.seal import sealed
from creditstudy.common.arrays import Array
from creditstudy.common.version import __version__
from creditstudy.data.dataset import Data
from creditstudy.data.outcome import RARER, UNNAMED
from creditstudy.data.rows import Rows
from creditstudy.models import regroup, ridge, scorecard
from creditstudy.models.approval import for_everyone
from creditstudy.solvers.metrics import effective_rows, ranking_of

B = TypeVar("B", bound=Band)
TABLES = {"scorecard": scorecard.fit, "ridge": ridge.fit}


def table_of(data: Data) -> Card:
    """The study's table of points, with no record of its making."""
    card = TABLES[data.study.model](data.train, data.recipe).card
    regroup.check_blanks(card, data.train, data.recipe)
    if others := data.also_applied:
        return for_everyone(card, data.train, others, data.recipe)
    return card


def ship(data: Data) -> Card:
    """The study's model, with all that is needed to score a file, monitor it and trace it."""
    train, study = data.train, data.study
    card = table_of(data)
    everyone = sum(len(rows or ()) for rows in (train, data.test, data.unjudged))
    window = data.timeline.window
    matures = window.months and study.outcome != "decision"
    auc, ks = ranking_of(train.y, card.decisions(train.X).points, train.weight, train.applicant)
    development = Development(
        bad=tuple(study.bad),
        neither=tuple(value for value in data.neither if value not in UNNAMED),
        unnamed=round(data.neither.get(RARER, 0) / everyone, 6),
        weight=study.weight or "",
        sample_bad_rate=study.population_bad_rate and round(float(np.mean(train.y == 0)), 6),
        rows=round(effective_rows(train.weight, train.applicant)),
        auc=auc.rounded(),
        ks=ks.rounded(),
        provisional=data.provisional,
        window=replace(window, as_of="") if matures else None,
        day_first=study.day_first,
        exclude=study.exclude,
        until="" if data.timeline.booked.isna().all() else f"{data.timeline.booked.max():%Y-%m-%d}",
        adjust=study.adjust,
    )
    card = replace(
        _counting(card, data.unjudged) if data.unjudged else card,
        version=__version__,
        data_hash=data.data_hash,
        target=study.target,
        good=tuple(study.good),
        identifier=data.identifier,
        header=tuple(data.header),
        development=development,
    )
    return sealed(card)


def _counting(card: Card, unjudged: Rows) -> Card:
    """With the applications that had no outcome, so that new ones can be compared with everyone."""

    def counted(bands: tuple[B, ...], where: Array) -> tuple[B, ...]:
        weights = np.bincount(where, unjudged.weight, len(bands)).round(6).tolist()
        return tuple(replace(b, unjudged=w or None) for b, w in zip(bands, weights, strict=False))

    table, answers = card.characteristics, card.answers(unjudged.X, unjudged.unreadable)
    points = card.add_up(answers, len(unjudged)).points
    lines = (counted(each.lines, a.line) for each, a in zip(table, answers, strict=True))
    return replace(
        card,
        characteristics=tuple(replace(c, lines=new) for c, new in zip(table, lines, strict=True)),
        bands=counted(card.bands, band_of(card.bands, points)),
    )
