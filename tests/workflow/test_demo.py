"""The simulated cohort through the root Snakefile, at a tiny size, to every target."""

import subprocess
import sys

import flowkit
import pytest
import yaml
from cohorts import ROOT

from levelgate.io.tsv import read_table

TINY = {
    "simulation": {"subjects": 32, "events": 500, "tubes": [6]},
    "methods": ["kmeans", "lstc"],
    "repeats": 3,
    "lstc": {"minobs": 40},
    "thesis": {
        "splitter_events": 600,
        "mise_sizes": [200, 800],
        "mise_replications": 4,
        "cluster_counts": [5, 10],
        "sweep_repeats": 2,
    },
    "studies": {"tubes": [6], "mise_events": 400, "mise_replications": 2},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo")
    (path / "tiny.yaml").write_text(yaml.safe_dump(TINY))
    command = [
        "-m",
        "snakemake",
        "default",
        "studies",
        "slides",
        "-c2",
        "-s",
        ROOT / "Snakefile",
        "--configfile",
        "tiny.yaml",
    ]
    done = subprocess.run([sys.executable, *command], cwd=path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-6000:]
    return path / "results/demo"


def table(results, name):
    return read_table(results / f"tables/{name}.tsv")


def test_every_figure_is_made_and_the_report_says_simulated(results):
    names = {path.stem for path in results.glob("figures/*.pdf")}
    assert names == {path.stem for path in results.glob("figures/*.png")} and len(names) == 25
    assert names > {
        "fig1_splitters",
        "fig2_mise",
        "fig3_lof_retention",
        "fig4_lof_kmeans",
        "fig5_f1",
    }
    assert (results / "figures/slides_scale_space.gif").read_bytes().startswith(b"GIF")
    assert "Simulated cohort: 32 subjects" in (results / "report.html").read_text()


def test_the_patients_gate_is_in_the_headline_and_flowkit_finds_its_events(results):
    best = table(results, "findings").iloc[0]
    assert best.p_adjusted <= 0.05 and best["name"] in (results / "headline.txt").read_text()
    shares = table(results, "finding_shares").query("finding == 1").set_index("file")
    index = read_table(results / "finding_gates/index.tsv").set_index("file")
    file = shares["count"].idxmax()
    strategy = flowkit.parse_gating_xml(str(results / "finding_gates" / index.document[file]))
    gated = strategy.gate_sample(flowkit.Sample(next(results.glob(f"simulated/*/{file}"))))
    assert gated.get_gate_count("finding1") == shares["count"][file] > 0


def test_the_thesis_tables_behave_as_they_must(results):
    gaps = table(results, "fig1_splitters").groupby("itermax").difference.mean()
    assert gaps.is_monotonic_increasing and gaps[5] < gaps[100]
    mise = table(results, "fig2_mise").pivot(index="n", columns="search", values="mise")
    assert (mise.loc[800] < mise.loc[200]).all()
    kept = table(results, "fig3_lof_retention").query("k == 100").share.tolist()
    assert kept[0] < 0.05 and 0.1 < kept[1] < 0.4 < kept[2] < 0.7
    sweep = table(results, "fig4_lof_kmeans").groupby("cutoff").subjects_without_events.max()
    assert sweep[0.95] > 0 == sweep[1.05]


def test_simulated_results_are_not_set_beside_published_ones(results):
    published = table(results, "published")
    on_mixture = published.figure.isin(["1", "2"])
    assert (published.ours[on_mixture] != "").all() and (published.ours[~on_mixture] == "").all()
    assert set(published.comparison[~on_mixture]) == {
        "no comparison is possible: the cohort is simulated"
    }


def test_studies_compare_in_pairs(results):
    for name in "events", "smoothing", "rules", "estimators", "nelder_mead":
        study = table(results, f"study_{name}")
        assert ((study.low <= study.difference) & (study.difference <= study.high)).all()
        assert (study.difference[study.variant == study.reference] == 0).all()
    assert (
        table(results, "study_estimators")
        .query("data == 'mixture'")
        .set_index("variant")["mean"]
        .idxmin()
        == "Gaussian mixture"
    )


def test_the_slides_examples_have_their_modes(results):
    assert [
        table(results, f"slides_{name}").region.max() for name in ("mixture", "t8_2d", "t8_3d")
    ] == [2, 1, 1]
