import pytest
import yaml
from cohorts import ROOT

from levelgate.cohort.paths import safe_names
from levelgate.errors import Problems
from levelgate.pipeline import code, reference
from levelgate.pipeline.settings import load_settings

DEFAULT_FILE = yaml.safe_load((ROOT / "config/config.yaml").read_text())


def loaded(**config):
    problems = Problems()
    return load_settings(DEFAULT_FILE | config, problems), "\n".join(problems.found)


def test_the_demos_sizes_hold_for_the_demo_alone():
    assert loaded()[0].simulation.subjects == 96 and loaded()[0].thesis.in_all
    assert loaded(lstc={"minobs": "7"})[0].lstc.minobs == 7
    real = loaded(samples="sheet.csv")[0]
    assert real.simulation.subjects == 359 and not real.thesis.in_all


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"kmeans": {"frm": 1}}, "no setting `kmeans.frm`. Did you mean 'form'?"),
        ({"methods": ["kmean"]}, "Did you mean 'kmeans'?"),
        ({"kmeans.k": 3}, "`kmeans: {k: …}`"),
        ({"simulation": {"blasts": [0.2, 0.01]}}, "the least and the greatest share"),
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
    for path, text in reference.files(ROOT).items():
        assert (ROOT / path).read_text() == text, "run python -m levelgate.pipeline.reference"


@pytest.mark.parametrize(
    ("edited", "affected"),
    [
        ("outliers._lof", {"score_outliers"}),
        ("density._cuts", set()),
        ("plots.style", {"plot_scores"}),
        ("svm.splits", {"evaluate"}),
        ("methods.gmm", set()),
    ],
)
def test_an_edit_to_the_code_reaches_only_the_rules_that_use_it(edited, affected):
    rules = ["prepare", "score_outliers", "fit", "plot_scores"]
    rules += ["evaluate"] if edited != "outliers._lof" else []
    path = code.file_of(f"levelgate.{edited}")
    scripts = {rule: ROOT / f"workflow/scripts/{rule}.py" for rule in rules}
    assert path and {rule for rule in rules if path in code.reachable(scripts[rule])} == affected


def test_the_fingerprint_sees_every_form_of_import_but_no_comment(tmp_path):
    def fingerprint(text):
        (script := tmp_path / f"{len(list(tmp_path.iterdir()))}.py").write_text(text)
        return code.fingerprint(script), code.reachable(script) - {script}

    for line in "import levelgate.scales", "from levelgate import errors, scales":
        assert code.file_of("levelgate.scales") in fingerprint(f"def f():\n    {line}")[1]
    assert fingerprint('"""Doc."""\n# from levelgate import scales\nx = (1)') == fingerprint(
        "x = 1"
    )
    assert fingerprint("x = 1") != fingerprint("x = 2")


def test_tubes_have_readable_and_distinct_names_in_paths():
    names = safe_names(["T1", "B cells/../$x", "日本", "..", "a b", "A_B"])
    assert list(names)[:4] == ["T1", "B_cells_x", "日本", "tube"]
    assert len({name.casefold() for name in names}) == 6
