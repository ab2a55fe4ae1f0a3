"""One folder of files, run under several designs."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from cohorts import READING_OR_FITTING, ROOT, jobs_in, levelgate, tables

from levelgate.io.tsv import read_table
from levelgate.model.storage import load_model

GROUPS = ["control", "=low", "<b>high"]
SETTINGS = {"samples": "sheet.csv", "state_markers": ["pS6"], "methods": ["moments"], "repeats": 10}
SETTINGS |= {"svm": {"costs": [10], "gammas": [0.05]}}


def table(folder, name):
    return read_table(folder / f"results/sheet/tables/{name}.tsv")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With each group, B cells double in number, and so does their pS6. That has two peaks."""
    path, rng, rows = tmp_path_factory.mktemp("designs"), np.random.default_rng(0), []
    for mouse in range(12):
        step = mouse % 3
        is_b = rng.random(900) < 0.1 * 2**step
        peaks = {"CD3": 7 - 3 * is_b, "CD19": 4 + 3 * is_b}
        peaks["pS6"] = 4 + 3 * (rng.random(900) < 0.5) + 0.7 * step * is_b
        events = pd.DataFrame({name: rng.lognormal(peak, 0.3) for name, peak in peaks.items()})
        events.to_csv(path / f"m{mouse}.csv", index=False)
        rows.append((f"m{mouse}.csv", GROUPS[step], 90 - 30 * step + mouse, "yes", ""))
    rows.append(("lost.csv", "control", "", "", "tube broke"))
    sheet = pd.DataFrame(rows, columns=["file", "Treatment", "days", "died", "exclude"])
    sheet.to_csv(path / "sheet.csv", index=False)
    (path / "config.yaml").write_text(yaml.safe_dump(SETTINGS))
    levelgate(path, "run", "--cores", 2, "--config", "outcome=treatment")
    return path


def test_state_markers_are_tested_but_define_nothing(folder):
    assert table(folder, "channels").set_index("channel").use["pS6"] == "state"
    assert sorted(table(folder, "population_types")["name"]) == ["CD19+", "CD3+"]
    states = table(folder, "states")
    assert set(states.marker) == {"pS6"} and len(states) == 2 * 4
    assert set(states.query("p_adjusted < 0.01")["name"]) == {"CD19+"}


def test_every_pair_is_compared(folder):
    folds = table(folder, "differences").query("name == 'CD19+'").set_index("contrast").fold_change
    assert folds["<b>high vs control"] == pytest.approx(4, rel=0.15) and len(folds) == 4
    headline = (folder / "results/sheet/headline.txt").read_text()
    assert headline.startswith("The conditions differ") and "in the sheet: lost.csv" in headline
    assert "<b>" not in (folder / "results/sheet/report.html").read_text()


def test_shares_have_a_row_for_each_sample(folder):
    shares = table(folder, "shares")
    assert shares.Treatment.tolist() == GROUPS * 4
    np.testing.assert_allclose(shares["CD19+"] + shares["CD3+"], 1, atol=1e-6)


def test_the_model_calls_each_group(folder):
    assert table(folder, "subjects").call.tolist() == GROUPS * 4
    (folder / "new.csv").write_text("file\nm0.csv\nm1.csv\nm2.csv\n")
    levelgate(folder, "predict", "results/sheet/model.npz", "new.csv", "-o", "new.tsv")
    scored = read_table(folder / "new.tsv")
    assert scored.call.tolist() == GROUPS and scored["score =low"].idxmax() == 1


def test_the_thesiss_methods_run_only_on_request(folder):
    usual = "--config", "samples=sheet.csv", "name=other", "outcome=treatment"
    assert "score_outliers" not in jobs_in(levelgate(folder, "run", "-n", *usual))
    assert "score_outliers" in jobs_in(levelgate(folder, "run", "-n", *usual, "kmeans={k: 5}"))
    printed = levelgate(folder, "run", "thesis", "-n", *usual)
    assert "scores/kmeans.tsv" in printed and "scores/lstc.tsv" in printed


def test_threads_and_new_interpreters_give_the_tables_that_forks_give(folder, tmp_path):
    """A program of the user's own has no guard against being imported, and must run once."""
    rules = "calibrate", "compute_features", "search_gates"
    arguments = ["join_scores", "results/sheet/tables/finding_shares.tsv", "--cores", "2"]
    arguments += ["--snakefile", ROOT / "workflow/Snakefile", "--scheduler", "greedy"]
    arguments += ["--configfile", folder / "config.yaml", "--set-threads"]
    arguments += [f"{rule}=2" for rule in rules]
    arguments += ["--config", f"samples={folder}/sheet.csv", "outcome=treatment"]
    program = "print('Once'); from snakemake.cli import main; main()"
    (tmp_path / "own.py").write_text(program)
    line = [sys.executable, "own.py", *arguments]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.count("Once") == 1 and done.stderr.count("threads: 2") == 3
    ours, theirs = tables(tmp_path / "results/sheet"), tables(folder / "results/sheet")
    assert len(ours) >= 3 and ours.items() <= theirs.items()


def test_another_design_reads_no_file_again_and_leaves_no_old_answer(folder):
    """Last but one, because it changes the results."""
    printed = levelgate(folder, "run", "-p", "--config", "outcome={time: days, event: died}")
    assert jobs_in(printed) >= {"compare_conditions"} and not jobs_in(printed) & READING_OR_FITTING
    assert "No classifier: it needs groups" in printed
    assert table(folder, "differences").query("name == 'CD19+'").hazard_low.item() > 1
    assert load_model(folder / "results/sheet/model.npz").classifier is None
    assert not (folder / "results/sheet/tables/scores.tsv").exists()


@pytest.mark.slow
def test_a_single_file_gets_its_populations_and_a_report(folder):
    (folder / "sheet.csv").write_text("file\nm2.csv\n")
    printed = levelgate(folder, "run", "--config", "export={fcs: true}")
    assert "Found 2 populations. No tests and no classifier: no sample has a condition" in printed
    assert table(folder, "shares")["CD19+"].item() == pytest.approx(0.4, abs=0.05)
    assert (folder / "results/sheet/export/1/m2.fcs").exists()
    assert not (folder / "results/sheet/tables/differences.tsv").exists()
    assert "Which populations differ" not in (folder / "results/sheet/report.html").read_text()
