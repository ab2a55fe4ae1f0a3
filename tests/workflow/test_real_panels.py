"""The channels and transforms that `init` and the defaults give each real study."""

import pytest
import yaml

from benchmarks.real_studies import STUDIES, start
from levelgate.pipeline.plan import Plan
from levelgate.preprocess.calibrate import calibrate
from levelgate.preprocess.channel_table import transform_in_brief

EXPECTED = {
    "aml": {"none": "FS", "logicle": "SS CD15 CD13 CD45 CD16 CD56"},
    "bcrxl": {
        "arcsinh": "CD3 CD45 CD4 CD20 CD33 CD123 CD14 IgM HLA-DR CD7 pNFkB pp38 pStat5 pAkt pStat1 "
        "pSHP2 pZap70 pStat3 pSlp76 pBtk pPlcg2 pErk pLat pS6"
    },
    "covid": {
        "logicle": "CD45RA CD28 CCR7 PD1 CD27 CD4 CD8 CD3 CD57 CD45 CD127 CD25 CD95 CD38 HLA-DR"
    },
    "crohn": {"logicle": "FSC-H SSC-H FL1-H FL2-H FL3-H FL4-H"},
    "hvtn": {"already transformed": " ".join(f"ch{n:02}" for n in range(1, 12))},
    "itn": {"none": "FSC SSC", "logicle": "CD8 CD69 CD4 CD3 HLADr"},
    "marrow": {
        "already transformed": "FSC.A FSC.PMT.A SSC.A CD117 CD16.32 CD115 CD135 CD3e CD80 "
        "SA.Bio.Ly6G BrdU CD45 CD48 CD11b Siglec.F NK1.1 B220 CD8a CD34 MHCII CD4 Ly6C CD150 SCA.1 "
        "CD11c"
    },
    "melanoma": {
        "arcsinh": "CD11b CD11c CD7 CD209 CD38 CD123 CD62L CD66b ICAM-1 CD1c CD86 CD14 CD16 PD-L1 "
        "CD19 CD64 CD303 CD34 CD141 CD61 CD33 CD45 CD3 CD56 HLA-DR"
    },
    "pig": {
        "none": "FSC-A SSC-A",
        "logicle": "CD8a CD27 CD4 CD16 MHCII CD45RC gdTCR CD2 CD8b CD3e",
    },
    "relapse": {
        "arcsinh": "CD235-61 CD45 cPARP pPLCg1-2 CD19 CD22 p4EBP1 tIKAROS CD79b CD20 CD34 CD179a "
        "pSTAT5 CD123 Ki67 IgMi kappa-lambda pIKAROS CD10 CD132 CD179b pAKT CD24 TSLPR CD127 RAG1 "
        "TdT PAX5 pSyk CD43 CD38 CD58 CD3 Myeloid pS6 pERK HLA-DR IgMs pCREB"
    },
}
GATES = {
    "bcrxl": ["dna"],
    "covid": ["viability"],
    "marrow": ["viability"],
    "melanoma": ["dna", "viability"],
    "relapse": ["dna", "viability"],
}


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_is_read_as_its_analyst_would(shared, tmp_path, name):
    plan = Plan(
        yaml.safe_load(start(name, tmp_path, shared / "data").read_text()), check_files=False
    )
    assert list(plan.samples.by_tube) == ["1"]
    sources = [row.source for row in plan.samples.calibration_rows("1")]
    calibration = calibrate(plan.settings.preparation(), "1", sources)
    found = {
        (channel.stain or channel.short_name).split()[0]: transform_in_brief(calibration, place)
        for place, channel in enumerate(calibration.chosen)
    }
    assert found == {one: kind for kind, own in EXPECTED[name].items() for one in own.split()}
    assert {t.parameters["cofactor"] for t in calibration.transforms if t.kind == "arcsinh"} <= {5}
    assert list(calibration.left_in) == GATES.get(name, [])
    notes = calibration.clean(calibration.read(sources[0]), "file").notes
    assert (notes["compensation"] == "file") == (name == "aml")
    assert name != "pig" or not notes["saturated"]
