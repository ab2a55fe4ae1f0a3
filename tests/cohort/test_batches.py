"""Aligning batches: the arrays, the sheet's controls, and what a batch explains."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway

import levelgate as lg
from levelgate.batches.alignment import Alignment
from levelgate.batches.guides import Measured
from levelgate.cohort.batches import further_guiding_rows
from levelgate.inference.confounding import refuse_alignment
from levelgate.io.archive import build, to_json
from levelgate.populations.by_batch import explained, populations_by_batch
from levelgate.preprocess.normalisation import Reference

CENTRES = np.array([[1, 1, 1], [5, 1, 2], [1, 5, 4.0]])


def cells(batch, shares=(0.5, 0.3, 0.2), seed=0, n=3000):
    """Each batch has its gain, and moves the first marker of two populations in opposite ways."""
    rng = np.random.default_rng([seed, batch])
    kind = rng.choice(3, n, p=shares)
    events = rng.normal(CENTRES[kind], 0.3) * (1 + 0.15 * batch)
    events[:, 0] += 0.4 * batch * np.array([1, 0, -1])[kind]
    return events.astype(np.float32), kind


def aligned_by(samples):
    return Alignment.of(samples, 3, np.random.default_rng(0))


def centres(alignment, batch, **how):
    events, kind = cells(batch, seed=99, **how)
    return pd.DataFrame(alignment(events, str(batch))).groupby(kind).mean().to_numpy()


def test_controls_align_each_population_also_in_a_chain_and_in_a_later_batch():
    runs = [(0, "A"), (1, "A"), (1, "B"), (2, "B"), (3, "B")]
    shares = {"A": (0.5, 0.3, 0.2), "B": (0.2, 0.2, 0.6)}
    samples = [Measured(str(at), one, cells(at, shares[one])[0]) for at, one in runs]
    alignment = build(Alignment, json.loads(to_json(aligned_by(samples[:-1]))))
    before = centres(alignment, 0)
    alignment.add(samples[-1:])
    np.testing.assert_array_equal(centres(alignment, 0), before)
    for batch in 1, 2, 3:
        np.testing.assert_allclose(centres(alignment, batch), before, atol=0.15)


def test_without_controls_each_batch_keeps_its_shares_and_a_patient_its_own_cells():
    shares = [(0.6, 0.3, 0.1), (0.3, 0.3, 0.4)]
    samples = [
        Measured(str(at), "", cells(at, shares[at], seed)[0]) for at in (0, 1) for seed in range(5)
    ]
    samples[0].events[:300, 2] = np.random.default_rng(0).normal(9, 0.3, 300)
    alignment = aligned_by(samples)
    first, second = (centres(alignment, at, shares=shares[at]) for at in (0, 1))
    np.testing.assert_allclose(first, second, atol=0.2)
    assert first[2, 1] - first[0, 1] == pytest.approx(4, rel=0.05)
    own = alignment(samples[0].events, "0")[:300, 2]
    assert own.mean() == pytest.approx(9, abs=0.1) and own.std() == pytest.approx(0.3, rel=0.2)


@pytest.mark.parametrize("material", ["A", ""])
@pytest.mark.parametrize("seed", range(2))
def test_no_population_is_torn_when_the_guides_differ_in_their_shares(material, seed):
    shares = [(0.5, 0.3, 0.2), [(0.45, 0.4, 0.15), (0.3, 0.1, 0.6)][seed]]
    guides = [Measured(str(at), material, cells(at, shares[at], seed, 1500)[0]) for at in (0, 1)]
    alignment = aligned_by(guides)
    events = [alignment(cells(at, seed=9, n=15_000)[0], str(at)) for at in (0, 1)]
    assert len(set(lg.LevelSetClustering(random_state=0).fit_predict(np.concatenate(events)))) == 3


def test_piles_stay_where_they_are_and_nothing_passes_them():
    samples = [Measured(str(at), "A", cells(at)[0].clip(1, 6)) for at in (0, 1)]
    alignment = aligned_by(samples)
    reference = Reference.of([one.events[:, 1].astype(float) for one in samples])
    for one in samples:
        values = one.events[:, 1].astype(float)
        by_batch = alignment(one.events, one.batch)[:, 1]
        for moved in by_batch, reference.registered(values), reference.scaled(values):
            assert (moved != values).any() and (moved[values == 1] == 1).all()
            assert moved.min() == 1 and moved.max() <= 6


def test_constant_channels_and_few_events_give_finite_values():
    samples = [
        Measured(str(at % 2), "", cells(at % 2, seed=at, n=9 * at + 1)[0]) for at in range(8)
    ]
    for one in samples:
        one.events[:, 1] = 7
    moved = aligned_by(samples)(samples[-1].events, "1")
    assert np.isfinite(moved).all() and (moved[:, 1] == 7).all()


def test_what_a_batch_explains_is_an_analysis_of_variance():
    rng, batch = np.random.default_rng(0), np.arange(30) % 3
    values = pd.DataFrame({"x": rng.normal(batch)}).set_axis(batch)
    found, (ratio, p_value) = explained(values), f_oneway(*(values.x[at] for at in range(3)))
    assert found.p_value.x == pytest.approx(p_value)
    assert found.explained.x == pytest.approx(1 - 29 / (2 * ratio + 27))


def test_a_batch_s_population_is_marked_and_one_subject_s_is_not():
    batch = np.arange(12) % 2
    shares = {1: 0.3 * batch + 0.001, 2: 0.4 * (np.arange(12) == 3), 3: 0.2 + 0.1 * batch}
    counted = pd.DataFrame(shares).rename_axis("file").reset_index()
    counted = counted.melt("file", var_name="population", value_name="share")
    counted = counted.assign(subject=counted.file, of_events=1000)
    table = populations_by_batch(counted, dict(enumerate(map(str, batch))))
    assert table.made_by_batch.tolist() == [True, False, False] and table.largest_batch[0] == "1"


SHEET = {"Subject": "C|C|1|2|3|4", "Batch": "x|y|x|x|y|y", "Condition": "a|a|a|b|a|b"}


@pytest.mark.parametrize("marks", ["yes|yes||||", "TRUE|1|FALSE|0|no|NA", "pool|Pool||||"])
@pytest.mark.parametrize("change", [{}, {"Subject": "Cx|Cy|1|2|3|4", "Condition": "||a|b|a|b"}])
def test_controls_are_aligned_by_default_kept_apart_and_never_tested(study, marks, change):
    found = study(**SHEET | change, Control=marks)
    assert found.settings.normalisation == "batches" and len(found.samples.members("1")) == 6
    assert len(found.guiding["1"]) == 2 and len(set(found.guiding["1"].values())) == 1
    assert sorted(found.design.outcome.values) == [f"{at}.fcs" for at in range(2, 6)]
    assert [one.condition for one in found.classes.visits].count("") == 2 and not found.design.notes
    by_age = study(**SHEET, Control=marks, Age="1|1|2|3|4|5", outcome="Age", normalisation="none")
    assert len(by_age.design.outcome.values) == 4 and not by_age.guiding


def test_a_control_column_that_means_something_else_aligns_nothing(study):
    assert study(**SHEET).settings.normalisation == "none"
    as_outcome = study(**SHEET, Control="yes|yes|no|no|yes|no", outcome="Control")
    assert not as_outcome.guiding and len(as_outcome.design.outcome.values) == 6
    assert "marks nothing" in study(Control="yes|no", Condition="a|b").design.notes[0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"Control": "yes|yes||||", "Batch": "x|y|x|x|y|z"}, "batch 'z' has none"),
        ({"Control": "A|A|B|B||", "Batch": "x|y|u|v|x|y"}, "shares no control"),
        ({"Control": "yes|||||"}, "not on line 3"),
        ({"Control": "||x||x|"}, "each in one batch only"),
        ({"Control": "||x|x||", "Batch": "x|x|x|x|x|x"}, "each in one batch only"),
        ({"Control": "yes|yes|n0|||"}, "each in one batch only"),
        ({"Control": "FMO|FMO||||"}, "cannot align batches"),
        ({"Control": "case|case|case|control|case|control"}, "rename it"),
        ({"normalisation": "batches", "Batch": "x|x|x|x|y|y"}, "under 3 subjects"),
        ({"normalisation": "batches", "Batch": "x|x|x|x|y|"}, "gives none for 5.fcs"),
    ],
)
def test_an_alignment_without_enough_to_go_by_is_refused(study, given, message):
    with pytest.raises(lg.InputError, match=message):
        study(**SHEET | given)


def test_an_outcome_that_goes_with_the_batch_is_refused_even_if_the_tests_ignore_it(study):
    found = study(Batch="x|x|x|y|y|y", Condition="a|a|b|a|b|b", adjust=[])
    refuse_alignment(found.design, found.samples.batches("1"))
    found = study(Batch="x|x|x|y|y|y", Condition="a|a|a|b|b|b", adjust=[])
    with pytest.raises(lg.InputError, match="explain 100% of b vs a"):
        refuse_alignment(found.design, found.samples.batches("1"))


def test_a_new_batch_needs_a_control_that_the_model_knows(study):
    rows = study(Subject="C|1|2", Batch="z|z|x", Control="yes||", normalisation="none").samples.rows
    assert list(further_guiding_rows(rows, ["x"], ["B", "C"]).values()) == ["C"]
    for materials in ["A", "B"], ["A"]:
        with pytest.raises(lg.InputError, match="Batch 'z' has none of the model's controls"):
            further_guiding_rows(rows, ["x"], materials)
    rows = study(Batch="z|z|z", Condition="a|a|a").samples.rows
    with pytest.raises(lg.InputError, match="Every sample of the new batch 'z' is 'a'"):
        further_guiding_rows(rows, ["x"], [""])


def test_by_default_only_tubes_with_controls_are_aligned_from_the_first_batch_on(study):
    found = study(Subject="C|1|1", Tube="A|A|B", Batch="x|x|x", Control="yes||")
    assert list(found.guiding) == ["A"]
    alignment = aligned_by([Measured("0", "C", cells(0)[0])])
    alignment.add([Measured("1", "C", cells(1)[0])])
    np.testing.assert_allclose(centres(alignment, 1), CENTRES, atol=0.15)
