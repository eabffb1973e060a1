"""Make sure that a study's data file is present and is the file the study means."""

import hashlib
import shutil
import tempfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from creditstudy.errors import StudyError
from creditstudy.study import Study


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def absence(study: Study) -> str:
    """What to tell someone whose data file is not there."""
    remedy = f"{study.obtain} Put it at that path." if study.obtain else "Check the path."
    return f"There is no file {study.data}. {remedy}"


def obtain(study: Study) -> str:
    """Download the data file if it is absent and has a URL. Returns its SHA-256."""
    path = Path(study.data)
    if path.is_file():
        return _verified(path, study, str(path))
    if not study.url:
        raise StudyError(absence(study))
    if not study.url.startswith(("https://", "http://")) or not study.sha256:
        raise StudyError("To download, a study needs an http(s) `url` and the file's `sha256`.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        part = Path(folder, path.name)
        try:
            with urlopen(study.url, timeout=30) as response, part.open("wb") as file:
                shutil.copyfileobj(response, file)
        except (OSError, HTTPException) as error:
            raise StudyError(
                f"Could not download {study.url} ({error}). Save it by hand as {path}."
            ) from None
        digest = _verified(part, study, study.url)
        part.rename(path)
    return digest


def _verified(path: Path, study: Study, origin: str) -> str:
    digest = sha256(path)
    if study.sha256 and digest != study.sha256.lower():
        raise StudyError(
            f"{origin} fails the study's checksum: its SHA-256 is {digest}. "
            "Get the original file, or change `sha256` if this one is meant."
        )
    return digest
