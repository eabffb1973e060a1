"""Bad input gets a short message that names the cause and the remedy."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from support import OPTIONS, applications, load, run

import creditstudy
from creditstudy import StudyError
from creditstudy.read import files

T = applications(100)
CSV = T.to_csv(index=False)
STUDY = 'data = "apps.csv"\ntarget = "status"\ngood = "Y"\n'


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (CSV, ["--target", "staus", "--good", "Y"], ["“staus”", "Did you mean “status”"]),
        (CSV, ["--good", "Y"], ["--target", "“status”"]),
        (CSV, ["--target", "status"], ["“Y”", "“N”", "--good"]),
        (CSV, ["--target", "status", "--good", "yes"], ["does not occur", "“Y”"]),
        (CSV, ["--target", "home", "--good", "own"], ["more than two", "--bad"]),
        (CSV, [*OPTIONS, "--drop", "incom"], ["Did you mean “income”"]),
        (T.assign(status="Y").to_csv(), OPTIONS, ["one class"]),
        (T.assign(status=["N"] * 3 + ["Y"] * 97).to_csv(), OPTIONS, ["3 bad", "At least 5"]),
        (
            T.assign(copy=T["status"])[["copy", "status"]].to_csv(),
            OPTIONS,
            ["No predictor is left", "--keep"],
        ),
        (
            T.assign(income=T["income"].map("{:,.0f}".format), debt=1).to_csv(sep=";"),
            OPTIONS,
            ["ambiguous", "“income”", "--decimal"],
        ),
        (T.assign(debt=["1,5", "2.5"] * 50).to_csv(), OPTIONS, ["mixes decimal marks"]),
        (CSV.replace("LN50070,", "LN50070,x,"), OPTIONS, ["line 12 has 9 cells"]),
        (CSV.replace(",Y\n", ',"Y\n', 1), OPTIONS, ["quotation mark"]),
        ("", OPTIONS, ["empty"]),
        (CSV.splitlines()[0], OPTIONS, ["no rows"]),
        ("PK\x03\x04 not a workbook", OPTIONS, ["Cannot read apps.csv"]),
        (
            ("status" + ",x" * 2000 + "\n") + ("Y" + ",1" * 2000 + "\n") * 3,
            OPTIONS,
            ["2,000 columns"],
        ),
        (None, OPTIONS, ["There is no file apps.csv"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_the_command_refuses_in_one_line(content, options, words, tmp_path):
    if content is not None:
        (tmp_path / "apps.csv").write_text(content)
    done = run("report", "apps.csv", *options, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert all(word in done.stderr for word in words), done.stderr
    assert not (tmp_path / "reports").exists()


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("protcted = []", "Did you mean “protected”"),
        ("[costs]\napprove_bads = 1", "Did you mean “approve_bad”"),
        ("approval_rate = 70", "approval_rate"),
        ("[thresholds]\nincome = 'about 5'", "like"),
        ("[special]\nhome = [9]", "not read as a number"),
        ("[holdout]\nlast = 1", "both good and bad"),
        ("[notebooks.04_gradient_descent]\nlearning_rte = 1", "Did you mean “learning_rate”"),
        ("[notebooks.04_gradient]\nx = 1", "Did you mean “04_gradient_descent”"),
        ("[notebooks.09_verdict]\nfolds = 3", "top of the study"),
        ("= nonsense", "not valid TOML"),
    ],
)
def test_a_wrong_study_is_refused(setting, words, tmp_path):
    (tmp_path / "apps.csv").write_text(CSV)
    (tmp_path / "s.toml").write_text(STUDY + setting)
    done = run("report", "s.toml", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert words in done.stderr


def test_ambiguous_dates_and_numbers_take_a_setting(table, tmp_path):
    table["applied"] = [f"0{1 + i % 9}/0{1 + i % 7}/2024" for i in range(400)]
    holdout = {"date": "applied", "since": "2024-07-01"}
    with pytest.raises(StudyError, match=r"ambiguous.*day_first"):
        load(table, tmp_path, holdout=holdout)
    assert len(load(table, tmp_path, holdout=holdout, day_first=True).test) == 57
    table.assign(debt=["1.250", "2.500"] * 200, income=1).to_csv(tmp_path / "b.csv", sep=";")
    for mark, first in [(",", 1250), (".", 1.25)]:
        data = creditstudy.load(tmp_path / "b.csv", target="status", good="Y", decimal=mark)
        assert data.train.X["debt"][0] == first


def test_too_many_rows(table, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_ROWS", 399)
    with pytest.raises(StudyError, match="limit of 399 rows"):
        load(table, tmp_path)


class CutShort(SimpleHTTPRequestHandler):
    def copyfile(self, source, outputfile):
        outputfile.write(source.read(100 if "cut" in self.path else -1))


def test_download_checks_the_sum(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "served.csv").write_text(CSV)
    server = HTTPServer(("127.0.0.1", 0), partial(CutShort, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url, digest = (
        f"http://127.0.0.1:{server.server_port}/",
        hashlib.sha256(CSV.encode()).hexdigest(),
    )
    (tmp_path / "s.toml").write_text(STUDY)
    try:
        for name, sha256, words in [
            ("served.csv", "0" * 64, "checksum"),
            ("gone.csv", digest, "by hand"),
            ("served.csv?cut", digest, "Could not download"),
        ]:
            with pytest.raises(StudyError, match=words):
                creditstudy.load(tmp_path / "s.toml", url=url + name, sha256=sha256)
            assert not (tmp_path / "apps.csv").exists()
        assert (
            len(creditstudy.load(tmp_path / "s.toml", url=url + "served.csv", sha256=digest).train)
            == 100
        )
    finally:
        server.shutdown()
        server.server_close()
    assert (
        len(creditstudy.load(tmp_path / "s.toml", url=url + "served.csv", sha256=digest).train)
        == 100
    )
