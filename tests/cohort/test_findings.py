"""The search for gates that differ, on simulated samples with known changes."""

from dataclasses import replace

import flowkit
import numpy as np
import pandas as pd
import panels
import pytest

import levelgate as lg
from benchmarks.null_designs import design_of
from levelgate.findings.describing import Markers
from levelgate.findings.export import export_findings
from levelgate.findings.of_tube import markers_of
from levelgate.findings.outlines import outlines
from levelgate.findings.search import TubeSearch
from levelgate.findings.table import findings_table, listed
from levelgate.findings.units import Samples
from levelgate.findings.wording import of_findings

MARKERS = ["CD19", "pS6", "CD4", "CD8"]


def cohort(changes, n=400, seed=0):
    """A fifth of the events are B cells, whose pS6 rises by each sample's change."""
    rng, samples = np.random.default_rng(seed), []
    for change, size in zip(changes, np.broadcast_to(n, len(changes)), strict=True):
        events = rng.normal(rng.normal(0, 0.05, 4), 1, (size, 4))
        events[: size // 5] += [6, change, 0, 0]
        samples.append(pd.DataFrame(events, columns=MARKERS))
    return samples


def search(samples, markers=None, populations=lambda events: {}, tube="1"):
    events = {str(at): np.asarray(own, np.float32) for at, own in enumerate(samples)}
    known = Samples(list(events), np.array(list(map(len, samples))), events.get, events.get)
    return TubeSearch(tube, known, markers or Markers.as_given(MARKERS), populations, 0)


def test_a_change_is_named_once_with_the_shares_of_its_gate():
    outcome = np.arange(20) % 2
    samples = cohort(2.5 * outcome)
    found = lg.find_differences(samples, np.where(outcome, "treated", "control"))
    best = found.iloc[0]
    assert best.contrast == "treated vs control" and best.test == "permutation"
    assert "pS6" in best.gate and set(best.gate) <= {"pS6", "CD19"}
    assert best.p_adjusted < 0.005 and (found.p_adjusted <= 0.05).sum() == 1
    assert abs(best.effect_size) == 1 and best.held_out_effect_size * best.effect_size > 0.9
    assert best.chosen_again > 0.9
    within = [
        np.all([own[name].between(*ends, "left") for name, ends in best.gate.items()], axis=0)
        for own in samples
    ]
    np.testing.assert_allclose(best.shares, np.mean(within, axis=1))
    assert best.positive_mean_share == pytest.approx(best.shares[1::2].mean())


def test_two_changes_are_two_findings_and_one_is_within_its_population():
    outcome = np.arange(20) % 2
    samples = cohort(1.5 * outcome, 1000)
    for at, events in enumerate(samples):  # B cells vary greatly in number.
        events.loc[events.index[-30:], "CD8"] += 6 * outcome[at]
        samples[at] = events[[0, 150, 60, 170, 120][at // 2 % 5] :]
    own = search(samples, populations=lambda events: {"B cells": events[:, 0] > 3})
    found = findings_table(listed(own.under(design_of(outcome)))).query("p_adjusted <= 0.05")
    assert len(found) == 2
    within, rare = (found[found.markers.str.contains(name)].iloc[0] for name in ("pS6", "CD8"))
    assert within["name"].startswith("among B cells, pS6 above") and within.markers == "pS6; CD19"
    assert within.population_gate.startswith("CD19 above") and rare["name"].startswith("CD8 above")


@pytest.mark.parametrize("kind", ["pairs", "batches", "number", "time", "groups", "covariate"])
def test_each_design_finds_its_change(kind):
    rng, side = np.random.default_rng(1), np.arange(24) % 2
    noise, dose = rng.normal(0, 3, 24), rng.uniform(0, 3, 24)
    changes, outcome, design = {
        "pairs": (side + noise[np.arange(24) // 2], side, {"subjects": np.arange(24) // 2}),
        "batches": (side + 4 * (np.arange(24) > 9), side, {"batches": np.arange(24) > 9}),
        "number": (dose, dose, {}),
        "time": (dose, np.exp(-dose), {"observed": dose > 0.5}),
        "groups": (2 * (np.arange(24) % 3 == 2), np.array(list("abc") * 8), {}),
        "covariate": (dose / 2 + 1.5 * side, side, {"covariates": pd.DataFrame({"age": dose})}),
    }[kind]
    found = lg.find_differences(cohort(changes), outcome, **design).query("p_adjusted <= 0.05")
    best = found.iloc[0]
    assert "pS6" in best.gate and (best.effect_size > 0) == (best.gate["pS6"][1] == np.inf)
    assert ("approximate" in best.test) == (kind == "covariate")
    assert set(found.contrast) == {"c vs a", "c vs b"} or kind != "groups"


def test_nothing_is_found_where_counts_or_a_covariate_go_with_the_outcome():
    """The margin is three standard errors. The effect is inflated, and the held-out one is not."""
    rng, best = np.random.default_rng(0), []
    for seed in range(40):
        age = rng.normal(size=20)
        outcome = age + rng.normal(size=20) > 0
        samples = cohort(np.exp(age) * (seed % 2), np.where(outcome, 15, 150), seed)
        covariates = pd.DataFrame({"age": age}) if seed % 2 else None
        best.append(lg.find_differences(samples, outcome, seed=seed, covariates=covariates).iloc[0])
    best = pd.DataFrame(best)
    assert (best.p_adjusted <= 0.05).sum() <= 6 and best.effect_size.abs().mean() > 0.6
    assert abs((best.held_out_effect_size * np.sign(best.effect_size)).mean()) < 0.15


def test_the_held_out_effect_allows_for_the_choice_of_the_tube():
    design, effects = design_of(np.arange(16) % 2), []
    for study in range(8):
        tubes = [search(cohort([0] * 16, 25, [study, tube])) for tube in range(5)]
        best = listed([tube.under(design)[0] for tube in tubes])[0]
        effects.append(best.held_out_effect_size * np.sign(best.finding.effects["effect_size"]))
    assert np.mean(effects) < 0.2


def test_outcomes_are_read_as_in_a_sheet_and_an_even_trend_ties_with_its_reverse():
    samples = cohort(range(6), 100)
    found = lg.find_differences(samples, ["WT", "KO", "wt ", "KO", "NA", ""])
    assert set(found.contrast) == {"KO vs WT"} and found.subjects[0] == 4
    assert lg.find_differences(samples[:4], 20240101 + np.arange(4)).least_p[0] == 2 / 24


def test_tubes_share_their_permutations_so_a_copy_costs_nothing_and_another_tube_does():
    outcome = np.arange(16) % 2
    tubes = [search(cohort(0.5 * outcome * (seed == 0), seed=seed)) for seed in range(5)]
    first, *others = (tube.under(design_of(outcome))[0] for tube in tubes)
    alone = listed([first])[0].p_value
    assert listed([first, replace(first, tube="2")])[0].p_value == alone
    assert listed([first, *others])[0].p_value > alone
    assert min(np.corrcoef(first.by_chance, one.by_chance)[0, 1] for one in others) < 0.5


@pytest.mark.parametrize(("subjects", "least"), [(None, 0.1), (np.arange(6) // 2, 0.25)])
def test_a_small_study_is_told_its_least_p_and_sees_its_candidates(subjects, least):
    outcome = np.arange(6) % 2
    found = lg.find_differences(cohort(4 * outcome), outcome, subjects)
    assert len(found) == 3 and "pS6" in found.markers[0]
    assert (found.least_p == least).all() and least <= found.p_adjusted[0] < least + 0.05
    said = of_findings(found, design_of(outcome), 1)
    assert np.isnan(said.p_value) and f"least possible p is {least}" in said.finding
    assert found["name"][0] in said.clearest


def test_odd_samples_are_harmless_and_the_seed_fixes_the_result():
    outcome = [0, 1] * 6 + [1, None]
    samples = cohort([3 * (one or 0) for one in outcome], [300] * 11 + [1, 0, 300])
    samples = [own.assign(empty=0.0) for own in samples]
    found = lg.find_differences(samples, outcome)
    assert found.subjects[0] == 12 and np.isnan(found.shares[0][12]) and found.p_adjusted[0] < 0.05
    samples[3] = samples[3].iloc[:, ::-1]
    pd.testing.assert_frame_equal(found, lg.find_differences(samples, outcome))
    assert lg.find_differences([own[["empty"]] for own in samples], outcome).empty


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"outcome": [0, 1]}, "each of the 4 samples"),
        ({"outcome": ["a"] * 4}, "the same outcome"),
        ({"batches": [0, 1, 0, 1]}, "confounded with batch"),
        ({"samples": ["a.fcs"] * 4}, "one DataFrame"),
        ({"subjects": [1, 2, None, 4]}, "lacks an entry"),
        ({"observed": [2, 1, 0, 1]}, "True or False"),
        ({"samples": [pd.DataFrame({name: [1]}) for name in "aaab"]}, r"samples\[3\].*a, b"),
        ({"samples": [pd.DataFrame({"a": [np.nan]})] * 4}, "finite numbers in a"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(lg.InputError, match=message):
        lg.find_differences(**{"samples": cohort([0] * 4, 20), "outcome": [0, 1, 0, 1]} | change)


@pytest.mark.parametrize(
    "settings",
    [{}, {"drop_saturated": True, "normalisation": "scaling"}, {"transform": {"kind": "log"}}],
)
def test_flowkit_counts_the_same_events_in_each_gate(tmp_path, settings):
    """The files have two spillover matrices, and whole numbers that can fall on a limit."""
    sources = {}
    for at in range(10):
        columns = {name: own.round() for name, own in panels.stains(seed=at).items()}
        columns["APC-A=CD19"][: 55 * at] = 0
        columns["PE-A=CD4"][columns["APC-A=CD19"] > 2000] += 30_000 * (at % 2)
        columns["FITC-A=CD3"][:9] = 2**18 - 1
        matrix = f"2,FITC-A,PerCP-A,1,{0.1 if at < 4 else 0.12},0,1"
        sources[str(at)] = panels.save(tmp_path / f"{at}.fcs", columns, SPILL=matrix)
    calibration = panels.calibration_of(*sources.values(), **settings)
    samples = [panels.cleaned(calibration, source).events for source in sources.values()]
    middle = calibration.transforms[3](np.array([2000.0]))
    own = search(samples, markers_of(calibration), lambda events: {"B": events[:, 3] > middle})
    (searched,) = own.under(design_of(np.arange(10) % 2))
    found = listed([searched])
    documents = export_findings(tmp_path, found, ["1"], outlines(calibration, sources)).document
    assert documents.nunique() == (10 if "normalisation" in settings else 2)
    assert any(one.finding.population for one in found) or "normalisation" in settings
    for at in 0, 9:
        strategy = flowkit.parse_gating_xml(str(tmp_path / documents[at]))
        gated = strategy.gate_sample(flowkit.Sample(tmp_path / f"{at}.fcs"))
        for number, one in enumerate(found, 1):
            assert gated.get_gate_count(f"finding{number}") == one.finding.counts[at]
