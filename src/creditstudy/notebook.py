"""All that the notebooks use: `import creditstudy.notebook as cs`. See docs/notebooks.md."""

from pathlib import Path
from typing import Any

from creditstudy import api
from creditstudy.bins import Bins
from creditstudy.checks import parameters
from creditstudy.data.dataset import Data
from creditstudy.errors import count, listed
from creditstudy.features.monotone import monotone_bins
from creditstudy.features.terms import encode, simple_terms
from creditstudy.features.thresholds import Threshold, single_threshold
from creditstudy.models import forest, ridge, scorecard, stepwise
from creditstudy.models.cutoff import choose_cutoff
from creditstudy.report import findings
from creditstudy.report.decision import points_table, summary
from creditstudy.report.figure import COLOURS, panel, use_house_style
from creditstudy.report.results import save
from creditstudy.report.show import agree, say, table
from creditstudy.solvers import metrics
from creditstudy.solvers.descent import descend
from creditstudy.solvers.newton import regress
from creditstudy.solvers.ridge_path import ridge_path
from creditstudy.solvers.shapes import cut
from creditstudy.validation.business import trial
from creditstudy.validation.verdict import Verdict

__all__ = [  # noqa: RUF022  In the order of docs/notebooks.md.
    "load", "parameters",
    "say", "table", "panel", "COLOURS", "agree", "count", "listed",
    "Bins", "Threshold", "single_threshold", "monotone_bins", "simple_terms", "encode",
    "regress", "descend", "ridge_path", "cut", "metrics",
    "scorecard", "ridge", "stepwise", "forest", "choose_cutoff", "trial",
    "Verdict", "findings", "summary", "points_table", "save",
]  # fmt: skip


def load(study: str | Path, **changes: Any) -> Data:
    """The data of a bundled study, a study.toml or a data file. Figures now take the house style.

    `changes` are settings of a study, such as target="status". Those that are None are ignored.
    """
    use_house_style()
    return api.load(study, **changes)


def __dir__() -> list[str]:
    return __all__
