"""Nothing may be found in nothing: event counts, batches, lopsided classes and copied files."""

import numpy as np
import pandas as pd
import pytest
from cohorts import classes_of, evaluation_of
from hypothesis import given
from hypothesis import strategies as st
from panels import stains

import levelgate as lg
from benchmarks.real_tubes import in_memory
from levelgate.cohort.classes import Classes, Visit
from levelgate.cohort.matching import MatchedStore, as_in_training, matched_counts
from levelgate.cohort.samples import VisitFiles
from levelgate.cohort.shuffling import Shuffles
from levelgate.errors import Problems
from levelgate.evaluation import verdict
from levelgate.evaluation.nuisances import Measured, nuisances
from levelgate.io.sample import Acquisition
from levelgate.preprocess.copies import Sketch, refuse_copies
from levelgate.repeats import original_rows


def blobs(n, seed=0):
    return np.arcsinh(np.column_stack([*stains(n=n, seed=seed).values()]) / 150).astype(np.float32)


@given(st.lists(st.tuples(st.integers(1, 10**6), st.integers(1, 10**6)), min_size=1, max_size=20))
def test_classes_of_one_size_get_the_same_counts(pairs):
    counts, is_positive = np.ravel(pairs), np.tile([True, False], len(pairs))
    matched = matched_counts(counts, is_positive)
    lower = np.minimum(np.sort(counts[is_positive]), np.sort(counts[~is_positive]))
    assert sorted(matched[is_positive]) == sorted(matched[~is_positive]) == lower.tolist()
    assert (matched <= counts).all()


def matched(counts, conditions, batches):
    events = {str(n): blobs(count, n) for n, count in enumerate(counts)}
    visits = [
        Visit(file, "", condition.strip(), batch)
        for file, condition, batch in zip(events, conditions, batches, strict=True)
    ]
    tube = in_memory([VisitFiles(visit.key, [visit.subject]) for visit in visits], events)
    return events, MatchedStore(tube, Classes(visits, ["-", "+"], {"-": 0, "+": 1}), 10, 0)


def test_counts_are_matched_within_each_batch():
    """Over both batches the conditions have the same counts, but in each they differ."""
    events, store = matched([900, 90, 90, 900], "+-+-", "aabb")
    assert [len(store.events(file)) for file in events] == [90] * 4


def test_a_subject_to_be_scored_gets_as_many_events_as_those_trained_on():
    events, store = matched([100, 200, 300, 900, 900, 900, 5000, 50], "+++---  ", "a" * 8)
    assert store.usual_count == 200
    assert [len(store.events(file)) for file in "67"] == [200, 50]
    np.testing.assert_array_equal(as_in_training([events["6"]], 200, 0)[0], store.events("6"))
    assert [len(part) for part in as_in_training([events["2"], events["3"]], 200, 0)] == [50, 150]


@pytest.mark.parametrize(
    ("labels", "subjects", "batches", "count"),
    [
        ("110000", "abcdef", "111111", 15),
        ("111000", "aabccd", "111111", 6),
        ("100110", "abcdef", "111222", 9),
        ("111000", "abcdef", "111222", 1),
        ("101010", "aabbcc", "111122", 8),
        ("101010", "aabbcc", "121212", 1),
        ("101001", "aabbcc", "121212", 3),
        ("0122", "abcd", "1111", 12),
        ("012012", "aaabbb", "111111", 36),
    ],
)
def test_shuffles_keep_subjects_whole_and_batches_as_they_are(labels, subjects, batches, count):
    labels = np.array(list(labels), int)
    shuffles = Shuffles(labels, subjects, batches)
    every = {tuple(row) for row in shuffles.drawn(900, np.random.default_rng(0))}
    assert shuffles.count == len(every) == count and tuple(labels) in every


def test_groups_of_one_size_can_change_names():
    assert Shuffles(np.arange(6) % 3, "abcdef", "111111").least_p == pytest.approx(6 / 90)
    assert Shuffles(np.arange(5) % 3, "abcde", "11111").least_p == pytest.approx(2 / 30)


def test_three_classes_get_the_same_counts():
    counts = np.array([100, 900, 500, 600, 1000, 50])
    assert matched_counts(counts, np.arange(6) // 2).tolist() == [50, 600, 50, 600, 600, 50]


def headline(values, is_positive, batches=None, acquisitions=None, **covariates):
    design = classes_of(is_positive, batches, **covariates)
    evaluation = evaluation_of(values, design)
    scores = evaluation.scores(evaluation.decisions(12)).assign(method="kmeans", tube="all")
    files = [
        Measured(f"s{n}.fcs", key, "1", 1000, "file", own, ["pe"])
        for n, (key, own) in enumerate(
            zip(design.keys, acquisitions or [Acquisition()] * 99, strict=False)
        )
    ]
    auc = scores.auc.mean()
    rows = [{"predictor": "kmeans", "auc": auc, **vars(evaluation.chance(auc, 12))}]
    rows += [evaluation.nuisance_alone(one, 12) for one in nuisances(design, files)]
    others = pd.DataFrame(columns=["method", "tube", "split", "auc"])
    said = verdict.verdict(verdict.summary(scores, ""), others, pd.DataFrame(rows), design)
    return "\n".join([said.finding, said.scores, *said.warnings])


def test_the_headline_says_whether_there_is_anything():
    noise, lopsided = np.random.default_rng(0).normal(size=(50, 3)), np.arange(50) < 45
    said = headline(noise, lopsided)
    assert said.startswith("the score is no better than chance")
    assert "mean F1 0.9" in said and "shuffled: F1 0.9" in said
    assert headline(noise + 4 * lopsided[:, None], lopsided).startswith(
        "the conditions can be told"
    )
    assert "same score" in headline(np.ones((50, 1)), lopsided) and "same score" not in said
    tiny = np.arange(6) < 3
    assert "the least possible is 0.1)" in headline(noise[:6] + 9 * tiny[:, None], tiny)


def test_a_score_that_the_batches_explain_is_no_finding():
    batch = np.arange(40) // 20
    is_positive = np.where(batch, np.arange(40) % 5 > 0, np.arange(40) % 5 == 0)
    values = np.random.default_rng(0).normal(size=(40, 3)) + 4 * batch[:, None]
    assert headline(values, is_positive).startswith("the conditions can be told")
    said = headline(values, is_positive, batch)
    assert (
        said.startswith("the score is no better") and "Batch and condition are confounded" in said
    )


def test_a_score_that_a_numeric_covariate_explains_is_no_finding():
    rng = np.random.default_rng(0)
    age = rng.normal(size=48)
    is_positive, values = (
        age + 0.6 * rng.normal(size=48) > 0,
        rng.normal(size=(48, 3)) + 4 * age[:, None],
    )
    assert headline(values, is_positive).startswith("the conditions can be told")
    said = headline(values, is_positive, age=age)
    assert said.startswith("the score is no better") and "covariate age alone predicts" in said


@pytest.mark.parametrize(
    ("name", "acquisition"),
    [
        ("run date", lambda n: Acquisition(date=f"{n + 1:02}-MAR-2031")),
        ("instrument", lambda n: Acquisition(instrument=f"Serial 203{n // 8}")),
        ("voltages", lambda n: Acquisition(voltages={"pe": ("$P4V", 2031 + n // 8)})),
        ("range", lambda n: Acquisition(ranges={"pe": ("$P4R", 2 ** (18 + n // 8 * 4))})),
    ],
)
def test_each_nuisance_is_named_without_its_values(name, acquisition):
    values, is_positive = np.random.default_rng(0).normal(size=(16, 3)), np.arange(16) < 8
    said = headline(values, is_positive, None, [acquisition(n) for n in range(16)])
    assert f"{name} alone can predict" in said and "203" not in said
    assert ("$P4" in said and "s8.fcs" in said) == (name in ("voltages", "range"))
    mixed = headline(values, is_positive, None, [acquisition(n * 7 % 16) for n in range(16)])
    assert "alone" not in mixed and ("differ in range" in mixed) == (name == "range")


def test_values_that_came_on_two_scales_are_a_nuisance():
    design = classes_of(np.arange(8) < 4)

    def found(heights):
        files = [
            Measured("", key, "1", 1000, "file", Acquisition(), [], height)
            for key, height in zip(design.keys, heights, strict=True)
        ]
        return [one.name for one in nuisances(design, files)]

    assert found([8] * 4 + [4.6] * 4) == ["earlier transform"]
    assert found([5] * 4 + [4.6] * 4) == found([np.nan] * 8) == []


def test_copied_events_are_refused_with_both_names():
    rng, events = np.random.default_rng(0), blobs(8000)
    coarse = [rng.integers(0, 30, (5000, 2)) for _ in range(2)]
    files = {"a": events, "other": blobs(8000, 1), "coarse": coarse[0], "also coarse": coarse[1]}
    for original, copy in ("a", rng.permutation(events)), ("a", events[::4]), ("coarse", coarse[0]):
        sketches = {name: Sketch.of(own) for name, own in (files | {"copy": copy}).items()}
        refuse_copies(sketches, problems := Problems())
        assert [found.split(" hold")[0] for found in problems.found] == [f"{original} and copy"]


def test_events_drawn_with_replacement_make_no_populations():
    rng = np.random.default_rng(0)
    resampled = blobs(2400)[rng.integers(2400, size=12_000)]
    assert lg.LevelSetClustering().fit(resampled).n_clusters_ == 4
    for natural in (blobs(5000) * 3).round(), np.vstack([blobs(4000), np.ones((1000, 4))]):
        assert len(original_rows(natural)) == 5000
