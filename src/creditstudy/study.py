"""Open a study from a name, a TOML file or a data file, and check its settings."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from creditstudy import paths
from creditstudy.errors import StudyError, suggestion
from creditstudy.settings import Costs, Holdout, Scale, Study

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
        other = f"Nor is it a study. {suggestion(path.name, paths.bundled())}"
        raise StudyError(
            f"There is no file {source}. {'Check the path.' if path.suffix else other}"
        )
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
    folder, holdout = file.parent if file else Path(), study.holdout
    if holdout.file:
        holdout = replace(holdout, file=str(paths.locate(holdout.file, folder)))
    name = re.sub(r"[/\\\0]", "-", study.name).strip(". ") or "study"
    data = str(paths.locate(study.data, folder))
    return replace(study, data=data, holdout=holdout, name=name, title=study.title or name)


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


def absence(study: Study) -> str:
    """What to tell someone whose data file is not there."""
    remedy = f"{study.obtain} Put it at that path." if study.obtain else "Check the path."
    return f"There is no file {study.data}. {remedy}"
