"""Which populations differ between the conditions, with the subject as the unit.

Each test permutes ranks within batches, after the conditions' event counts have been matched.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import stats

from levelgate.cohort.design import StudyDesign
from levelgate.cohort.matching import matched_within
from levelgate.cohort.shuffling import Shuffles

CONFOUNDED = "none: batch and condition coincide"
_FEWEST_PAIRS = 3
_PERMUTATIONS = 100_000  # A design with no more labellings than this gets its exact p-values.
_AT_ONCE = 5_000
_POPULATION = ["population", "name", "mostly_one_subject"]


def with_conditions(populations: pd.DataFrame, design: StudyDesign) -> pd.DataFrame:
    """The populations as users get them."""
    table = populations.merge(pd.DataFrame(design.visits), "left", ["subject", "visit"])
    table.insert(4, "condition", table.pop("condition"))
    return table.drop(columns=["batch", "distinct_events"])


def differences(tubes: Iterable[pd.DataFrame], design: StudyDesign, seed: int = 0) -> pd.DataFrame:
    """One test for each population of each tube, adjusted by Benjamini and Hochberg's rule.

    Each tube's table has a row for each file and population.
    """
    labelled = design.labelled()
    visits = pd.DataFrame(labelled.visits).assign(is_positive=labelled.is_positive)
    parts = []
    for populations in tubes:
        own = populations[populations.of_events > 0].merge(visits, on=["subject", "visit"])
        if len(own):
            tested = _test_tube(own, np.random.default_rng(seed))
            parts.append(tested.reset_index().assign(tube=own.tube[0]))
    tests = pd.concat(parts)
    tests.insert(0, "tube", tests.pop("tube"))
    tests["p_adjusted"] = stats.false_discovery_control(tests.p_value)
    return tests.iloc[np.lexsort([-tests.effect_size.abs(), tests.p_value])]


def _test_tube(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    visit = ["subject", "is_positive", "visit", "batch"]
    by_visit = table.groupby([*visit, *_POPULATION], sort=False)
    sums = by_visit[["count", "of_events", "distinct_events"]].sum()
    counts = sums["count"].unstack(_POPULATION, fill_value=0)
    counts = counts[sums.index.droplevel(visit).unique()]
    totals = sums[["of_events", "distinct_events"]].groupby(visit).first().loc[counts.index]
    visits = counts.index.to_frame(index=False)

    are_paired, is_tested = _choose_subjects(visits)
    visits, counts, totals = visits[is_tested], counts[is_tested], totals[is_tested]

    # From here on there is one row for each subject and side.
    sides = [visits.subject.to_numpy(), visits.is_positive.to_numpy()]
    shares = counts.div(totals.of_events, axis=0).groupby(sides).mean()
    batches = visits.batch.groupby(sides).agg(lambda own: " + ".join(sorted(set(own)))).to_numpy()
    subjects = shares.index.get_level_values(0)
    is_positive = shares.index.get_level_values(1).to_numpy(bool)
    counts, totals = counts.groupby(sides).sum(), totals.groupby(sides).sum()
    strata = subjects.to_numpy() if are_paired else batches
    matched_shares = _matched_shares(counts.to_numpy(), totals, is_positive, strata, rng)

    shuffles = Shuffles(is_positive, list(subjects), list(batches))
    if are_paired:
        test, (scores, effects) = "Wilcoxon signed-rank", _signed_ranks(matched_shares)
    else:
        within = batches if shuffles.count > 1 else np.full(len(batches), "")
        test, (scores, effects) = "Mann-Whitney", _ranks(matched_shares, is_positive, within)
    if len(set(batches)) > 1:
        test = f"{test}, within batches" if shuffles.count > 1 else CONFOUNDED
    tests = pd.DataFrame({"test": test}, index=shares.columns)
    tests["positive_subjects"], tests["negative_subjects"] = is_positive.sum(), (~is_positive).sum()
    tests["positive_mean_share"] = shares[is_positive].mean()
    tests["negative_mean_share"] = shares[~is_positive].mean()
    tests["effect_size"] = effects  # Rank-biserial: 1 if every positive subject has more.
    tests["p_value"] = _p_values(scores, is_positive, shuffles, rng)
    return tests


def _choose_subjects(visits: pd.DataFrame) -> tuple[bool, np.ndarray]:
    """Whether to test in pairs, and which visits take part.

    Subjects seen in both conditions are tested in pairs, if they are at least as many as the
    smaller group of the others. Otherwise the others are compared, and these are left out.
    """
    has_both = (visits.groupby("subject").is_positive.transform("nunique") == 2).to_numpy()
    pairs = visits.subject[has_both].nunique()
    others = [visits.subject[~has_both & (visits.is_positive == s)].nunique() for s in (1, 0)]
    are_paired = pairs >= max(min(others), _FEWEST_PAIRS) or (pairs > 0 and not min(others))
    return are_paired, has_both if are_paired else ~has_both


def _matched_shares(
    counts: np.ndarray,
    totals: pd.DataFrame,
    is_positive: np.ndarray,
    strata: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Shares among as many events as the other condition has: a small sample has more zeros."""
    distinct = totals.distinct_events.to_numpy()
    fewer = matched_within(distinct, is_positive, strata)
    matched = np.where(fewer < distinct, fewer, totals.of_events)
    rest = np.maximum(totals.of_events.to_numpy() - counts.sum(axis=1), 0)
    drawn = [
        rng.multivariate_hypergeometric(row, n) if n < row.sum() else row
        for row, n in zip(np.column_stack([counts, rest]), matched, strict=True)
    ]
    return np.array(drawn)[:, :-1] / matched[:, None]


def _ranks(
    shares: np.ndarray, is_positive: np.ndarray, batches: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Van Elteren's scores, and the effect size over the pairs of subjects within a batch."""
    scores, lead, pairs = np.zeros(shares.shape), np.zeros(shares.shape[1]), 0
    for batch in np.unique(batches):
        rows = batches == batch
        centred = stats.rankdata(shares[rows], axis=0) - (rows.sum() + 1) / 2
        scores[rows] = centred / (rows.sum() + 1)
        lead += 2 * centred[is_positive[rows]].sum(axis=0)
        pairs += is_positive[rows].sum() * (~is_positive[rows]).sum()
    return scores, lead / max(pairs, 1)


def _signed_ranks(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows come in pairs, the negative side first. A pair with no change has no rank."""
    changes = (shares[1::2] - shares[::2]).round(12)
    ranks = stats.rankdata(np.abs(changes), axis=0) - (changes == 0).sum(axis=0)
    signed = ranks * np.sign(changes)
    scores = np.stack([-signed, signed], axis=1).reshape(shares.shape)
    return scores, signed.sum(axis=0) / np.maximum(np.abs(signed).sum(axis=0), 1)


def _p_values(
    scores: np.ndarray, is_positive: np.ndarray, shuffles: Shuffles, rng: np.random.Generator
) -> np.ndarray:
    """Twice the smaller tail of the positive rows' total score."""
    if shuffles.count <= _PERMUTATIONS:
        parts = iter([shuffles.every()])
    else:
        sizes = [1, *[_AT_ONCE] * (_PERMUTATIONS // _AT_ONCE)]
        parts = (shuffles.drawn(n, rng) if n > 1 else is_positive[None] for n in sizes)
    observed, tails, total = is_positive @ scores, np.zeros((2, scores.shape[1])), 0
    for labels in parts:
        excess = labels.astype(float) @ scores - observed
        tails += [(excess >= -1e-9).sum(axis=0), (excess <= 1e-9).sum(axis=0)]
        total += len(labels)
    return np.minimum(2 * tails.min(axis=0) / total, 1)
