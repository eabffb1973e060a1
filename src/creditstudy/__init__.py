"""Credit scoring that shows its work. Names are loaded on first use, so start-up is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from creditstudy.errors import StudyError

if TYPE_CHECKING:
    import pandas as pd

    from creditstudy.scoring.card import Card, load_model
    from creditstudy.solvers.loo import SeparationWarning, leave_one_out
    from creditstudy.table.load import load

__version__ = "0.1.0"
__all__ = ["SeparationWarning", "StudyError", "fit", "leave_one_out", "load", "load_model"]
_HOMES = {
    "SeparationWarning": "solvers.loo",
    "leave_one_out": "solvers.loo",
    "load": "table.load",
    "load_model": "scoring.card",
}


def fit(frame: "pd.DataFrame", target: str, good: object = (), **settings: Any) -> "Card":
    """The recommended model for a table of past applications. `settings` are those of a study."""
    from creditstudy.table.load import from_frame
    from creditstudy.validation.verdict import Verdict

    return Verdict(from_frame(frame, target=target, good=good, **settings)).card


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'creditstudy' has no attribute {name!r}")
    return getattr(import_module(f"creditstudy.{_HOMES[name]}"), name)
