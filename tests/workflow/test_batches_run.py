"""Two batches with a control and a clog, and then a third batch for the stored model."""

import numpy as np
import pandas as pd
import panels
import pytest
from cohorts import levelgate

from levelgate.io.tsv import read_table
from levelgate.model.prediction import predict_sheet

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("batches")]
GAINS = {"May": 1, "June": 6, "July": 0.3}


def write_batch(folder, batch, n=1200):
    """A control, three subjects with 20% of CD8 cells, and three with 40%."""
    rows = []
    for at, share in enumerate([0.3, 0.2, 0.2, 0.2, 0.4, 0.4, 0.4]):
        rng, file = np.random.default_rng([at, len(rows), *batch.encode()]), f"{batch}{at}.fcs"
        is_cd8 = rng.random(n) < share
        cd4, cd8 = (rng.lognormal(5 + 3.5 * own, 0.25) for own in (~is_cd8, is_cd8))
        cd3 = rng.lognormal(8, 0.25, n)
        cd3[500:620] *= 0.01 if file == "May1.fcs" else 1
        events = {"CD3": cd3, "CD4": GAINS[batch] * cd4, "CD8": cd8, "Time": np.arange(n)}
        panels.save(folder / file, events)
        condition = "ill" if share > 0.3 else "healthy"
        rows.append((file, file[:-4] if at else "pool", condition, batch, "" if at else "yes"))
    return pd.DataFrame(rows, columns=["file", "subject", "condition", "batch", "control"])


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = tmp_path_factory.mktemp("batches")
    sheet = pd.concat([write_batch(path, "May"), write_batch(path, "June")])
    sheet.to_csv(path / "sheet.csv", index=False)
    settings = "samples=sheet.csv", "methods=[forest]", "repeats=5", "stability_repeats=0"
    targets = "headline", "train_model", "list_shares", "plot_acquisition"
    levelgate(path, "run", *targets, "results/sheet/figures/batches_1.png", "--config", *settings)
    return path / "results/sheet"


def test_the_batches_share_their_populations_and_the_controls_are_not_tested(results):
    batches = read_table(results / "tables/batches.tsv").set_index("name")
    assert batches.explained_before.CD4 > 0.5 and batches.explained.CD4 < 0.2
    assert (batches.kind == "population").sum() == 2 and not batches.made_by_batch.any()
    rise = read_table(results / "tables/differences.tsv").query("effect_size == 1").iloc[0]
    assert (rise.positive_subjects, rise.negative_subjects) == (6, 6)
    assert rise.fold_change == pytest.approx(2, rel=0.1)
    assert "aligned through the controls (pool)" in (results / "headline.txt").read_text()


def test_the_fault_is_counted_and_no_control_is_pooled(results):
    qc = read_table(results / "tables/qc.tsv").set_index("file")
    assert 120 <= qc.dropped_acquisition["May1.fcs"] == qc.dropped_acquisition.sum() < 160
    assert "acquisition" in qc["flags"]["May1.fcs"] and (qc.files_pooled == 1).all()
    assert "removed from 1 of 14 files" in (results / "headline.txt").read_text()


def test_the_model_takes_a_new_batch_through_its_control(results, tmp_path):
    sheet = write_batch(tmp_path, "July")
    sheet.to_csv(tmp_path / "new.csv", index=False)
    arguments = results / "model.npz", str(tmp_path / "new.csv"), None, tmp_path / "new.tsv"
    calls = predict_sheet(*arguments).set_index("subject")
    assert calls.call[sheet.subject[1:]].tolist() == sheet.condition[1:].tolist()
    sheet[1:].to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(ValueError, match="Batch 'July' has none of the model's controls"):
        predict_sheet(*arguments)
