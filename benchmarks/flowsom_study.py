"""The peer of a whole run: FlowIO reads, and FlowSOM clusters. Run as a script, on a folder."""

import sys
from pathlib import Path

import numpy as np
from flowio import FlowData
from flowsom.models import FlowSOMEstimator

_TRAINED_ON = 1_000_000


def markers(path: Path) -> np.ndarray:
    """All columns but the time, transformed."""
    data = FlowData(str(path))
    events = np.frombuffer(data.events, np.float32).reshape(-1, data.channel_count)
    return np.arcsinh(events[:, 1:] / 5)


def counts(folder: Path) -> np.ndarray:
    """(files, metaclusters). All events are held, so that each file is read only once."""
    files = [markers(path) for path in sorted(folder.glob("*.fcs"))]
    rng, each = np.random.default_rng(0), _TRAINED_ON // len(files)
    pool = np.concatenate([one[rng.permutation(len(one))[:each]] for one in files])
    model = FlowSOMEstimator(n_clusters=20, seed=0).fit(pool)
    return np.array([np.bincount(model.predict(one), minlength=20) for one in files])


if __name__ == "__main__":
    print(counts(Path(sys.argv[1])).sum(axis=0))
