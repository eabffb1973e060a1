"""A study: every setting of one analysis, read from and written to a TOML file."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import tomli_w
from msgspec import Meta, Struct

from creditstudy import paths
from creditstudy.errors import StudyError, suggestion

Kind = Literal["number", "category", "date", "text", "identifier", "row number"]
Positive = Annotated[float, Meta(gt=0, lt=1e12)]
Count = Annotated[int, Meta(ge=1)]


class Holdout(Struct, omit_defaults=True):
    file: str = ""
    rows: list[Count] = []
    last: Annotated[int, Meta(ge=0)] = 0
    date: str = ""
    since: str = ""


class Costs(Struct):
    approve_bad: Positive
    decline_good: Positive


class Scale(Struct):
    """An applicant with `base` points has `odds` to 1 of being good; `double` more doubles them."""

    base: Annotated[float, Meta(ge=-1e6, le=1e6)] = 600
    odds: Positive = 50
    double: Annotated[float, Meta(ge=1, le=1e4)] = 20


class Study(Struct, kw_only=True):
    """See docs/study.md."""

    name: str = ""
    title: str = ""
    credit: str = ""
    data: str = ""
    url: str = ""
    sha256: str = ""
    obtain: str = ""
    sheet: str = ""
    encoding: str = ""
    separator: Annotated[str, Meta(max_length=1)] = ""
    decimal: Literal["", ".", ","] = ""
    day_first: bool | None = None
    names: list[str] = []
    target: str = ""
    good: list[str] = []
    bad: list[str] = []
    outcome: Literal["unknown", "decision", "repayment"] = "unknown"
    skip_rows: list[Count] = []
    missing: Literal["impute", "complete"] = "impute"
    drop: list[str] = []
    keep: list[str] = []
    protected: list[str] = []
    applicant: list[str] | None = None
    rare_rows: Count = 10
    max_bins: Annotated[int, Meta(ge=2)] = 6
    approval_rate: Annotated[float, Meta(gt=0, lt=1)] | None = None
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    costs: Costs | None = None
    points: Scale = msgspec.field(default_factory=Scale)
    holdout: Holdout = msgspec.field(default_factory=Holdout)
    types: dict[str, Kind] = {}
    labels: dict[str, str] = {}
    levels: dict[str, dict[str, str]] = {}
    special: dict[str, Annotated[list[float], Meta(max_length=50)]] = {}
    thresholds: dict[str, str | float] = {}
    edges: dict[str, Annotated[list[float], Meta(max_length=100)]] = {}
    notebooks: dict[str, dict[str, Any]] = {}

    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in msgspec.to_builtins(self).items() if value is not None}

    def toml(self) -> str:
        return tomli_w.dumps(self.settings())


TABLES: dict[str, type[Struct]] = {"costs": Costs, "points": Scale, "holdout": Holdout}


def build(settings: Mapping[str, Any]) -> Study:
    """Check settings and make a study of them."""
    settings = dict(settings)
    _known(settings, Study, "")
    for name, table in TABLES.items():
        if isinstance(settings.get(name), dict):
            _known(settings[name], table, f" under [{name}]")
    for name in ("good", "bad", "drop", "keep", "protected"):  # One value stands for a list of one.
        value = settings.get(name, [])
        many = isinstance(value, list | tuple | set)
        settings[name] = [str(item) for item in (value if many else [value])]
    if isinstance(settings.get("applicant"), str):
        settings["applicant"] = [settings["applicant"]]
    settings["target"] = str(settings.get("target", ""))
    if isinstance(holdout := settings.get("holdout"), dict) and "since" in holdout:
        settings["holdout"] = holdout | {"since": str(holdout["since"])}
    try:
        study = msgspec.convert(settings, Study)
    except msgspec.ValidationError as error:
        problem = str(error).replace("$.", "")
        raise StudyError(f"A setting is wrong: {problem}. See docs/study.md.") from None
    holdout = study.holdout
    if sum(map(bool, [holdout.file, holdout.rows, holdout.last, holdout.date])) > 1:
        raise StudyError(
            "The hold-out is given in two ways. Keep one of file, rows, last and date."
        )
    if bool(holdout.date) != bool(holdout.since):
        raise StudyError("An out-of-time hold-out needs both `date`, a column, and `since`, a day.")
    return study


def _known(settings: Mapping[str, Any], table: type[Struct], where: str) -> None:
    for key in settings:
        if key not in (keys := table.__struct_fields__):
            raise StudyError(f"Unknown setting “{key}”{where}. {suggestion(key, keys)}")


def study_file(source: str) -> Path | None:
    """The TOML file that a bundled name or a path stands for; None for a data file."""
    return paths.bundled().get(source, Path(source) if source.lower().endswith(".toml") else None)


def open_study(source: str | Path, **changes: Any) -> Study:
    """The study of a bundled name, a TOML file or a data file, with the changes that are set."""
    file, path = study_file(str(source)), Path(source).expanduser()
    if not (file or path).exists():
        names = (
            "" if path.suffix else f" Nor is it a study. {suggestion(path.name, paths.bundled())}"
        )
        raise StudyError(f"There is no file {source}.{names or ' Check the path.'}")
    try:
        settings = tomllib.loads(file.read_text("utf-8-sig")) if file else {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise StudyError(f"{source} is not valid TOML in UTF-8: {error}.") from None
    settings = {"data": "" if file else str(path.absolute()), "name": path.stem} | settings
    for key, value in changes.items():
        if value is not None:
            settings[key] = _changed(key, settings.get(key), value)
    study = build(settings)
    if not study.data:
        raise StudyError(f'{source} names no data. Add a line such as data = "applications.csv".')
    folder = file.parent if file else Path()
    study.data = str(paths.locate(study.data, folder))
    if study.holdout.file:
        study.holdout.file = str(paths.locate(study.holdout.file, folder))
    study.name = re.sub(r"[/\\\0]", "-", study.name).strip(". ") or "study"
    study.title = study.title or study.name
    return study


def _changed(key: str, old: Any, new: Any) -> Any:
    """A change adds to a study's lists and tables of columns, and replaces anything else."""
    if (
        key in ("thresholds", "edges", "special")
        and isinstance(old, dict)
        and isinstance(new, dict)
    ):
        return old | new
    if key in ("drop", "keep") and old:
        old, new = ([item] if isinstance(item, str) else item for item in (old, new))
        return list(dict.fromkeys([*old, *new]))
    return new
