"""Open a study from a name, a TOML file or a data file, and check its settings."""

import math
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from creditstudy import paths
from creditstudy.errors import StudyError, shortened, suggestion
from creditstudy.settings import BY_COLUMN, Costs, Holdout, Parameters, Reason, Scale, Study

S = TypeVar("S", bound=Struct)
WANTED = {
    "approval_rate": "a share between 0 and 1, such as 0.7",
    "stated_cutoff": "a probability between 0 and 1, such as 0.5",
    "learning_rate": "a number above 0, such as 0.5",
    "costs": 'two numbers above 0, as in {"approve_bad": 5, "decline_good": 1}',
    "cutoff": 'a number of points, or "accuracy"',
    "direction": 'a table of column = "up", "down" or "free"',
}
TABLES: dict[str, type[Struct]] = {"costs": Costs, "points": Scale, "holdout": Holdout}


def build(settings: Mapping[str, Any]) -> Study:
    """Check settings and make a study of them."""
    settings = msgspec.to_builtins(dict(settings), enc_hook=_plain)
    _known(settings, Study, "")
    for name, table in TABLES.items():
        if isinstance(settings.get(name), dict):
            _known(settings[name], table, f" under [{name}]")
    if isinstance(reasons := settings.get("reasons"), dict):
        for column in (column for column in reasons if isinstance(reasons[column], dict)):
            _known(reasons[column], Reason, f" in the reason for “{column}”")
    if isinstance(cutoff := settings.get("cutoff"), float) and math.isfinite(cutoff):
        if 0 < cutoff < 1:
            raise StudyError(
                f"`cutoff` is in points, such as 540, and {cutoff} looks like a share."
            )
        settings["cutoff"] = math.ceil(cutoff)
    settings["special"] = _codes(settings.get("special", {}))
    for name in ("good", "bad", "use", "drop", "keep", "protected"):  # One value is a list of one.
        value = settings.get(name, [])
        many = isinstance(value, list | tuple | set)
        settings[name] = [str(item) for item in (value if many else [value])]
    for name in ("applicant", "age"):
        if isinstance(settings.get(name), str):
            settings[name] = [settings[name]]
    settings["target"] = str(settings.get("target", ""))
    if isinstance(holdout := settings.get("holdout"), dict) and "since" in holdout:
        settings["holdout"] = holdout | {"since": str(holdout["since"])}
    study = _converted(settings, Study)
    _check_together(study)
    return study


def parameters(study: Study, notebook: str, **given: Any) -> Parameters:
    """A notebook's parameters: as given, or else as the study sets them for it, or the defaults."""
    values = study.notebooks.get(notebook, {}) | {k: v for k, v in given.items() if v is not None}
    values = msgspec.to_builtins(values, enc_hook=_plain)
    if isinstance(values.get("features"), str):
        values["features"] = [values["features"]]
    return _converted(values, Parameters)


def _converted(settings: dict[str, Any], kind: type[S]) -> S:
    try:
        return msgspec.convert(settings, kind)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at ")
        name = re.sub(r"`\$\.(\w+).*", r"\1", where)
        value = f", not {shortened(repr(settings[name]), 60)}" if name in settings else ""
        remedy = WANTED.get(name) or f"as docs/study.md describes ({problem})"
        raise StudyError(f"`{name}` must be {remedy}{value}.") from None


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values count as the plain ones that they hold."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _check_together(study: Study) -> None:
    if study.cutoff is not None and study.approval_rate:
        raise StudyError("`cutoff` and `approval_rate` both set the cut-off. Keep one of them.")
    texts: dict[str, str] = {}
    for reason in study.reasons.values():
        if (
            reason.code
            and reason.text
            and texts.setdefault(reason.code, reason.text) != reason.text
        ):
            raise StudyError(f"The reason code “{reason.code}” has two texts. Give it one.")
    holdout = study.holdout
    if sum(map(bool, [holdout.file, holdout.rows, holdout.last, holdout.date])) > 1:
        raise StudyError(
            "The hold-out is given in two ways. Keep one of file, rows, last and date."
        )
    if bool(holdout.date) != bool(holdout.since):
        raise StudyError("An out-of-time hold-out needs both `date`, a column, and `since`, a day.")


def _codes(special: Any) -> Any:
    """A code written "-9" is the number, not a word."""
    if isinstance(special, dict):
        return {column: _codes(codes) for column, codes in special.items()}
    if isinstance(special, list | tuple):
        return list(map(_codes, special))
    with suppress(TypeError, ValueError):
        return float(special)
    return special


def _known(settings: Mapping[str, Any], table: type[Struct], where: str) -> None:
    for key in settings:
        if key not in (keys := table.__struct_fields__):
            raise StudyError(f"Unknown setting “{key}”{where}. {suggestion(key, keys)}")


def study_file(source: str) -> Path | None:
    """The TOML file that a bundled name or a path stands for; None for a data file."""
    return paths.bundled().get(source, Path(source) if source.lower().endswith(".toml") else None)


def open_study(source: str | Path, **changes: Any) -> Study:
    """The study of a bundled name, a TOML file or a data file, with the changes that are set."""
    source = str(source)
    file, path = study_file(source), Path(source).expanduser()
    if not (file or path).exists():
        where = "" if path.is_absolute() else f" in {Path.cwd()}"
        other = f"Nor is it a study. {suggestion(path.name, paths.bundled())}"
        remedy = "Check the path." if path.suffix else other
        raise StudyError(f"There is no file {source}{where}. {remedy}")
    try:
        settings = tomllib.loads(file.read_text("utf-8-sig")) if file else {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise StudyError(f"{source} is not valid TOML in UTF-8: {error}.") from None
    settings = {"data": "" if file else str(path.absolute()), "name": path.stem} | settings
    if changes.get("costs") is not None or changes.get("approval_rate") is not None:
        settings.pop("cutoff", None)  # A new way to set the cut-off replaces the study's.
    if changes.get("cutoff") is not None:
        settings.pop("approval_rate", None)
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
    if key in BY_COLUMN and isinstance(old, dict) and isinstance(new, dict):
        return old | new
    if key in ("drop", "keep") and old:
        old, new = ([item] if isinstance(item, str) else item for item in (old, new))
        return list(dict.fromkeys([*old, *new]))
    return new


def absence(study: Study) -> str:
    """What to tell someone whose data file is not there."""
    remedy = f"{study.obtain} Put it at that path." if study.obtain else "Check the path."
    return f"There is no file {study.data}. {remedy}"
