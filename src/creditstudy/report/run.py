"""Make a report: check and read the data, run the notebooks in order, render, publish."""

import os
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from creditstudy import cache, paths
from creditstudy.errors import StudyError
from creditstudy.report import kernels, notebooks, publish
from creditstudy.study import Study, open_study, study_file
from creditstudy.table.download import absence


def report(source: str, out: Path | None, **options: Any) -> Path:
    """The report of one study or data file. `options` are those of the command line."""
    started = time.monotonic()
    test = options.pop("test", None)
    study = open_study(
        source, **options, holdout=test and {"file": str(Path(test).expanduser().absolute())}
    )
    out = out or paths.REPORTS / study.name
    inputs = [Path(file) for file in (study_file(source), study.data, study.holdout.file) if file]
    notebooks.parameters(study)  # Refuses a misspelled parameter before the slow part.
    publish.check(out, inputs)
    kernels.warm_up()
    from creditstudy.report import page

    @contextmanager
    def step(name: str) -> Iterator[None]:
        print(f"  {name:<22}", end="", flush=True)
        try:
            yield
        finally:
            print(f"{time.monotonic() - started:6.1f} s", flush=True)

    with kernels.scratch_folder() as scratch:
        built = scratch / "report"
        (built / "notebooks").mkdir(parents=True)
        study, digest = _prepare(study, built, scratch)
        with kernels.child(scratch, _work_ahead, built):
            executed = {}
            for name, injected in notebooks.parameters(study).items():
                with step(name):
                    executed[name] = notebooks.execute(
                        paths.chapters()[name], injected, built / "notebooks", scratch
                    )
            with step("model and page"), kernels.child(scratch, _save_model, built) as saver:
                html = page.render(
                    study, executed, digest, _command(source, options | {"test": test})
                )
                (built / "index.html").write_text(html, "utf-8")
                saver.join()
                if saver.exitcode:
                    raise StudyError("The model could not be saved; the cause is above.")
        for path in publish.publish(built, out, inputs):
            print(f"Your edited copy is kept as {path}")
    print(f"Report: {out / 'index.html'}")
    return out


def _prepare(study: Study, built: Path, scratch: Path) -> tuple[Study, str]:
    """Read the data once, so that bad input is refused before any kernel starts."""
    import pyarrow

    from creditstudy.table.load import from_file

    data = from_file(study)
    print(
        f"{study.name}: {data.train}, {data.train.X.shape[1]:,} predictors, "
        f"{data.test or 'no hold-out'}"
    )
    note = "# Every setting as resolved. Edit it, then run: creditstudy report PATH/study.toml\n"
    (built / "study.toml").write_text(note + data.study.toml(), "utf-8")
    cache.remember(scratch, cache.key(from_file, open_study(built / "study.toml")), lambda: data)
    pyarrow.default_memory_pool().release_unused()
    return data.study, data.sha256


def _work_ahead(built: Path) -> None:
    """On a spare core, compute what later notebooks will ask for. They report any failure."""
    from creditstudy.table.load import load
    from creditstudy.validation.nested import MODELS, predict_fold
    from creditstudy.validation.verdict import aucs

    with suppress(Exception):
        data = load(built / "study.toml")
        for name in ("stepwise", "ridge", "forest", "scorecard"):
            aucs(data, name)
        for name in reversed(MODELS):  # Backwards, to meet the last notebook half-way.
            for fold in reversed(range(data.study.folds)):
                predict_fold(data.train, name, fold)


def _save_model(built: Path) -> None:
    from creditstudy.table.load import load
    from creditstudy.validation.verdict import Verdict

    Verdict(load(built / "study.toml")).save(built)


def _command(source: str, options: dict[str, Any]) -> str:
    """The command that made the report, without the folders of this machine."""
    words = ["creditstudy", "report", Path(source).name]
    for name, given in options.items():
        for value in [given] if isinstance(given, str) else given or []:
            value = Path(value).name if name == "test" else value
            words += [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
    return shlex.join(words)


def report_bundled(out: Path | None) -> None:
    """A report for each bundled study whose data is present, and a page that links to them."""
    out, made, skipped = out or paths.REPORTS, {}, {}
    index = out / "index.html"
    if index.exists() and b"creditstudy index" not in index.read_bytes():
        raise StudyError(
            f"{index} is not a list of reports and would be overwritten. Choose another folder "
            "with --out."
        )
    for name in paths.bundled():
        study = open_study(name)
        if Path(study.data).is_file():
            made[study.title] = report(name, out / name)
        else:
            fetch = f"Its data is not here. To download it, run: make report STUDY={name}"
            skipped[study.title] = fetch if study.url else absence(study)
            print(f"Skipped {name}. {skipped[study.title]}")
    from creditstudy.report import page

    part = index.with_name(f".index-{os.getpid()}.part")
    part.write_text(page.index(made, skipped), "utf-8")
    part.replace(index)
    print(f"All reports: {index}")
