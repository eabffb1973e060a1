"""Make sure that a data file is present, and is the file that is meant."""

import hashlib
from pathlib import Path

from creditstudy.errors import StudyError


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(url: str, checksum: str, path: Path) -> None:
    """The file appears whole and verified, or not at all."""
    import pooch

    if not url.startswith(("https://", "http://")) or not checksum:
        raise StudyError("To download, a study needs an http(s) `url` and the file's `sha256`.")
    pooch.get_logger().disabled = True
    try:
        pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent)
    except OSError as error:
        raise StudyError(
            f"Could not download {url} ({error}). Save it by hand as {path}."
        ) from None
    except ValueError:
        raise mismatch(url) from None


def mismatch(origin: str) -> StudyError:
    return StudyError(
        f"{origin} fails the study's checksum. Get the original file, or change `sha256` if this "
        "one is meant."
    )
