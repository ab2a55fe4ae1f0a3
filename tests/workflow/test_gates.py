"""`levelgate gate`, `levelgate explore`, and gates within the workflow."""

import flowkit
import numpy as np
import pytest
from cohorts import PANELS, levelgate, write_cohort
from selenium.webdriver.support.wait import WebDriverWait

import levelgate as lg
from levelgate.io.source import Source
from levelgate.io.tsv import read_table
from levelgate.one_sample import SampleRegions
from levelgate.preprocess.calibrate import calibrate
from levelgate.settings.preparation import Preparation
from levelgate.settings.workflow import Simulation
from levelgate.simulate.design import Subject
from levelgate.simulate.files import measure

SUBJECT = 10  # A control with usual shares of lymphocytes and granulocytes.
FILE, EVENTS = "0075.fcs", 6000
CHANNELS = ["CD45", "SS", "CD7", "CD8"]
RULE = "CD45 high, SS low"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("gates")
    write_cohort(path, [SUBJECT], ["3"], EVENTS)
    levelgate(path, "gate", "--channels", "CD45", "SS", FILE, "--pick", RULE, "-o", "picked")
    return path


def gated_rows(folder, **gate):
    calibration = calibrate(
        Preparation(gates=[gate], channels=["FS"]), "1", [Source(str(folder / FILE))]
    )
    return calibration.clean(calibration.read(Source(str(folder / FILE))), FILE).rows


def test_the_rule_picks_the_lymphocytes(folder):
    _, names = measure(
        Subject(SUBJECT, 0, 0), "3", PANELS.loc["3"].tolist(), Simulation(events=EVENTS), 1
    )
    is_lymphocyte = np.array([name.endswith(("T cells", "B cells", "NK cells")) for name in names])
    inside = lg.read_sample(folder / "picked/gated.fcs").events.gate.to_numpy() > 0
    # As in the real files, monocytes and precursors touch them in these two channels.
    assert is_lymphocyte[inside].mean() > 0.88 and inside[is_lymphocyte].mean() > 0.93
    assert read_table(folder / "picked/regions.tsv").query("picked").events.item() == inside.sum()
    in_workflow = gated_rows(folder, kind="auto", channels=["CD45", "SS"], pick=RULE)
    assert len(np.setxor1d(in_workflow, np.flatnonzero(inside))) < 0.01 * inside.sum()


@pytest.mark.parametrize(
    ("d", "transform"), [(1, "auto"), (2, "auto"), (2, "arcsinh"), (3, "auto"), (4, "auto")]
)
def test_flowkit_selects_the_same_events(folder, tmp_path, d, transform):
    rule = RULE if d > 2 else None  # FlowKit takes minutes over the boxes of every region.
    table = SampleRegions(
        folder / FILE, CHANNELS[:d], {"transform": {"kind": transform}}, None, 0.05
    ).write_gates(tmp_path, rule, None)
    ours = lg.read_sample(tmp_path / "gated.fcs").events
    theirs = flowkit.parse_gating_xml(str(tmp_path / "gates.xml")).gate_sample(
        flowkit.Sample(tmp_path / "gated.fcs")
    )
    assert len(table) >= 2 and (table.core_events < table.events).all()
    for region in [table.query("picked").region.item()] if rule else table.region:
        np.testing.assert_array_equal(
            theirs.get_gate_membership(f"region{region}"), ours.gate == region
        )
        np.testing.assert_array_equal(
            theirs.get_gate_membership(f"region{region}_core"), ours.core == region
        )


def test_a_point_picks_a_region_and_scale_space_is_written(folder):
    levelgate(
        folder, "gate", FILE, "--channels", "CD45", "--at", "-0.2", "--scale-space", "-o", "line"
    )
    regions = read_table(folder / "line/regions.tsv")
    assert regions.picked[regions["median CD45-ECD"].idxmin()]
    assert read_table(folder / "line/persistence.tsv").scales.max() > 8
    assert (folder / "line/sizer.png").exists() and (folder / "line/scale_space.gif").exists()


def test_a_users_gatingml_is_applied(folder):
    region = read_table(folder / "picked/regions.tsv").query("picked").region.item()
    expected = np.flatnonzero(lg.read_sample(folder / "picked/gated.fcs").events.gate)
    own = folder / "picked/gates.xml"
    (files := folder / "files.xml").write_text(
        own.read_text()
        .replace('ref="spillover"', 'ref="FCS"')
        .replace('name="Comp-FL3" />\n    </gating', 'name="FL3" />\n    </gating')
    )
    for path in own, files:
        np.testing.assert_array_equal(
            gated_rows(folder, kind="file", path=str(path), name=f"region{region}"), expected
        )
    with pytest.raises(lg.InputError, match=f"one of: region{region}, region{region}_core"):
        gated_rows(folder, kind="file", path=str(own))
    with pytest.raises(lg.InputError, match="neither Gating-ML"):
        gated_rows(folder, kind="file", path=str(folder / FILE))


def test_a_flowjo_workspace_is_applied(folder):
    session = flowkit.Session(fcs_samples=str(folder / FILE))
    session.add_transform("linear", flowkit.transforms.LinearTransform(2**20, 0))
    dimension = flowkit.Dimension("FS", transformation_ref="linear", range_min=0.25, range_max=0.5)
    session.add_gate(flowkit.gates.RectangleGate("Cells", [dimension]), ("root",))
    with (folder / "own.wsp").open("wb") as file:
        session.export_wsp(file, "All Samples")
    expected = np.flatnonzero(lg.read_sample(folder / FILE).events.FS.between(2**18, 2**19, "left"))
    np.testing.assert_array_equal(
        gated_rows(folder, kind="file", path=str(folder / "own.wsp")), expected
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([FILE, "--channels", *CHANNELS, "FS"], "choose 1 to 4"),
        ([FILE, "--channels", "CD99"], "no channel 'CD99'"),
        ([FILE, "--channels", "CD45", "--pick", "CD45 enormous"], "is no rule"),
        (["picked/gated.fcs", "--channels", "CD45", "-o", "picked"], "is an input"),
    ],
)
def test_refusals(folder, arguments, message):
    assert message in levelgate(folder, "gate", *arguments, fails=True)
    assert not (folder / "0075_gates").exists()


@pytest.mark.parametrize("d", [1, 2, 3, 4])
def test_the_explorer_answers_its_controls(folder, browser, d):
    levelgate(folder, "explore", FILE, "--channels", *CHANNELS[:d], "-o", "page.html")
    browser.get((folder / "page.html").as_uri())

    def wait_for(script):
        WebDriverWait(browser, 60).until(lambda _: browser.execute_script(f"return {script}"))

    def slide(name, value):
        browser.execute_script(
            f"control('{name}').value = {value}; "
            f"control('{name}').dispatchEvent(new Event('input'))"
        )

    layers = "control('plot').data.map(trace => trace.name).sort().join()"
    wait_for(
        f"control('status').value.startsWith('× 1.00') && {layers} == 'curvature,density,events'"
    )
    for switch in "events", "gradient":
        browser.find_element("id", switch).click()
    slide("bandwidth", 99)
    wait_for(
        f"!control('status').value.startsWith('× 1.00') && {layers} == 'curvature,density,gradient'"
    )
    assert browser.execute_script("return Boolean(control('plot').layout.scene)") == (d > 2)
    if d > 2:
        wait_for(
            "control('plot')._fullData.every(surface => surface._meshI?.length > 20)"
        )  # Triangles.
    assert not browser.find_elements("css selector", "[data-title*='Share'], [data-title*='Cloud']")
    if d == 4:
        before = browser.find_element("id", "place").text
        slide("slice", 0.8)
        wait_for(f"control('place').value != '{before}'")
    assert not browser.get_log("browser")


def test_cd45_and_side_scatter_isolate_lymphocytes_in_real_files(shared):
    for number in range(4, 101, 8):
        one = SampleRegions(
            shared / f"data/aml/fcs/{number:04}.FCS", ["CD45", "SS"], {}, None, 0.05
        )
        inside = one.gates.extent(one.gates.by_rule(RULE, one.calibration.chosen)).contains(
            one.gates.X
        )
        linear = np.median(one.calibration.compensated(one.sample).events[inside], axis=0)
        assert 0.1 < inside.mean() < 0.3 and linear[0] > 22_000 and linear[1] < 5500
