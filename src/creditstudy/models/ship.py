"""The table of points that a study ships."""

from msgspec.structs import replace

from creditstudy.card.card import Card
from creditstudy.data.dataset import Data
from creditstudy.models import ridge, scorecard
from creditstudy.version import __version__

TABLES = {"scorecard": scorecard.fit, "ridge": ridge.fit}


def ship(data: Data) -> Card:
    """The study's model, with all that is needed to score a file and to trace its origin."""
    return replace(
        TABLES[data.study.model](data.train, data.recipe).card,
        version=__version__,
        data_hash=data.data_hash,
        target=data.study.target,
        good=tuple(data.study.good),
        identifier=data.identifier,
        header=tuple(data.header),
    )
