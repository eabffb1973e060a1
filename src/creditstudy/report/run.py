"""Make a report: check and read the data, run the notebooks in order, render, publish."""

import json
import shlex
import time
from pathlib import Path
from typing import Any

from creditstudy import paths
from creditstudy.errors import StudyError, listed
from creditstudy.read.download import sha256
from creditstudy.report import kernel, notebooks, publish
from creditstudy.study import absence, open_study, study_file


def report(source: str, out: Path | None, **options: Any) -> Path:
    """The report of one study or data file. `options` are those of the command line."""
    began, command = time.monotonic(), _command(source, options)
    if test := options.pop("test", None):
        options["holdout"] = {"file": str(Path(test).expanduser().absolute())}
    study = open_study(source, **options)
    out = out or paths.REPORTS / study.name
    inputs = [Path(file) for file in (study_file(source), study.data, study.holdout.file) if file]
    notebooks.parameters(study)  # Refuses a misspelled parameter before the slow part.
    alterations = notebooks.alterations()
    chapters = {name: f"notebooks/{name}.ipynb" for name in paths.chapters()}
    publish.check(out, [*chapters.values(), *publish.FILES], inputs)

    with kernel.started() as python:
        resolved = python.folder / "study.toml"
        print(f"{study.name}: {python.call('prepare', study.settings(), str(resolved))}")
        study, executed = open_study(resolved), {}
        for name, injected in notebooks.parameters(study).items():
            executed[name] = notebooks.execute(python, paths.chapters()[name], injected)
            print(f"  {name:<22}{time.monotonic() - began:6.1f} s", flush=True)
        if not (python.folder / "model.json").exists():
            python.call("save", str(resolved))
        files = {p.name: p.read_bytes() for p in python.folder.iterdir() if p.name in publish.FILES}

    import nbformat

    from creditstudy.report import page

    files |= {chapters[name]: nbformat.writes(done).encode() for name, done in executed.items()}
    html = page.render(study, executed, sha256(Path(study.data)), command, alterations)
    files["index.html"] = html.encode()
    for path in publish.publish(files, out, inputs):
        print(f"Your edited copy is kept as {path}")
    scored = [each["name"] for each in json.loads(files["model.json"])["characteristics"]]
    print(f"Scored: {listed(scored, 60) or 'nothing'}.")
    print(f"Report: {out / 'index.html'}")
    return out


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

    index.write_bytes(page.index(made, skipped).encode())
    print(f"All reports: {index}")
