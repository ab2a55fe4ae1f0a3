import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from levelgate.svm._smo import Solver
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

import levelgate as lg
from levelgate.svm.holdout import held_out_decisions, score_table
from levelgate.svm.splits import SubjectSplits
from levelgate.svm.training import Tuning, grid_errors, plateau_middle, train


def two_classes(n, seed, gap=1.0, d=4):
    rng = np.random.default_rng(seed)
    is_positive = np.arange(n) % 3 == 0
    return rng.normal(size=(n, d)) + gap * is_positive[:, None], is_positive


@given(st.integers(4, 60), st.integers(-3, 8), st.integers(-6, 2), st.integers(0, 999))
def test_solver_equals_libsvm(n, log_cost, log_gamma, seed):
    X, is_positive = two_classes(n, seed)
    K = metrics.pairwise.rbf_kernel(X, gamma=2.0**log_gamma)
    weights, offset = Solver(K, is_positive * 2.0 - 1).fit(2.0**log_cost)
    theirs = SVC(C=2.0**log_cost, kernel="precomputed", tol=1e-7).fit(K, is_positive)
    np.testing.assert_allclose(K @ weights + offset, theirs.decision_function(K), atol=0.02)
    assert weights.sum() == pytest.approx(0, abs=1e-8)


def test_grid_errors_equal_grid_search():
    X, is_positive = two_classes(60, 0)
    folds, tuning = SubjectSplits(is_positive).folds(5, np.random.default_rng(0)), Tuning()
    costs, gammas, _ = tuning.grid()
    search = GridSearchCV(
        SVC(), {"C": costs, "gamma": gammas}, cv=PredefinedSplit(folds), refit=False
    )
    theirs = (
        np.round(60 * (1 - search.fit(X, is_positive).cv_results_["mean_test_score"]))
        .reshape(14, 14)
        .T
    )
    problem = metrics.euclidean_distances(X, squared=True), is_positive * 2.0 - 1, folds, tuning
    ours, quick = grid_errors(*problem, in_full=True)[0], grid_errors(*problem)[0]
    np.testing.assert_array_equal(quick == quick.min(), ours == ours.min())
    assert quick.min() == ours.min() and (quick != ours).any()
    assert np.abs(ours - theirs).max() <= 1
    assert (ours != theirs).sum() <= 3


@pytest.mark.parametrize("kernel", ["rbf", "linear", "polynomial", "sigmoid"])
def test_each_kernel_gives_scikit_learns_machine(kernel):
    X, is_positive = two_classes(60, 1, gap=1.5)
    ours = train(X, SubjectSplits(is_positive), Tuning(kernel), np.random.default_rng(0))
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    name, coef0 = ("poly", 1) if kernel == "polynomial" else (kernel, 0)
    theirs = SVC(C=ours.cost, kernel=name, gamma=ours.gamma, degree=ours.degree, coef0=coef0).fit(
        Z, is_positive
    )
    np.testing.assert_allclose(ours.decide(X), theirs.decision_function(Z), atol=0.02)


def test_the_middle_of_the_best_plateau_is_chosen():
    errors = np.full((1, 7, 7), 5)
    errors[0, 2:5, 3:6] = errors[0, 0, 0] = 1
    assert plateau_middle(errors).tolist() == [0, 3, 4]


@given(st.integers(3, 30), st.integers(3, 30), st.integers(1, 3), st.integers(0, 99))
def test_splits_are_stratified_and_keep_subjects_whole(positive, negative, visits, seed):
    subjects = np.repeat(np.arange(positive + negative), visits)
    design = SubjectSplits(subjects < positive, subjects)
    training, rng = next(design.halves(1, seed))
    assert not set(subjects[training]) & set(subjects[~training])
    assert design.of(training).class_sizes == [(negative + 1) // 2, (positive + 1) // 2]
    folds = design.of(training).folds(20, rng)
    assert folds.max() + 1 == min(20, (positive + 1) // 2, (negative + 1) // 2)
    assert set(folds[design.is_positive[training]]) == set(folds)
    assert pd.Series(folds).groupby(subjects[training]).nunique().max() == 1


def test_metrics_equal_scikit_learns():
    rng = np.random.default_rng(0)
    truth, decisions = rng.random(50) < 0.4, rng.normal(size=(1, 50)).round(1)
    decisions[0, :10] = np.nan
    row, truth, scores = (
        score_table(decisions[..., None] * [-1, 1], truth).iloc[0],
        truth[10:],
        decisions[0, 10:],
    )
    assert [row.tn, row.fp, row.fn, row.tp] == metrics.confusion_matrix(
        truth, scores > 0
    ).ravel().tolist()
    assert row.auc == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert row.specificity == pytest.approx(metrics.recall_score(~truth, scores <= 0))
    for ours, name in (
        (row.f1, "f1"),
        (row.accuracy, "accuracy"),
        (row.precision, "precision"),
        (row.sensitivity, "recall"),
    ):
        assert ours == pytest.approx(getattr(metrics, f"{name}_score")(truth, scores > 0))


@pytest.mark.parametrize("scaling", ["standard", "median"])
def test_nothing_of_a_test_subject_reaches_training(scaling):
    X, is_positive = two_classes(40, 2)
    X, design, tuning = np.abs(X), SubjectSplits(is_positive), Tuning(scaling=scaling)
    before = held_out_decisions(X, design, tuning, 1, 0)[0, :, 1]
    X[changed := np.flatnonzero(~np.isnan(before))[0]] *= 100
    after = held_out_decisions(X, design, tuning, 1, 0)[0, :, 1]
    np.testing.assert_array_equal(np.delete(after, changed), np.delete(before, changed))


def test_threads_change_nothing_and_constant_features_are_harmless():
    X, is_positive = two_classes(30, 3)
    pd.testing.assert_frame_equal(
        lg.repeated_holdout(X, is_positive, 4), lg.repeated_holdout(X, is_positive, 4, n_jobs=2)
    )
    assert (lg.repeated_holdout(np.ones((30, 2)), is_positive, 2).auc == 0.5).all()


def test_bad_labels_are_refused():
    with pytest.raises(lg.InputError, match="2 positive and 8 negative"):
        lg.repeated_holdout(np.eye(10), np.arange(10) < 2)
    with pytest.raises(lg.InputError, match="True and False"):
        lg.repeated_holdout(np.eye(8), ["aml", "normal"] * 4)


def test_real_channel_means_diagnose_aml_and_shuffled_labels_do_not(shared):
    table = pd.read_csv(shared / "data/aml/channel_means.csv")
    features, is_aml = table.iloc[:, 2:], table.condition == "aml"
    assert 0.92 <= lg.repeated_holdout(features, is_aml, 30).f1.median() <= 0.98
    shuffled = np.random.default_rng(0).permutation(is_aml)
    assert lg.repeated_holdout(features, shuffled, 8).auc.mean() == pytest.approx(0.5, abs=0.1)


def test_several_classes_are_told_apart_and_scored_as_scikit_learn_does():
    """The second class lies between the others, where no vote against the rest would find it."""
    rng, labels = np.random.default_rng(0), np.arange(90) % 3
    X = rng.normal(size=(90, 2)) + 3 * labels[:, None] * [1, 0]
    decisions = held_out_decisions(X, SubjectSplits(labels, n_classes=3), Tuning(), 1, 0)
    row, held = score_table(decisions, labels).iloc[0], ~np.isnan(decisions[0, :, 0])
    truth, calls = labels[held], decisions[0, held].argmax(axis=1)
    assert metrics.recall_score(truth, calls, average=None).min() > 0.6
    assert row.f1 == pytest.approx(metrics.f1_score(truth, calls, average="macro"))
    assert row.accuracy == pytest.approx(metrics.accuracy_score(truth, calls)) and row.auc > 0.9
