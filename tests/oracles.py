"""Slow and obvious versions of the kernels, and the awkward inputs to try both on."""

import numpy as np
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components


@st.composite
def matrices(draw, least=1, most=120, widest=5):
    """Smooth, tied, duplicated, constant, offset, huge and tiny values."""
    n, d = draw(st.integers(least, most)), draw(st.integers(1, widest))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    X = rng.standard_normal((n, d)) + 4 * rng.integers(0, 2, (n, 1))
    kind = draw(
        st.sampled_from(["smooth", "tied", "piled", "constant", "offset", "skewed", "ulps"])
    )
    if kind == "tied":
        X = np.round(X * draw(st.sampled_from([0.5, 1, 4])))
    elif kind == "piled":
        X[rng.random(n) < 0.6] = X[0]
    elif kind == "constant":
        X[:, rng.random(d) < 0.6] = 3.0
    elif kind == "offset":
        X[::2] += 1e9
    elif kind == "skewed":
        X = np.exp(3 * X)
    elif kind == "ulps":
        X = 1 + np.round(3 * X) * 2.0**-52
    return X * 2.0 ** draw(st.sampled_from([0, 0, 0, 300, -300]))


def squared_distances(A, B):
    return ((A[:, None] - B) ** 2).sum(axis=2)


def local_outlier_factor(X, k):
    distances = np.sqrt(squared_distances(X, X))
    if not distances.any():
        return np.ones(len(X))
    np.fill_diagonal(distances, np.inf)
    radius = np.sort(distances, axis=1)[:, k - 1]
    radius = np.where(radius > 0, radius, np.where(distances > 0, distances, np.inf).min(axis=1))
    near = distances <= radius[:, None]
    density = near.sum(axis=1) / np.where(near, np.maximum(distances, radius), 0).sum(axis=1)
    return near @ density / near.sum(axis=1) / density


def partition(X, minobs, criterion):
    """The final cells as a set of (lower, upper, count). For data with no equal scores."""
    candidates = [(values[1:] + values[:-1]) / 2 for values in map(np.unique, X.T)]

    def term(count, volume):
        return count * np.log(count / volume) if criterion == "loglik" else count**2 / volume

    def cells(events, lower, upper):
        options = [
            (
                term(left, (cut - lower[axis]) / width)
                + term(len(events) - left, (upper[axis] - cut) / width),
                axis,
                cut,
            )
            for axis, width in enumerate(upper - lower)
            for cut in candidates[axis]
            if 0 < (left := (events[:, axis] <= cut).sum()) < len(events)
        ]
        if len(events) <= minobs or not options:
            return {(tuple(lower), tuple(upper), len(events))}
        _, axis, cut = max(options)
        below, on_axis = events[:, axis] <= cut, np.arange(len(lower)) == axis
        return cells(events[below], lower, np.where(on_axis, cut, upper)) | cells(
            events[~below], np.where(on_axis, cut, lower), upper
        )

    return cells(X, X.min(axis=0), X.max(axis=0))


def touching(lower, upper):
    return ((lower[:, None] <= upper) & (upper[:, None] >= lower)).all(axis=2)


def tree_parents(lower, upper, values):
    touches, parent = touching(lower, upper), np.full(len(values), -1)
    order = np.argsort(values, kind="stable")[::-1]
    for entered, cell in enumerate(order):
        for other in order[:entered][touches[cell, order[:entered]]]:
            while parent[other] >= 0:
                other = parent[other]
            if other != cell:
                parent[other] = cell
    return parent


def plateau_modes(lower, upper, values):
    """Each connected set of equal cells that touches nothing higher."""
    touches = touching(lower, upper)
    plateau = connected_components(touches & (values[:, None] == values))[1]
    beaten = set(plateau[(touches & (values[:, None] < values)).any(axis=1)])
    return [set(np.flatnonzero(plateau == one)) for one in set(plateau) - beaten]


def kernel_density(X, points, H, order):
    precision = np.linalg.inv(H)
    pulls = (X - points[:, None]) @ precision
    weights = np.exp(-(pulls * (X - points[:, None])).sum(axis=2) / 2)
    weights /= len(X) * np.sqrt(np.linalg.det(2 * np.pi * H))
    terms = [1, pulls, pulls[..., None] * pulls[..., None, :] - precision][order]
    return (weights.reshape(weights.shape + (1,) * order) * terms).sum(axis=1)


def valley_score(one, other, depth, shoulders):
    """Every window of 32nds is counted anew. The groups' means are at 0 and 1."""
    bins = [np.floor(np.clip(values * 32 + 33, 0, 97)) - 1 for values in (one, other)]
    both = np.concatenate(bins)

    def count(start, width):
        return ((both >= start) & (both < start + width)).sum()

    def shortfall(expected, found, noise=1):
        return 2 * (np.sqrt(depth * expected + 3 / 8) - np.sqrt(found + 3 / 8)) / np.sqrt(1 + noise)

    meeting = [
        sum((own < edge).sum() < share * len(own) for edge in range(97))
        for own, share in zip(bins, [0.8, 0.2], strict=True)
    ]
    low, high = np.clip(sorted(meeting), 32, 64)
    scores = []
    for width in 4, 8, 16:
        counts = [count(start, width) for start in range(97 - width)]
        for at in range(low - width // 2, high - width // 2 + 1):
            scores.append(shortfall(min(max(counts[: at + 1]), max(counts[at:])), counts[at]))
    for width in [4, 8, 12] if shoulders else []:
        counts = [count(start, width) for start in range(97 - width)]
        for gap in width, 3 * width // 2, 2 * width:
            for at in range(
                max(low - width // 2, gap), min(high - width // 2 + 1, len(counts) - gap)
            ):
                sides = np.array([counts[at - gap], counts[at + gap]]) + 0.5
                noise = 4 * (sides**2).sum() / np.sqrt(sides).sum() ** 4
                scores.append(shortfall(np.mean(sides**-0.5) ** -2, counts[at], max(noise, 1)))
    return max(scores)
