"""Populations of any shape as unions of boxes, which Gating-ML can express."""

import numpy as np

from levelgate.arrays import LARGEST
from levelgate.io.gatingml import Shape

_BOXES_EACH = 20


def boxes_for(X: np.ndarray, labels: np.ndarray, seed: int) -> dict[int, Shape]:
    """Disjoint gates that imitate the labels: the leaves of a decision tree."""
    from sklearn.tree import DecisionTreeClassifier

    leaves = _BOXES_EACH * len(np.unique(labels))
    fitted = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=leaves, random_state=seed
    ).fit(X, labels)
    tree = fitted.tree_
    boxes = np.tile(np.array([[-np.inf], [np.inf]]), (tree.node_count, 1, X.shape[1]))
    boxes[0, 0, 0] = -LARGEST  # A gate needs at least one bound.
    for node in np.flatnonzero(tree.children_left >= 0):  # Parents come before their children.
        for child, side in (tree.children_left[node], 1), (tree.children_right[node], 0):
            boxes[child] = boxes[node]
            boxes[child, side, tree.feature[node]] = tree.threshold[node]
    winners = np.where(tree.children_left < 0, fitted.classes_[tree.value[:, 0].argmax(axis=1)], -1)
    found = np.unique(winners[winners >= 0]).tolist()
    return {label: Shape(boxes=boxes[winners == label]) for label in found}
