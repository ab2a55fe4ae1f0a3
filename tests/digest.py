"""Prints a digest of every vectorised kernel's output, to compare one build with another."""

import hashlib

import numpy as np
from levelgate.svm._smo import Solver

import levelgate as lg
from levelgate.density.kernel import log_density

X = np.random.default_rng(0).standard_t(5, (5000, 7))
cells = lg.AdaptivePartition(40).fit(X)
levels = log_density(X, (cells.lower_ + cells.upper_) / 2, 0.5)
solver = Solver(
    np.exp(-((X[:90, None] - X[:90]) ** 2).sum(axis=2) / 20), np.sign(X[:90, 0] + X[90:180, 0])
)
outputs = [
    lg.local_outlier_factor(X),
    levels,
    lg.kernel_density(X, X[:50], 0.5, 2),
    lg.level_set_tree(cells.lower_, cells.upper_, levels).labels,
    lg.LevelSetClustering(n_clusters=5).fit_predict(X + 8 * (X[:, :1] > 1)),
    lg.find_differences(np.split(X, 10), [0, 1] * 5).shares[0],
    solver.errors(2.0 ** np.arange(8), np.arange(90, dtype=np.int32) % 9, -1),
]
print(hashlib.sha256(b"".join(output.tobytes() for output in outputs)).hexdigest())
