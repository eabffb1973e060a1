"""All that the notebooks use: `import creditstudy.notebook as cs`. See docs/notebooks.md."""

from pathlib import Path
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython
from threadpoolctl import threadpool_limits

from creditstudy import api
from creditstudy.card import evidence
from creditstudy.card.card import Card
from creditstudy.common import cache
from creditstudy.common.errors import StudyError, count, listed
from creditstudy.data.dataset import Data
from creditstudy.display import advice, findings
from creditstudy.display.analyst import advise_analyst
from creditstudy.display.decision import gains_table, points_table
from creditstudy.display.figure import COLOURS, own_axis, panel, use_house_style
from creditstudy.display.opening import further_worries, summary
from creditstudy.display.progress import Progress
from creditstudy.display.saving import save, save_checkup
from creditstudy.display.show import agree, amount, percent, say, table
from creditstudy.display.sketch import sketch
from creditstudy.features.binning import fine_bins, monotone_bins
from creditstudy.features.bins import Bins
from creditstudy.features.terms import Threshold, encode, simple_terms, single_threshold
from creditstudy.models import forest, ridge, scorecard, stepwise
from creditstudy.models.cutoff import choose_cutoff
from creditstudy.models.ship import ship
from creditstudy.models.trials import Trials
from creditstudy.monitoring.checkup import Checkup
from creditstudy.solvers import metrics
from creditstudy.solvers.descent import descend
from creditstudy.solvers.newton import regress
from creditstudy.solvers.ridge import ridge_path
from creditstudy.solvers.shapes import cut
from creditstudy.study import choices, first_cell
from creditstudy.study.checks import parameters
from creditstudy.validation import business
from creditstudy.validation.audit import audit, removals
from creditstudy.validation.business import trial
from creditstudy.validation.champion import against_champion
from creditstudy.validation.contest import paired
from creditstudy.validation.periods import effects_by_period
from creditstudy.validation.verdict import Verdict

__all__ = [  # noqa: RUF022  In the order of docs/notebooks.md.
    "load", "parameters",
    "say", "table", "panel", "COLOURS", "own_axis", "sketch", "agree",
    "count", "listed", "percent", "amount",
    "Bins", "Threshold", "single_threshold", "monotone_bins", "Trials", "simple_terms", "encode",
    "regress", "descend", "ridge_path", "cut", "metrics",
    "scorecard", "ridge", "stepwise", "forest", "ship", "choose_cutoff", "trial",
    "Verdict", "business", "audit", "against_champion", "effects_by_period", "findings",
    "summary", "further_worries", "advise_analyst", "points_table", "gains_table", "save",
    "evidence", "removals", "paired", "fine_bins",
    "monitor", "check_holdout", "advice", "save_checkup",
]  # fmt: skip


def load(study: pd.DataFrame | str | Path | None = None, chapter: str = "", **changes: Any) -> Data:
    """The data of a bundled study, a study.toml, a data file or a DataFrame; or the lab's study.

    `changes` are settings of a study, such as target="status". Those that are None are ignored.
    A notebook that gives its name as `chapter` adds any other settings of its first cell, and in
    a lab it shares them all with the other notebooks.
    """
    _set_up()
    own = {name: value for name, value in changes.items() if value is not None}
    if chapter:
        own = _typed({"study", "target"}, *changes) | own
    if choices.in_a_lab() and (chapter or study is None):
        return _load_in_lab(study, chapter, own)
    return api.load(choices.EXAMPLE if study is None else study, **own)


def _load_in_lab(
    study: pd.DataFrame | str | Path | None, chapter: str, own: dict[str, Any]
) -> Data:
    if isinstance(study, pd.DataFrame):
        data = api.load(study, **own)
        choices.record(chapter, None)
        say("A DataFrame and its settings stay in this notebook. To share them, name a file.")
        return data
    shared = choices.shared(chapter, None if study is None else str(study), own)
    try:
        data = api.load(shared.study, **shared.changes)
    except StudyError as error:
        if shared.changes.keys() <= own.keys():
            raise
        remedy = f"Change a choice in its notebook and run that, or delete it from {choices.FILE}."
        raise StudyError(f"{error}\n{_account(shared)} {remedy}", error.setting) from None
    if chapter:
        choices.record(chapter, choices.Choice(shared.study, study is not None, own))
    say(_account(shared))
    return data


def _account(shared: choices.Shared) -> str:
    """Which study a notebook works on, and where each choice was made."""
    origin = f"named in {shared.named_in}" if shared.named_in else "as no notebook names another"
    by_place: dict[str, list[str]] = {}
    for setting, notebooks in shared.chosen_in.items():
        places = " and ".join(name or "this call" for name in notebooks)
        by_place.setdefault(places, []).append(setting)
    chosen = [
        f"From {place}: {', '.join(settings)}." for place, settings in sorted(by_place.items())
    ]
    return " ".join([f"The study is “{shared.study}”, {origin}.", *chosen])


def monitor(
    model: Card | str | Path | None,
    batch: pd.DataFrame | str | Path | None,
    by: str = "",
    sheet: str = "",
    encoding: str = "",
    decimal: str = "",
    as_of: str = "",
    chapter: str = "",
) -> Checkup:
    """What a file or a DataFrame of applications says of a model, or of a saved one.

    With a `chapter`, a study's setting in the notebook's first cell is refused.
    """
    _set_up()
    if chapter and (idle := _typed({"model", "batch"}, "sheet", "encoding", "decimal")):
        raise StudyError(
            f"The first cell sets {listed(idle)}, but a checkup takes its settings from the model. "
            "Change the study and save the model again."
        )
    if not model or batch is None or (isinstance(batch, str) and not batch):
        raise StudyError("Name both `model`, a model.json, and `batch`, a file of applications.")
    if isinstance(model, Card) or isinstance(batch, pd.DataFrame):
        return api.monitor(model, batch, by, as_of, sheet=sheet, encoding=encoding, decimal=decimal)
    return api.monitor_files(str(model), str(batch), by, sheet, encoding, decimal, as_of)


def _set_up() -> None:
    use_house_style()
    threadpool_limits(1)  # As in a report: more only get in each other's way, and change the sums.
    cache.watch(Progress() if choices.in_a_lab() else None)


def _typed(marks: set[str], *taken: str) -> dict[str, Any]:
    if not (shell := get_ipython()):
        return {}
    return first_cell.typed(shell.user_ns["In"], shell.user_ns, marks, taken)


def check_holdout(data: Data) -> Checkup:
    """The same check of a study's model on its hold-out."""
    if not data.test:
        raise StudyError("The study has no hold-out to check its model on.")
    return business.checkup(ship(data), data.test)


def __dir__() -> list[str]:
    return __all__
