"""Results shared by the processes of one report, so that each is computed once.

The store is a private folder that lives as long as the run. Outside a run there is no store,
so a notebook opened on its own computes everything afresh.
"""

import hashlib
import os
import pickle
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from filelock import FileLock

P = ParamSpec("P")
R = TypeVar("R")
FOLDER = "CREDITSTUDY_RUN"  # The environment variable that names the store.


def fingerprint(*parts: object) -> str:
    """A digest of some arguments. One with a `fingerprint` of its own is represented by that."""
    text = repr([getattr(part, "fingerprint", part) for part in parts])
    return hashlib.sha256(text.encode()).hexdigest()


def key(function: Callable[..., object], *args: object, **kwargs: object) -> str:
    return fingerprint(function.__module__, function.__name__, *args, *kwargs, *kwargs.values())


def remember(folder: str | Path, name: str, compute: Callable[[], R]) -> R:
    """The stored result. If another process is computing it, wait for that one."""
    path = Path(folder, name)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            result = compute()
            with path.with_suffix(".part").open("wb") as file:
                pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
            path.with_suffix(".part").rename(path)
            return result
    with path.open("rb") as stored:
        return pickle.load(stored)


def shared(function: Callable[P, R]) -> Callable[P, R]:
    """Within a run, compute `function` once for each set of arguments."""

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        if FOLDER not in os.environ:
            return function(*args, **kwargs)
        return remember(
            os.environ[FOLDER], key(function, *args, **kwargs), lambda: function(*args, **kwargs)
        )

    return wrapper
