"""A report is whole, repeatable and private, and running it harms nothing."""

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import nbformat
import psutil
import pytest
from msgspec.structs import replace
from support import OPTIONS, applications, checkout, command, metrics, report, run, text

import creditstudy

SAME = ["index.html", "metrics.json", "model.json", "model.sql", "model.xlsx"]


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture
def work(own_report, tmp_path):
    """A folder with apps.csv and an earlier report on it."""
    return shutil.copytree(own_report.parents[1], tmp_path / "a {b} $c")


def test_what_a_report_holds(own_report):
    found = metrics(own_report)
    assert (found["rows"], set(found["excluded"])) == (400, {"loan_id", "gender"})
    for name, model in found["models"].items():
        assert model["apparent_auc"] > model["oob_auc" if name == "forest" else "loo_auc"] > 0.65
        assert f"{model['nested_auc']:.3f}" in text(own_report)
    assert len(list(own_report.glob("notebooks/*.ipynb"))) == 9
    saved = creditstudy.load_model(own_report / "model.json")
    fitted = creditstudy.fit(applications(), target="status", good="Y")
    assert saved == replace(fitted, data_hash=saved.data_hash, development=saved.development)
    assert saved.origin.auc[0] == round(found["models"]["scorecard"]["nested_auc"], 4)
    digest = hashlib.sha256((own_report.parents[1] / "apps.csv").read_bytes()).hexdigest()
    assert (saved.data_hash, saved.version) == (f"sha256:{digest}", creditstudy.__version__)
    assert "disagree" not in text(own_report) and "is provisional" in text(own_report)
    assert f"approve at {saved.cutoff} or more" in text(own_report)


def test_two_runs_at_once_give_the_same_bytes(own_report, work):
    shutil.rmtree(work / "reports")
    runs = [subprocess.Popen(command("report", "apps.csv", *OPTIONS), cwd=work) for _ in range(2)]
    assert [each.wait() for each in runs] == [0, 0]
    assert set(contents(work / "reports/apps")) == set(contents(own_report))
    for name in SAME:
        assert (work / "reports/apps" / name).read_bytes() == (own_report / name).read_bytes()


def test_no_applicant_and_no_folder_is_in_the_results(table, tmp_path):
    table["notes"] = [f"phoned Mx Quill{i} twice" for i in range(400)]
    table = table.astype({"age": object})
    table.loc[5, "age"] = "ask Quill"
    for name, content in contents(report(table, tmp_path)).items():
        assert b"Quill" not in content and b"LN5" not in content
        assert name.name == "study.toml" or str(tmp_path).encode() not in content
        assert sum(repr(income).encode() in content for income in table["income"]) < 20


def test_editing_the_written_study_and_rerunning_loses_nothing(work):
    out = work / "reports/apps"
    study = (out / "study.toml").read_text() + "\n[costs]\napprove_bad = 9\ndecline_good = 1\n"
    (out / "study.toml").write_text(study)
    (out / "mine.txt").write_text("mine")
    (out / "notebooks/01_data.ipynb").write_text("my work")
    assert run("report", out / "study.toml", cwd=work).returncode == 0
    assert "costs 9" in text(out)
    assert (out / "study.toml").read_text() == study
    assert (out / "mine.txt").read_text() == "mine"
    assert (out / "notebooks/01_data.edited-1.ipynb").read_text() == "my work"


def test_someone_elses_files_are_not_overwritten(work):
    (work / "index.html").write_text("my site")
    done = run("report", "apps.csv", *OPTIONS, "--out", ".", cwd=work)
    assert done.returncode == 1 and "would be overwritten" in done.stderr
    assert (work / "index.html").read_text() == "my site"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_old_report_and_nothing_else(how, work, tmp_path):
    before, temporary = contents(work), tmp_path / "temporary"
    temporary.mkdir()
    process = psutil.Popen(
        command("report", "apps.csv", *OPTIONS, "--drop", "age"),
        cwd=work,
        env=os.environ | {"TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: how == signal.SIGKILL or signal.signal(how, signal.SIG_DFL),
    )
    while "01_data" not in process.stdout.readline():
        assert process.poll() is None
    children = process.children(recursive=True)
    assert list(temporary.iterdir())
    process.send_signal(how)
    _, errors = process.communicate(timeout=60)
    assert process.returncode and errors.count("\n") <= 1
    for child in psutil.wait_procs(children, timeout=5)[1]:
        with suppress(psutil.NoSuchProcess):
            assert child.status() == psutil.STATUS_ZOMBIE
    assert contents(work) == before
    assert not list(temporary.iterdir())


def only_chapter(project, *codes):
    """In place of the usual chapters, one for each piece of code."""
    for path in (project / "notebooks").glob("*.ipynb"):
        path.unlink()
    for k, code in enumerate(codes, 10):
        cells = [nbformat.v4.new_markdown_cell(f"# {k}. Mine"), nbformat.v4.new_code_cell(code)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), project / f"notebooks/{k}_mine.ipynb")


FIRST = """
import os, sys, creditstudy
from creditstudy.models import scorecard
data = creditstudy.load(study)
print("first", os.getpid(), sys.executable, scorecard.fit(data.train, data.recipe).columns)
data.train.X["income"], left_behind = 0.0, 1
"""
SECOND = """
import os, creditstudy
from dataclasses import replace
from creditstudy.models import scorecard
assert "left_behind" not in dir()
data = creditstudy.load(study)
assert data.train.X["income"].min() > 0
whole = scorecard.fit(data.train, data.recipe)
assert whole is scorecard.fit(creditstudy.load(study).train, data.recipe)
assert scorecard.fit(replace(data.train, X=data.train.X[["months"]])).columns == ["months"]
assert scorecard.fit(data.train, creditstudy.load(study, max_bins=2).recipe).card != whole.card
print("second", os.getpid())
"""


@pytest.mark.parametrize("temporary", ["", "too long for a socket " * 5])
def test_chapters_share_one_kernel_and_nothing_else(temporary, work, tmp_path):
    env = checkout(tmp_path / "project")
    only_chapter(tmp_path / "project", FIRST, SECOND)
    stray = tmp_path / "jupyter/kernels/python3"
    stray.mkdir(parents=True)
    (stray / "kernel.json").write_text('{"argv": ["false"], "display_name": "", "language": ""}')
    env["JUPYTER_PATH"] = str(tmp_path / "jupyter")
    if temporary:
        (tmp_path / temporary).mkdir()
        env["TMPDIR"] = str(tmp_path / temporary)
    done = run("report", "apps.csv", *OPTIONS, "--out", "new", cwd=work, env=env)
    assert (done.returncode, done.stderr) == (0, "")
    page = text(work / "new")
    assert re.search(rf"first (\d+) {re.escape(sys.executable)} .* second \1", page)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import sys; sys.exit(0)", "exit()"),
        ("import os; os._exit(1)", "kernel died"),
    ],
)
def test_a_failing_notebook_is_named(code, cause, work, tmp_path):
    env, before = checkout(tmp_path / "project"), contents(work)
    only_chapter(tmp_path / "project", code)
    done = run("report", "apps.csv", *OPTIONS, cwd=work, env=env)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1 and "10_mine" in done.stderr and cause in done.stderr
    assert contents(work) == before


def test_a_chapter_is_one_notebook(work, tmp_path):
    env = checkout(tmp_path / "project")
    only_chapter(
        tmp_path / "project",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\nprint('<b>', study)",
    )
    assert run("report", "apps.csv", *OPTIONS, "--out", "new", cwd=work, env=env).returncode == 0
    assert text(work / "new").count("10. Mine") == 2
    assert "<b> ../study.toml" in text(work / "new")
    assert "data:image/png" in (work / "new/index.html").read_text()


def test_an_executed_notebook_carries_on_with_a_new_parameter(own_report, tmp_path):
    notebook = nbformat.read(own_report / "notebooks/03_discretize.ipynb", 4)
    first = next(cell for cell in notebook.cells if "parameters" in cell.metadata["tags"])
    first.source += "\nthresholds = {'income': '> 12345'}"
    nbformat.write(notebook, tmp_path / "in.ipynb")
    papermill = [
        command()[0],
        "-m",
        "papermill",
        "in.ipynb",
        "out.ipynb",
        "--cwd",
        own_report / "notebooks",
    ]
    path = os.pathsep.join([os.path.dirname(command()[0]), os.environ["PATH"]])  # noqa: PTH120
    subprocess.run(
        papermill, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True, capture_output=True
    )
    outputs = json.dumps(
        [cell.get("outputs") for cell in nbformat.read(tmp_path / "out.ipynb", 4).cells]
    )
    assert "Is income > 12345?" in outputs
