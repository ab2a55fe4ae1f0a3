"""Bringing a model of an earlier format to the present one, as plain data."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from levelgate.density.growth import CutTree
from levelgate.io.archive import build
from levelgate.levelset.axes import Axes
from levelgate.levelset.ellipsoids import Ellipsoids
from levelgate.methods.base import shares
from levelgate.methods.fitting import FittedMethod
from levelgate.populations.naming import same_name
from levelgate.populations.tree import Node

Plain = dict[str, Any]


@dataclass
class _Partitions:
    """The `forest` of format 1: adaptive partitions, each on its own rotation of the channels."""

    rotations: np.ndarray
    trees: list[CutTree]

    def transform(self, X: np.ndarray) -> np.ndarray:
        parts = zip(self.rotations, self.trees, strict=True)
        cells = [shares(tree.apply((turn.T @ X.T).T), tree.n_cells) for turn, tree in parts]
        return np.sqrt(np.concatenate(cells))

    def check(self) -> None:
        """Each tree has checked itself."""


def migrated(plain: Plain) -> Plain:
    """Format 1 has two classes and one SVM, and its populations have no parents."""
    if plain["format"] == 1:
        plain["outcome"] = "condition"
        plain["classes"] = [plain.pop("negative"), plain.pop("positive")]
        plain["classifier"] = {"n_classes": 2, "svms": [plain.pop("machine")]}
        plain["tubes"] = {name: _tube(tube) for name, tube in plain["tubes"].items()}
    return plain


def _tube(tube: Plain) -> Plain:
    clusters = _fitted(tube["populations"])
    names = {int(number): name for number, name in tube["population_names"].items()}
    if not set(names) <= set(numbers := range(1, clusters.method.n_clusters + 1)):
        raise ValueError("a name has no population")
    nodes: list[Node] = []
    for number in numbers:
        name = names.get(number, f"cluster {number}")
        if same_name(name) in {same_name(node.name) for node in nodes}:  # They would merge.
            name = f"{name} (population {number})"
        nodes.append(Node(number, name, name, 0, [number - 1]))
    features = {"fitted": _fitted(tube["classifier"]), "usual_count": None}
    return {
        "calibration": tube["recipe"],
        "populations": {"fitted": clusters, "nodes": nodes},
        "features": features | {"lof_k": tube["lof_k"], "selection": tube["selection"]},
        "training_summary": tube["familiar"],
    }


def _fitted(fitted: Plain) -> FittedMethod:
    if fitted["name"] == "forest":
        fitted["method"] = build(_Partitions, fitted["method"])
    if fitted["name"] == "levelset":
        # An event took the branch of its nearest prototype: an ellipsoid that is a sphere.
        tree = fitted["method"]["hierarchy"]
        centre, rates = tree["centre"].astype(float), 1 / tree["spread"].astype(float)
        tree["axes"] = Axes(centre, rates, np.tile(np.float32([0, 1]), (len(centre), 1)))
        tree["ellipsoids"] = Ellipsoids.spheres(tree["prototypes"])
        tree["branch_of_ellipsoid"], tree["divisions"] = tree["branch_of_prototype"], []
    return build(FittedMethod, fitted)
