"""On the second core, compute what later notebooks will ask for. They report any failure."""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import Any

from creditstudy.data.dataset import Data
from creditstudy.memory import delegate
from creditstudy.validation.nested import MODELS, predict_fold

MOST_CELLS = 5_000_000  # A larger table would take too much memory to copy to a second process.


def work_ahead(data: Data, second: Executor) -> None:
    """A thread alone gains little while a notebook draws, so it hands the work to a process."""
    train, recipe, folds = data.train, data.recipe, data.study.folds
    with suppress(Exception), second:
        if train.X.size <= MOST_CELLS:
            delegate.set(partial(_handed_to, second))
        else:
            second.shutdown()
        MODELS["stepwise"](train, recipe).left_out(train)
        MODELS["stepwise"](data.trial()[0], recipe)
        for name in ("ridge", "scorecard", "forest"):
            MODELS[name](train, recipe).left_out(train)
        for name in reversed(MODELS):  # Backwards, to meet the last notebook half-way.
            for fold in reversed(range(folds)):
                predict_fold(train, name, recipe, fold, folds)


def _handed_to(second: Executor, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """The arguments and the result go through a pipe. If that fails, the work is done here."""
    try:
        return second.submit(function, *args, **kwargs).result()
    except Exception:
        return function(*args, **kwargs)
