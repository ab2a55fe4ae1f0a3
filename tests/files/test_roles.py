"""Which columns are markers."""

import numpy as np
import pytest
from fcs_files import data_set
from panels import FLOW, MARKERS, MASS, calibration_of, names, noise, save, stains, used

from levelgate.io.channels import Channel
from levelgate.io.markers import marker_in
from levelgate.io.source import Source
from levelgate.preprocess.channel_table import channel_table, left_in_notes
from levelgate.preprocess.roles import roles

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("label", "marker"),
    [
        ("CD45-ECD", "CD45"),
        ("154Sm_CD45", "CD45"),
        ("Cd110_CD45", "CD45"),
        ("CD110", "CD110"),
        ("CD3(110:114)Dd", "CD3"),
        ("pS6(Yb172)Dd", "pS6"),
        ("PerCPCy5.5.CD16.32", "CD16.32"),
        ("BUV737.B220", "B220"),
        ("CD21;FITC;530/30@488/B", "CD21"),
        ("CD62L APC-eF780", "CD62L"),
        ("CD4PE", "CD4"),
        ("PECAM", "PECAM"),
        ("HLA-A", "HLA-A"),
        ("p38", "p38"),
        ("Alexa Fluor™ 405-A", ""),
        ("PE-Texas Red-A", ""),
        ("GYG.670.A", ""),
        ("FL1 Log", ""),
        ("190BCKG", ""),
        *[(name, name) for name in ["2B4", "F480", "F4/80", "6B11", "B7", "7/4", "pS473", "pY701"]],
        *[(name, name) for name in ["CD79-a", "IL-17-A", "Ly49-H", "NKG2-A"]],
        *[
            (name, "")
            for name in ["B7-A", "V1 (420)-A", "YG610", "Blue 1", "BL 530/30-A", "450/50"]
        ],
        *[
            (f"CD3 {dye}", "CD3")
            for dye in ["PB", "KO", "Horizon V450", "RealBlue 780", "VioBright B515", "B515"]
        ],
        ("CD3 NovaFluor Blue 610-70S", "CD3"),
        ("CD3-A", "CD3"),
    ],
)
def test_the_marker_in_a_label(label, marker):
    assert marker_in(label) == marker


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        ("FSC-H|FSC-A|FSC-W|FL1-H|Time|Width||Event #", "FSC-A|FL1-H"),
        ("FL1-Log_Area|FL1-Area|FL1-Height|TIME2|HDR-T", "FL1-Area"),
        ("FITC-A|Comp-FITC-A|Red B-A|Red A-A|HLA-DR|X", "Comp-FITC-A|Red B-A|Red A-A|HLA-DR"),
        ("Event_length|Nd142Di=142Nd_CD19|Ce140Di=140Ce|Center", "Nd142Di"),
        ("Nd142Di|Ce140Di|Ir191Di|Pd102Di|Xe131Di|Pt195Di|Sm147Di", "Nd142Di|Sm147Di"),
        ("I127Di=IdU|Gd157Di=CD132 or blank|Yb176Di=176Yb_empty|SOM", "I127Di|Gd157Di"),
        ("FITC-A|<FITC-A>|PE-A|PE-A-Compensated|BSC-A", "<FITC-A>|PE-A-Compensated|BSC-A"),
        ("FSC-A_Duplicate=FSC-A|Comp.FSC.PMT.A|FSC.PMT.A", "FSC-A_Duplicate|FSC.PMT.A"),
        ("UV1 (375)-A|UV1 (375)-T|B2-A|BV421-A|Size (FSC)|WaveformPresent", "BV421-A"),
        ("V1-A|B2-A|R1-A", "V1-A|B2-A|R1-A"),
        ("FITC-A=CD3|PE-A=CD4|BV510-A=Zombie Aqua|APC-A=L/D|BV605-A", "FITC-A|PE-A"),
        ("FITC-A=PI3K|PE-A=LDLR|APC-A=Livin|BV421-A=BCL2", "FITC-A|PE-A|APC-A|BV421-A"),
        ("FoxP3|Helios|Perforin|Comp-BV605-A", "FoxP3|Helios|Perforin"),
        ("HLA-A|HLA-H|CD8|CD8_b", "HLA-A|HLA-H|CD8|CD8_b"),
        ("FSC-A|FL2-A=PI", "FSC-A|FL2-A"),
        ("FITC=CD19|PC5=Lambda|PC7=Kappa", "FITC|PC5|PC7"),
        (
            "CD3|PC-1|Clusterin|Platelet|Contactin|NK-T|Dim1|Dim2|Dim3",
            "CD3|PC-1|Clusterin|Platelet|Contactin|NK-T",
        ),
        (
            "Nd142Di=HLA-BC|Nd143Di=DNA-PK|Nd144Di=2B4|Te125Di=TeMal1|Cd111Di=CD45_bar1",
            "Nd142Di|Nd143Di|Nd144Di",
        ),
        ("CD3|CD4|DNA1|DNA2|BC1|BC2|CD4_rescaled|dist_to_centroid", "CD3|CD4"),
        (
            "FITC-A|Compensated FITC-A|PE-A|*PE-A|APC-A|[APC-A]|[AF color 1]-A",
            "Compensated FITC-A|*PE-A|[APC-A]",
        ),
        ("Ly49-A|Ly49-H|CD3", "Ly49-A|Ly49-H|CD3"),
    ],
)
def test_what_the_names_alone_decide(columns, chosen):
    channels = [Channel(*name.split("=")) for name in columns.split("|")]
    pairs = zip(channels, roles(channels), strict=True)
    assert "|".join(channel.name for channel, role in pairs if role.defines_populations) == chosen


@pytest.mark.parametrize(
    "dye", ["FVS780", "Horizon FVS700", "ViaDye Red", "DRAQ7", "TO-PRO-3", "eF506 Via", "NIR"]
)
def test_viability_dyes(dye):
    found = roles([Channel("FITC-A", "CD3"), Channel("R780-A", dye)])
    assert [role.kind for role in found] == ["marker", "viability"]


def test_a_mass_cytometer_gives_its_antibodies_and_channels_for_gates(tmp_path):
    is_bead, is_dead, is_doublet = (np.arange(600) % 20 == n for n in range(3))
    technical = {
        "Pd102Di=102Pd_BC1": noise(300, 30),
        "BC4(Tb159)Dd=BC4": noise(300, 30),
        "BCKG190Di=190BCKG": np.abs(noise(0, 1)),
        "Ce140Di=140Ce_Beads": np.abs(noise(2000 * is_bead, 1)),
        "Ir191Di=191Ir_DNA1": noise(300, 15, seed=1) * (1 + is_doublet),
        "Pt195Di=Cisplatin": np.abs(noise(500 * is_dead, 3)),
        "Gaussian_fit": noise(500, 30, seed=2),
    }
    markers = stains(["CD3(110:114)Dd=CD3", *MASS[1:]], mass=True)
    source = save(tmp_path / "a.fcs", markers | technical)
    calibration = calibration_of(source)
    assert used(calibration) == names(markers)
    assert {str(transform) for transform in calibration.transforms} == {"arcsinh (cofactor 5)"}
    assert calibration.left_in == pytest.approx(
        {"beads": 0.05, "dna": 0.053, "viability": 0.056}, abs=0.01
    )
    assert [note.split()[0] for note in left_in_notes("1", calibration)] == [
        "Beads",
        "Debris",
        "Dead",
    ]

    gates = [{"kind": "beads", "channels": ["Ce140Di"]}, {"kind": "dna", "channels": ["DNA1"]}]
    gated = calibration_of(source, gates=[*gates, {"kind": "viability", "channels": ["Cisplatin"]}])
    kept = gated.clean(gated.read(source), "a").rows
    assert len(kept) > 505 and not (is_bead | is_dead | is_doublet)[kept].any()
    assert not gated.left_in


@pytest.mark.parametrize("label", ["CD45", "CD45_{}", "CD45_11{}"])
def test_one_antibody_on_several_masses_is_a_barcode_if_files_differ_in_it(tmp_path, label):
    sources = []
    for file in range(3):
        columns = stains(MASS, seed=file, mass=True)
        for n in range(3):
            columns[f"Cd11{n}Di={label.format(n)}"] = np.abs(noise(300 * (n != file), 2, seed=n))
        columns["Y89Di=89Y_CD45"] = np.abs(noise(300 * (np.arange(600) < 200 * (file + 1)), 2))
        sources.append(save(tmp_path / f"{file}.fcs", columns))
    assert used(calibration_of(*sources)) == {*names(MASS), "Y89Di"}


def test_a_table_may_name_rare_markers_beside_an_unlabelled_detector(tmp_path):
    columns = stains(["FITC-A", "Kappa", "MPO"]) | {"TdT": noise(300)}
    assert used(calibration_of(save(tmp_path / "a.csv", columns))) == set(columns)


def test_a_label_of_its_own_does_not_make_an_appended_column_a_marker(tmp_path):
    added = {"meta=Cell type": RNG.integers(1, 9, 600), "Feature3=Eccentricity": noise(900)}
    assert used(calibration_of(save(tmp_path / "a.fcs", stains() | added))) == names(FLOW)


@pytest.mark.parametrize("heading", ["{}___{}", "{}....{}", "{} :: {}"])
def test_a_heading_may_hold_the_detector_and_the_marker(tmp_path, heading):
    columns = stains([heading.format(*key.split("=")) for key in FLOW])
    chosen = calibration_of(save(tmp_path / "a.csv", columns)).chosen
    assert {one.name: one.stain for one in chosen}["PE-A"] == "CD4"


@pytest.mark.parametrize("rounded", [False, True])
def test_whatever_a_program_appends_to_a_table_is_known_by_its_values(tmp_path, rounded):
    markers, sources = ["CD3", "Perforin", "Helios", "Tbet"], []
    for file in range(3):
        columns = {k: v.round() if rounded else v for k, v in stains(markers, seed=file).items()}
        columns |= {
            "Perforin_t": np.arcsinh(columns["Perforin"] / 150),
            "CD3_asinh": np.arcsinh(columns["CD3"] / 150) + noise(0, 0.1),
            "BMI": np.full(600, 30.5 + file),
            "meta": RNG.integers(1, 13, 600),
            "CD3 positive": columns["CD3"] > 1000,
            "kept_row": np.sort(RNG.choice(5000, 600, replace=False)),
            "seconds": np.cumsum(RNG.exponential(0.1, 600)),
            "silhouette": RNG.uniform(-0.2, 0.9, 600),
            "V1": noise(0, 5, seed=file + 20),
            "V2": noise(0, 5, seed=file + 30),
            "map1": noise(0, 20, seed=file),
            "map2": noise(0, 20, seed=file + 9),
        }
        columns["CD3 positive"] = columns["CD3 positive"].astype(int)
        sources.append(save(tmp_path / f"{file}.csv", columns))
    calibration = calibration_of(*sources)
    assert used(calibration) == set(markers)
    reasons = channel_table(calibration, [["none"] * 4]).set_index("channel").reason
    assert reasons[["Perforin_t", "BMI", "meta", "seconds"]].tolist() == [
        "derived from Perforin",
        "constant within each file",
        "holds a few integer codes",
        "counts the events, or their time",
    ]


def test_weak_counts_and_a_sorted_table_lose_no_marker(tmp_path):
    columns = {k: v.round() for k, v in stains(MARKERS, mass=True).items()}
    columns |= {"Helios": RNG.poisson(0.7, 600), "Tbet": np.sort(RNG.lognormal(3, 1, 600)).round()}
    calibration = calibration_of(save(tmp_path / "a.csv", columns))
    assert used(calibration) == set(columns)
    assert {str(transform) for transform in calibration.transforms} == {"arcsinh (cofactor 5)"}


def test_an_unlabelled_detector_is_kept_only_if_it_holds_a_stain_of_its_own(tmp_path):
    columns = stains()
    columns |= {
        "BV421-A": noise(),
        "BV510-A": noise() + 0.3 * columns[FLOW[0]],
        "BV605-A": noise() + (RNG.random(600) < 0.2) * RNG.lognormal(9, 0.3, 600),
        "BV650-A": noise(seed=1) + (np.arange(600) < 5) * RNG.lognormal(9, 0.3, 600),
    }
    kept = {*names(FLOW), "BV605-A", "BV650-A"}
    assert used(calibration_of(save(tmp_path / "a.fcs", columns))) == kept
    unmixed = save(tmp_path / "b.fcs", columns, **{"$CYT": "Aurora"})
    assert used(calibration_of(unmixed)) == names(columns)


def test_the_types_of_fcs_3_2_decide(tmp_path):
    types = {"488/10-A": "Forward Scatter", "T0": "Time", "Cls": "Classification"}
    types |= {"Det3-A": "Raw Fluorescence", "Dye-A": "Unmixed Fluorescence", "Blob-A": None}
    columns = {name: noise(1000, seed=n) for n, name in enumerate(types)}
    keywords = {f"$P{n}TYPE": kind for n, kind in enumerate(types.values(), 1)}
    columns["Blob"] = columns.pop("Blob-A")
    calibration = calibration_of(
        save(tmp_path / "a.fcs", columns, **keywords, **{"$P6FEATURE": "MaskSize"})
    )
    assert [channel.name for channel in calibration.chosen] == ["488/10-A", "Dye-A"]
    assert [transform.kind for transform in calibration.transforms] == ["none", "logicle"]


@pytest.mark.parametrize("evidence", [{"$P1S": "CD8 PE"}, {"$P1E": "4,0"}])
def test_the_stained_or_log_amplified_measurement_wins(tmp_path, evidence):
    rows = np.column_stack([RNG.integers(0, 800, 99), RNG.integers(0, 9, 99)])
    keywords = {"$P1R": 1024, "$P2R": 1024} | evidence
    (tmp_path / "a.fcs").write_bytes(data_set(rows, ["FL2-H", "FL2-A"], keywords=keywords))
    assert used(calibration_of(Source(str(tmp_path / "a.fcs")))) == {"FL2-H"}


def test_the_settings_overrule_the_evidence_and_the_table_says_so(tmp_path):
    source = save(tmp_path / "a.fcs", stains() | {"BV510-A=Live/Dead": noise()})
    table = channel_table(calibration_of(source, channels=["CD3", "Live/Dead"]), [["none"] * 2])
    assert table.set_index("marker").loc[["CD3", "Live/Dead", "CD4"], "use"].tolist() == [
        "populations",
        "populations",
        "none",
    ]
    assert table.reason.str.contains("named in `channels`").sum() == 4
