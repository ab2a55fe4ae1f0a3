"""One self-contained page on which to explore significant features."""

import base64
import gzip
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from levelgate.plots.significance import CURVATURE, GRADIENT, as_arrays
from levelgate.report.pages import render


def write_explorer(
    path: Path,
    title: str,
    events: pd.DataFrame,
    scales: Iterable[tuple[float, np.ndarray, pd.DataFrame]],
) -> None:
    """`scales` holds each bandwidth factor, the bandwidths that it gives, and its grid."""
    from plotly.offline import get_plotlyjs

    data = {
        "channels": list(events.columns),
        "events": events.to_numpy(float).T.round(5).tolist(),
        "scales": [_packed(*scale) for scale in scales],
        "colours": {"gradient": GRADIENT, "curvature": CURVATURE},
    }
    render("explore.html", path, title=title, data=data, plotly=get_plotlyjs())


def _packed(factor: float, bandwidths: np.ndarray, grid: pd.DataFrame) -> dict[str, Any]:
    """Two bytes for each grid point: the root of its relative density, then the two masks."""
    axes, (density, gradient, region) = as_arrays(grid, "density", "gradient", "region")
    planes = [np.round(255 * np.sqrt(density / density.max())), (gradient != 0) + 2 * (region > 0)]
    packed = gzip.compress(np.array(planes, np.uint8).tobytes(), 6, mtime=0)
    scale = {"factor": factor, "bandwidths": bandwidths.tolist()}
    scale |= {"axes": [axis.tolist() for axis in axes], "grid": base64.b64encode(packed).decode()}
    return scale | {"peak": float(density.max()), "regions": int(region.max())}
