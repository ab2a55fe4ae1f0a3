"""The least-squares machine, its threshold and the probabilities, against scikit-learn."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from levelgate.svm.holdout import held_out_decisions, score_table
from levelgate.svm.least_squares import _Fit, least_squares
from levelgate.svm.log_odds import LogOdds, in_fewer_columns
from levelgate.svm.probability import Probabilities
from levelgate.svm.splits import SubjectSplits


def held_out(values, is_positive, repeats=6):
    decisions = held_out_decisions(values, SubjectSplits(is_positive), None, repeats, 0)
    return score_table(decisions, is_positive.astype(int)).mean()


def test_left_out_scores_are_those_of_fitting_again_without_each_subject():
    rng, subjects = np.random.default_rng(0), np.arange(20) // 2 * (np.arange(20) > 3)
    X, is_positive = rng.normal(size=(20, 50)), rng.random(20) < 0.4
    subjects[-1] = 99
    fit = _Fit.of(X @ X.T, np.full(20, 0.5), SubjectSplits(is_positive, subjects))
    signs = np.where(is_positive, 1, -1)
    expected = cross_val_predict(KernelRidge(0.5), X, signs, groups=subjects, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(fit.held_out, expected)


def test_fewer_columns_give_the_same_scores():
    X, splits = np.random.default_rng(0).normal(size=(16, 99)) / 10, SubjectSplits([0, 1] * 8)
    whole, few = (held_out_decisions(own, splits, None, 2, 0) for own in (X, in_fewer_columns(X)))
    np.testing.assert_allclose(whole, few, atol=1e-5)


def test_a_small_class_is_still_called_and_equal_subjects_get_one_score():
    rng, is_positive = np.random.default_rng(0), np.arange(200) < 20
    X = rng.normal(size=(200, 400)) + 0.25 * is_positive[:, None]
    scores = held_out(X / 20, is_positive)
    assert scores.sensitivity > 0.65 and scores.specificity > 0.9
    weights, offset = least_squares(np.zeros((200, 3)), SubjectSplits(is_positive))
    assert not weights.any() and offset == 0


def test_mild_patients_are_found_beside_severe_ones():
    rng, severity = np.random.default_rng(0), np.r_[np.geomspace(0.3, 12, 30), np.zeros(170)]
    X = rng.normal(size=(200, 600)) + np.outer(severity, rng.normal(size=600))
    scores = held_out(X / 600**0.5, severity > 0)
    assert scores.sensitivity > 0.9 and scores.specificity > 0.97


def test_patients_who_each_differ_in_their_own_gate_are_found():
    rng = np.random.default_rng(0)
    rates = rng.lognormal(0, 0.3, (90, 300)) * np.where(np.arange(300) < 100, 300, 0.5)
    rates[np.arange(24), 100 + np.arange(24)] += 100
    shares = rng.poisson(rates) / 30_000
    values, is_positive = LogOdds.of(shares, [30_000])(shares), np.arange(90) < 24
    assert held_out(values, is_positive).f1 > 0.9 > 0.6 > held_out(values[:, :-1], is_positive).f1


def test_probabilities_are_a_logistic_regression_that_never_slopes_down():
    rng = np.random.default_rng(0)
    score = rng.normal(size=4000)
    labels, scores = (rng.random(4000) < expit(2 * score - 2)).astype(int), np.c_[-score, score]
    expected = (
        LogisticRegression(alpha=1e-9).fit(score[:, None], labels).predict_proba(score[:, None])
    )
    np.testing.assert_allclose(Probabilities.of(scores[None], labels)(scores), expected, atol=0.01)
    backwards = Probabilities.of(-scores[None], labels)(scores)[:, 1]
    assert backwards == pytest.approx(labels.mean(), abs=0.005)


def test_few_subjects_never_give_certainty():
    labels = np.arange(9) % 3
    scores = 2 * np.eye(3)[labels] - 1
    assert Probabilities.of(scores[None], labels)(scores).max() == pytest.approx(0.8, abs=0.01)
