"""Open copies of the notebooks in JupyterLab, so that trying things changes no later report."""

import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from creditstudy import paths
from creditstudy.errors import StudyError


def lab(folder: Path, options: list[str]) -> None:
    if not find_spec("jupyterlab"):
        raise StudyError("JupyterLab is not installed. Run: pip install jupyterlab")
    folder.mkdir(parents=True, exist_ok=True)
    for chapter in paths.notebooks():
        if not (folder / chapter.name).exists():
            shutil.copyfile(chapter, folder / chapter.name)
    print(f"The notebooks in {folder} are yours. Delete one to get a fresh copy.", flush=True)
    subprocess.run([sys.executable, "-m", "jupyterlab", *options], cwd=folder, check=False)
