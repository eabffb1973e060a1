"""The `creditstudy` command. It imports nothing heavy until the options have been read."""

import argparse
import re
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from creditstudy.errors import StudyError
from creditstudy.version import __version__


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        "creditstudy", description="From past loan applications to a model you can defend."
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True)

    report = commands.add_parser("report", help="study a table; write a report and a model")
    report.add_argument(
        "source",
        nargs="?",
        metavar="STUDY_OR_DATA",
        help=(
            "a bundled study, a TOML file, or a CSV, Excel or Parquet file (default: every "
            "bundled study whose data is present)"
        ),
    )
    report.add_argument("--target", metavar="COL", help="the outcome column")
    for name, metavar, text in [
        ("good", "VALUE", "a good outcome"),
        ("bad", "VALUE", "a bad outcome; other values are then set aside"),
        ("drop", "COL", "leave a column out"),
        ("keep", "COL", "put back a column that is left out by default"),
    ]:
        report.add_argument(
            f"--{name}", metavar=metavar, action="append", help=f"{text} (repeatable)"
        )
    report.add_argument("--test", metavar="FILE", help="a second file, to hold out")
    report.add_argument(
        "--decimal",
        choices=[".", ","],
        metavar="MARK",
        help="the decimal mark, . or , where numbers are ambiguous",
    )
    report.add_argument("--out", metavar="DIR", type=Path, help="default: reports/<study>")

    score = commands.add_parser("score", help="decide new applications with a saved model")
    score.add_argument("model", type=Path, help="a report's model.json")
    score.add_argument("applications", type=Path, help="a CSV, Excel or Parquet file")
    score.add_argument(
        "--out", metavar="FILE", type=Path, default=Path("scored.csv"), help="default: scored.csv"
    )
    lab = commands.add_parser("lab", help="open copies of the notebooks in JupyterLab")
    lab.add_argument("--out", metavar="DIR", type=Path, default=Path("lab"), help="default: lab")
    lab.add_argument("options", nargs="*", help="for JupyterLab, after --")
    for command in (report, score):
        command.add_argument("--sheet", metavar="NAME", help="which sheet of a workbook")
    return top


def _report(source: str | None, out: Path | None, **options: object) -> None:
    from creditstudy.report import run

    if source:
        run.report(source, out, **options)
    elif any(options.values()):
        raise StudyError("Name the data too: creditstudy report FILE … (DATA= in make).")
    else:
        run.report_bundled(out)


def _score(model: Path, applications: Path, out: Path, sheet: str | None) -> None:
    from creditstudy.card.stream import score_file

    print(f"{score_file(model, applications, out, sheet or '')}: {out}")


def _lab(out: Path, options: list[str]) -> None:
    from creditstudy.report.lab import lab

    lab(out, options)


def _as_options(message: str) -> str:
    """Messages name settings as a study does. Here some of them are options."""
    setting = r"with `(target|good|bad|drop|keep|decimal|sheet)`"
    return re.sub(setting, lambda m: f"with --{m[1]} ({m[1].upper()}= in make)", message)


def main() -> int:
    options = vars(parser().parse_args())
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as for Ctrl-C.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    commands: dict[str, Callable[..., None]] = {"report": _report, "score": _score, "lab": _lab}
    try:
        commands[options.pop("command")](**options)
    except (StudyError, OSError) as error:
        print(f"creditstudy: {_as_options(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("creditstudy: interrupted. Nothing is left half written.", file=sys.stderr)
        return 130
    return 0
