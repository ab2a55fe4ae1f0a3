"""An analyst without labels names her populations, and uses them on next month's samples."""

import flowio
import numpy as np
import pandas as pd
import pytest
from cohorts import READING_OR_FITTING, jobs_in, levelgate, write_cohort

from levelgate.io.tsv import read_table

pytestmark = pytest.mark.slow
NAME = "=γδ <b>cells</b>"


def run(folder, name, *settings, target="all", fails=False):
    given = f"samples={name}/sheet.csv", f"name={name}", "stability_repeats=1", *settings
    return levelgate(folder, "run", target, "-p", "--cores", 2, "--config", *given, fails=fails)


def test_names_divisions_and_a_stored_model(tmp_path):
    for name, numbers in ("january", range(1, 7)), ("february", range(7, 11)):
        sheet = write_cohort(tmp_path / name, numbers, ["6"], 1500)
        sheet[["file"]].to_csv(tmp_path / name / "sheet.csv", index=False)
    run(tmp_path, "january", target="list_populations")
    tables = tmp_path / "results/january/tables"
    before = read_table(tables.parent / "intermediate/populations/1/by_sample.tsv")
    names = pd.read_csv(tables / "population_names.csv")
    assert names["name"].is_unique

    # She edits the run's own file, which must survive, even if the run would write just the same.
    own, first_name = tables / "population_names.csv", names["name"][names.population == 1].item()
    own.write_bytes(own.read_bytes().replace(f",1,{first_name},".encode(), b",1,Big,"))
    run(tmp_path, "january", f"population_names={own}", target="list_populations")
    run(tmp_path, "january", "divide=[Nobody]", target="list_populations")
    assert b",1,Big," in own.read_bytes()

    names.loc[names.population.isin([2, 3]), "name"] = NAME
    names.loc[names.population == 1, "name"] = "Big"
    names.loc[names.population == 4, ["name", "fingerprint"]] = "Lost", f"x{'0' * 16}/0.5/1/1"
    names.to_csv(tables / "population_names.csv", index=False)
    hers = (tables / "population_names.csv").read_bytes()
    wishes = f"population_names={tables}/population_names.csv", "divide=[Big]"
    printed = run(tmp_path, "january", *wishes, "export={fcs: true}")
    assert "describe" in jobs_in(printed) and not jobs_in(printed) & READING_OR_FITTING
    assert "`population_names` is not applied to 'Lost'" in printed
    after = read_table(tables / "populations.tsv")
    counts = before.groupby("population")["count"].sum()
    assert after["count"][after["name"] == NAME].sum() == counts["2"] + counts["3"]
    assert after["count"][after.parent == "Big"].sum() == counts["1"]
    assert read_table(tables / "population_types.tsv").cut_of_continuum.sum() == 2
    assert NAME in read_table(tables / "shares.tsv")
    assert "<b>cells" not in (tables.parent / "report.html").read_text()
    exported = flowio.FlowData(str(next(tables.parent.glob("export/1/*.fcs"))))
    assert exported.text["population2"] == NAME

    model = "results/january/model.npz"
    levelgate(tmp_path, "predict", model, "february/sheet.csv", "-o", "new.tsv")
    assert "another `normalisation`" in run(
        tmp_path, "february", f"populations_from={model}", "normalisation=scaling", fails=True
    )
    printed = run(tmp_path, "february", f"populations_from={model}", target="list_shares")
    assert "arrange" in jobs_in(printed) and not jobs_in(printed) & {"fit", "refit"}
    predicted = read_table(tmp_path / "new_populations.tsv")
    later = read_table(tmp_path / "results/february/tables/populations.tsv")
    pd.testing.assert_frame_equal(later[predicted.columns], predicted)
    assert set(later["name"]) == set(after["name"])
    labelled = flowio.FlowData(str(sorted(tmp_path.glob("new_fcs/1/*.fcs"))[0])).as_array()[:, -1]
    first = predicted[predicted.file == predicted.file.min()]
    assert [np.sum(labelled == int(one)) for one in first.population] == first["count"].tolist()

    assert "Kept as you edited it" in run(tmp_path, "january", "seed=2", target="list_populations")
    assert (tables / "population_names.csv").read_bytes() == hers
    assert (tables / "population_names_2.csv").is_file()
