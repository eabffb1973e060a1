"""The ways in from Python: a study or a DataFrame to its data, and on to a model."""

from pathlib import Path
from typing import Any

import pandas as pd

from creditstudy.card.card import Card
from creditstudy.checks import build
from creditstudy.data import sources
from creditstudy.data.dataset import Data
from creditstudy.features.thresholds import Threshold
from creditstudy.memory import remembered
from creditstudy.models.ship import ship
from creditstudy.settings import Study
from creditstudy.study import open_study
from creditstudy.validation.screen import screened


def load(study: str | Path, **changes: Any) -> Data:
    """The data of a bundled study or a TOML file. `changes` override its settings unless None."""
    return from_study(open_study(study, **changes))


def from_study(study: Study) -> Data:
    return from_files(study, sources.checksums(study)).copy()


@remembered
def from_files(study: Study, checksums: list[bytes]) -> Data:
    """The checksums tell one content of the files from another."""
    return _checked(sources.read_files(study))


def from_frame(frame: pd.DataFrame, **settings: Any) -> Data:
    return _checked(sources.read_frame(frame, build(settings)))


def _checked(data: Data) -> Data:
    for name, rule in data.study.thresholds.items():
        Threshold.parse(name, rule)
    return screened(data)


def fit(frame: pd.DataFrame, target: str, good: object = (), **settings: Any) -> Card:
    """The table of points for a table of past applications. `settings` are those of a study."""
    return ship(from_frame(frame, target=target, good=good, **settings))
