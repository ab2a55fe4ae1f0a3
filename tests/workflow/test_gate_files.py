"""Gates that come from other programs, and gates that go back to them."""

import flowkit
import numpy as np
import pytest
from panels import calibration_of, cleaned, noise, save, stains

import levelgate as lg
from levelgate.io import archive
from levelgate.io.tsv import read_table
from levelgate.methods.fitting import fit
from levelgate.one_sample import SampleRegions
from levelgate.populations.export import export_tube
from levelgate.populations.lineages import arranged
from levelgate.populations.profiles import Panel
from levelgate.preprocess.calibration import Calibration
from levelgate.settings.workflow import Export

NAMESPACES = " ".join(
    f'xmlns:{prefix}="http://www.isac-net.org/std/Gating-ML/v2.0/{name}"'
    for prefix, name in [
        ("gating", "gating"),
        ("transforms", "transformations"),
        ("data-type", "datatypes"),
    ]
)


def below(limit, attributes=""):
    name = '<data-type:fcs-dimension data-type:name="FL1-A"/>'
    limits = f'gating:min="0" gating:max="{limit}"'
    return f"<gating:dimension {limits} {attributes}>{name}</gating:dimension>"


def workspace(path, limits):
    samples = [
        f'<Sample><DataSet uri="file:/home/Smith/{folder}/Tube%201.fcs" sampleID="{n}"/>'
        '<Transformations/><Keywords><Keyword name="PATIENT ID" value="Jones"/></Keywords>'
        f'<SampleNode name="Tube 1.fcs" annotation="Jones" sampleID="{n}"><Subpopulations>'
        '<Population name="Live" owningGroup=""><Gate><gating:RectangleGate eventsInside="1">'
        f"{below(limit)}</gating:RectangleGate></Gate></Population></Subpopulations></SampleNode>"
        "</Sample>"
        for n, (folder, limit) in enumerate(limits.items())
    ]
    path.write_text(
        f'<Workspace flowJoVersion="10.8.1" {NAMESPACES}><Groups/>'
        f"<SampleList>{''.join(samples)}</SampleList></Workspace>"
    )
    return [{"kind": "file", "path": str(path), "name": "Live"}]


def counting(path):
    path.parent.mkdir(exist_ok=True)
    return save(path, {"FL1-A": np.arange(100.0)})


def test_samples_of_one_name_get_their_own_gates_which_the_calibration_holds(tmp_path):
    gates = workspace(tmp_path / "own.wsp", {"p1": 10, "p2": 90})
    sources = [counting(tmp_path / folder / "Tube 1.fcs") for folder in ("p1", "p2")]
    archive.save(tmp_path / "calibration.npz", calibration_of(*sources, gates=gates))
    (tmp_path / "own.wsp").unlink()
    calibration = archive.load(tmp_path / "calibration.npz", Calibration)
    assert [len(cleaned(calibration, source).rows) for source in sources] == [10, 90]
    assert not any(word in calibration.gates[0].content for word in ("Jones", "Smith", "Tube"))
    for path, message in ("p3/other.fcs", "has no gates"), ("p3/Tube 1.fcs", "several samples"):
        with pytest.raises(lg.InputError, match=message):
            cleaned(calibration, counting(tmp_path / path))


def test_an_edited_gate_file_does_not_pass_for_the_pinned_one(tmp_path):
    gates = workspace(tmp_path / "own.wsp", {"p1": 10})
    (gate,) = calibration_of(counting(tmp_path / "a.fcs"), gates=gates).gates
    gate.require_unchanged_file()
    workspace(tmp_path / "own.wsp", {"p1": 20})
    with pytest.raises(lg.InputError, match="has changed"):
        gate.require_unchanged_file()


def test_gates_with_opaque_ids_go_by_their_names(tmp_path):
    gates = [
        f'<gating:RectangleGate gating:id="Gate_{limit}_x">'
        f"<data-type:custom_info><cytobank><name>{name}</name></cytobank></data-type:custom_info>"
        f"""{below(limit, 'gating:compensation-ref="uncompensated"')}</gating:RectangleGate>"""
        for name, limit in [("Live", 30), ("Singlets", 70)]
    ]
    (path := tmp_path / "export.xml").write_text(
        f"<gating:Gating-ML {NAMESPACES}>{''.join(gates)}</gating:Gating-ML>"
    )
    source, gate = counting(tmp_path / "a.fcs"), {"kind": "file", "path": str(path)}
    assert len(cleaned(calibration_of(source, gates=[gate | {"name": "Live"}]), source).rows) == 30
    with pytest.raises(lg.InputError, match="one of: Live, Singlets"):
        cleaned(calibration_of(source, gates=[gate]), source)


def test_what_flowjo_itself_wrote(shared):
    sample, folder = lg.read_sample(shared / "data/flowjo/68983.fcs"), shared / "data/flowjo"
    source = sample.header.source
    gate = {"kind": "file", "path": str(folder / "gating.wsp"), "name": "B cells"}
    theirs = flowkit.Workspace(str(folder / "gating.wsp"), fcs_samples=source.path)
    theirs.analyze_samples(use_mp=False)
    expected = theirs.get_gate_membership(theirs.get_sample_ids()[0], "B cells")
    assert (
        cleaned(calibration_of(source, gates=[gate]), source).rows.tolist()
        == expected.nonzero()[0].tolist()
    )
    with pytest.raises(lg.InputError, match=r"FlowJo's own form.*\.wsp"):
        calibration_of(source, gates=[gate | {"path": str(folder / "manualGating.xml")}])


def test_an_automatic_gate_keeps_nothing_where_its_cells_are_absent(tmp_path):
    def sample(name, seed, has_cells):
        cd4 = noise(n=3000, seed=seed) + has_cells * (np.arange(3000) < 900) * noise(
            9000, 1500, 3000
        )
        cd8 = noise(n=3000, seed=seed + 50) + (np.arange(3000) > 2000) * noise(9000, 1500, 3000)
        return save(tmp_path / f"{name}.fcs", {"FITC-A=CD4": cd4, "PE-A=CD8": cd8})

    usual, lacking = [sample(seed, seed, True) for seed in range(4)], sample("lacking", 9, False)
    gate = {"kind": "auto", "channels": ["CD4", "CD8"], "pick": "CD4 high, CD8 low"}
    calibration = calibration_of(*usual, lacking, gates=[gate])
    assert all(850 < len(cleaned(calibration, source).rows) <= 900 for source in usual)
    found = cleaned(calibration, lacking)
    assert not len(found.rows) and found.notes["region_not_found"]


def test_exported_gates_keep_a_matrix_whose_names_are_spelt_otherwise(tmp_path):
    first, second = stains(["CD3"], n=2000)["CD3"], noise(n=2000)
    source = save(tmp_path / "a.fcs", {"BL 530/30-A": first, "BL 585/42-A": second + 0.4 * first})
    (matrix := tmp_path / "matrix.csv").write_text("BL 530_30-A,BL 585_42-A\n1,0.4\n0,1\n")
    names, options = ["BL 530/30-A", "BL 585/42-A"], {"compensation": str(matrix)}
    regions = SampleRegions(tmp_path / "a.fcs", names, options, None, 0.05).write_gates(
        tmp_path, None, None
    )
    gated = flowkit.parse_gating_xml(str(tmp_path / "gates.xml")).gate_sample(
        flowkit.Sample(source.path)
    )
    assert [gated.get_gate_count(f"region{n}") for n in regions.region] == regions.events.tolist()
    assert regions.events.sum() > 1900


@pytest.mark.parametrize("only_singlets", [False, True])
def test_exported_populations_lie_within_the_gates_that_came_before(tmp_path, only_singlets):
    rows = np.arange(2000)
    height = noise(60_000, 5000, 2000, seed=1)
    columns = stains(n=2000) | {"FSC-H": height}
    columns["FSC-A"] = np.where(rows % 50 == 2, 2**18, height * noise(1.2, 0.02, 2000))
    columns["FSC-A"] *= 1 + 0.8 * (rows % 10 == 0)
    columns["BV510-A=Live/Dead"] = noise(n=2000, seed=2) + 9000 * (rows % 10 == 1)
    columns["FL1-A=CD45"] = noise(50, 20, 2000, seed=3)
    source = save(tmp_path / "a.fcs", columns, SPILL="2,FITC-A,BV510-A,1,0.01,0,1")
    gates = [{"kind": "singlets"}, {"kind": "viability", "channels": ["Live/Dead"]}]
    gates += workspace(tmp_path / "own.wsp", {"p1": 80})
    if only_singlets:  # With no doublet to remove, the gate has no upper limit of its own.
        gates, source = gates[:1], save(tmp_path / "a.fcs", columns | {"FSC-A": 1.2 * height})
    linear = {"input": "linear"}
    calibration = calibration_of(
        source, gates=gates, drop_saturated=not only_singlets, transform=linear
    )
    kept = cleaned(calibration, source)
    fitted, out = fit([kept.events], "levelset", {}, 10**6, 0), tmp_path / "export"
    out.mkdir()
    both = Export(fcs=True, gatingml=True)
    tree = arranged(fitted, kept.events, fitted.labels(kept.events), Panel.of("1", calibration))
    export_tube("1", {"a.fcs": source}, calibration, tree, both, out / "index.tsv")

    strategy = flowkit.parse_gating_xml(str(out / "a.xml"))
    assert f"custom_info>{tree.names[1]}<" in (out / "a.xml").read_text()
    gated = strategy.gate_sample(flowkit.Sample(out / "a.fcs"))
    labels = sum(n * gated.get_gate_membership(f"population{n}") for n in range(1, 5))
    assert len(kept.rows) == 2000 if only_singlets else 1300 < len(kept.rows) < 1600
    assert labels.nonzero()[0].tolist() == kept.rows.tolist()
    agreeing = (labels == lg.read_sample(out / "a.fcs").events.population).mean()
    assert read_table(out / "index.tsv").gates_agree.item() == pytest.approx(agreeing)
    assert agreeing > 0.99
