"""The peers of LevelSetClustering. Each takes events and the true number of populations."""

import random

import numpy as np
from scipy.sparse import csr_array, triu
from sklearn.neighbors import NearestNeighbors


def flowsom(X: np.ndarray, told: int) -> np.ndarray:
    from flowsom.models import FlowSOMEstimator

    return FlowSOMEstimator(n_clusters=told, seed=0).fit_predict(X)


def tomato(X: np.ndarray, told: int) -> np.ndarray:
    """GUDHI's, with 30 neighbours."""
    from gudhi.clustering.tomato import Tomato

    return Tomato(k=30, n_clusters=told).fit_predict(X)


def phenograph(X: np.ndarray, _told: int) -> np.ndarray:
    """Its recipe, untold: Leiden's communities in the Jaccard graph of 30 neighbours."""
    import igraph

    k, n = 30, len(X)
    near = csr_array(NearestNeighbors(n_neighbors=k).fit(X).kneighbors_graph())
    shared = near.multiply(near @ near.T)
    shared.data /= 2 * k - shared.data
    edges = triu((shared + shared.T) / 2).tocoo()
    random.seed(0)  # igraph draws from it.
    graph = igraph.Graph(n, np.column_stack([edges.row, edges.col]))
    found = graph.community_leiden("modularity", edges.data.tolist(), n_iterations=-1)
    return np.array(found.membership)


PEERS = {"FlowSOM, told": flowsom, "ToMATo, told": tomato, "PhenoGraph's recipe": phenograph}
