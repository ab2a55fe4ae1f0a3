"""Samples from densities that are known exactly."""

import numpy as np

from levelgate.density.error import Gaussians

# The thesis gives its mixture's dimension and standard deviation, but not its means or weights.
THESIS_MIXTURE = Gaussians(
    np.array([0.5, 0.3, 0.2]),
    np.array([[0.0, 0, 0, 0, 0], [4, 0, 0, 0, 0], [2, 3.5, 0, 0, 0]]),
    np.tile(np.eye(5), (3, 1, 1)),
)
SLIDES_MIXTURE = Gaussians(
    np.array([2, 1]) / 3, np.array([[0.0, 0], [3, 3]]), np.tile(np.eye(2) / 4, (2, 1, 1))
)


def draw(mixture: Gaussians, n: int, rng: np.random.Generator) -> np.ndarray:
    component = rng.choice(len(mixture.weights), n, p=mixture.weights)
    roots = np.linalg.cholesky(mixture.covariances)[component]
    noise = rng.standard_normal((n, mixture.means.shape[1]))
    return mixture.means[component] + np.einsum("nij,nj->ni", roots, noise)


def student_t(n: int, d: int, freedom: float, rng: np.random.Generator) -> np.ndarray:
    return rng.standard_normal((n, d)) / np.sqrt(rng.chisquare(freedom, (n, 1)) / freedom)
