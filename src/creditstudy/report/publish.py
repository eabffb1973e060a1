"""Move a finished report into its folder without losing anything that is not ours."""

import json
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock

from creditstudy import paths
from creditstudy.errors import StudyError
from creditstudy.table.download import sha256

MANIFEST = ".creditstudy.json"  # The files we wrote, with their checksums.
FILES = ["study.toml", "model.json", "model.sql", "metrics.json", "index.html"]


def _manifest(out: Path) -> dict[str, str]:
    try:
        return dict(json.loads((out / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _names() -> list[str]:
    return [*(f"notebooks/{path.name}" for path in paths.chapters().values()), *FILES]


def _is_input(path: Path, inputs: list[Path]) -> bool:
    return path.exists() and any(path.samefile(file) for file in inputs if file.exists())


def check(out: Path, inputs: list[Path]) -> None:
    """Refuse a folder in which the report would replace someone else's file, or an input."""
    if any(folder.is_file() for folder in [out / "notebooks", out, *out.parents]):
        raise StudyError(
            f"{out} cannot be made a report folder: a file is in the way. Choose another with "
            "--out."
        )
    ours = _manifest(out)
    for name in _names():
        is_input = _is_input(out / name, inputs)
        if (
            (out / name).exists()
            and (is_input or name not in ours)
            and not (is_input and name == "study.toml")
        ):
            raise StudyError(
                f"{out / name} is not from a report and would be overwritten. Choose another "
                "folder with --out."
            )


def publish(built: Path, out: Path, inputs: list[Path]) -> list[Path]:
    """Copy, then rename into place. Returns the new names of files that the user had edited."""
    (out / "notebooks").mkdir(parents=True, exist_ok=True)
    with (
        FileLock(out / ".creditstudy.lock"),
        tempfile.TemporaryDirectory(".part", ".", out) as folder,
    ):
        check(out, inputs)
        stage, old, kept = Path(shutil.copytree(built, Path(folder, "new"))), _manifest(out), []
        new = {name: sha256(stage / name) for name in _names() if not _is_input(out / name, inputs)}
        (stage / MANIFEST).write_text(json.dumps(old | new, indent=2))
        with _uninterrupted():
            (stage / MANIFEST).replace(out / MANIFEST)
            for name in new:
                path = out / name
                if path.exists() and sha256(path) not in (old.get(name), new[name]):
                    spares = (path.with_stem(f"{path.stem}.edited-{i}") for i in count(1))
                    kept.append(path.rename(next(spare for spare in spares if not spare.exists())))
                (stage / name).replace(path)
    return kept


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """For the moment of the renames, so that the folder never holds half of each report."""
    handlers = {
        s: signal.signal(s, signal.SIG_IGN) for s in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
