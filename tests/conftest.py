import json
import os

import pytest
from hypothesis import settings
from support import ROOT, applications, report

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip("the published data and R's reference values are not in ../shared")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(os.environ, "CREDITSTUDY_DATA", str(folder / "data"))
        yield folder


@pytest.fixture(scope="session")
def reference(shared):
    return {path.stem: json.loads(path.read_text()) for path in shared.glob("reference/*.json")}


@pytest.fixture
def table():
    return applications()


@pytest.fixture(scope="session")
def own_report(tmp_path_factory):
    """The folder of a report on generated applications, beside its apps.csv."""
    return report(applications(), tmp_path_factory.mktemp("own"))
