import pytest
import yaml
from cohorts import ROOT

from levelgate.errors import Problems
from levelgate.settings import reference
from levelgate.settings.load import load_settings
from levelgate.stages import fingerprint

DEFAULT_FILE = yaml.safe_load((ROOT / "config/config.yaml").read_text())


def loaded(**config):
    problems = Problems()
    return load_settings(DEFAULT_FILE | config, problems), "\n".join(problems.found)


def test_the_demos_sizes_hold_for_the_demo_alone():
    assert loaded()[0].lstc.minobs == 100 and loaded()[0].thesis.in_all
    assert loaded(lstc={"minobs": "7"})[0].lstc.minobs == 7
    real = loaded(samples="sheet.csv")[0]
    assert real.lstc.minobs == 1000 and not real.thesis.in_all


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"kmeans": {"frm": 1}}, "no setting `kmeans.frm`. Did you mean 'form'?"),
        ({"methods": ["kmean"]}, "Did you mean 'kmeans'?"),
        ({"repeats": 0}, "`repeats` is 0: input should be greater"),
        ({"name": "../up"}, "`name` is '../up'"),
        ({"transform": "arcsinh"}, "takes keys of its own"),
        ({"transform": {"width": 3}}, "at most half"),
        ({"gates": [{"kind": "auto"}]}, "needs channels and pick"),
        ({"channels": "CD4"}, "`channels` is 'CD4': input should be a valid list"),
    ],
)
def test_faulty_settings_are_explained_once(config, message):
    found = loaded(**config)[1]
    assert message in found and "\n" not in found


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_shipped_configurations_are_valid(path):
    assert loaded(**yaml.safe_load(path.read_text()))[1] == ""


def test_the_manual_and_schema_are_current():
    for path, text in reference.files().items():
        assert (ROOT / path).read_text() == text, "run python -m levelgate.settings.reference"


@pytest.mark.parametrize(
    ("edited", "affected"),
    [
        ("outliers._lof", {"stages.outliers"}),
        ("neighbours._search", {"stages.outliers"}),
        ("density._cuts", {"cohort.methods.lstc"}),
        ("plots.style", {"stages.draw"}),
        ("svm._smo", {"stages.evaluate"}),
        ("scales", {"stages.samples"}),
    ],
)
def test_an_edit_to_the_code_reaches_only_the_stages_that_use_it(edited, affected):
    stages = [
        "stages.samples",
        "stages.outliers",
        "stages.features",
        "cohort.methods.kmeans",
        "cohort.methods.lstc",
        "stages.evaluate",
        "stages.draw",
    ]
    assert {
        stage
        for stage in stages
        if f"levelgate.{edited}" in fingerprint.reachable(f"levelgate.{stage}")
    } == affected
