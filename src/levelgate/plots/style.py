"""The look that all figures share, and how they are saved."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#F0E442", "#000000"]
GREY = "#808080"
METHOD_COLOURS = dict(
    zip(["kmeans", "lstc", "levelset", "gmm", "forest"], PALETTE, strict=False), moments=GREY
)
METHOD_NAMES = {
    "kmeans": "k-means (kmeans)",
    "lstc": "Level set modes (lstc)",
    "levelset": "Significant branches (levelset)",
    "gmm": "Gaussian mixture (gmm)",
    "forest": "Partition forest (forest)",
    "moments": "Channel moments (baseline)",
}

mpl.rcParams.update(
    {
        "axes.prop_cycle": mpl.cycler(color=PALETTE),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 9,
        "figure.titlesize": 10,
        "font.size": 8,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # A marker named "$x$" is text.
    }
)


def new_figure(
    rows: int = 1, columns: int = 1, *, width: float = 7.0, height: float = 3.2, **shared: Any
) -> tuple[Figure, Any]:
    """A figure, sized in inches, and a flat array of its axes."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def save(figure: Figure, paths: list[Path], title: str, note: str = "") -> None:
    """Write a figure to each path. `note` goes under the title: "Simulated data", for one."""
    figure.suptitle(f"{title}\n{note}".strip(), wrap=True)
    for path in paths:
        undated = {"CreationDate": None} if path.suffix == ".pdf" else None
        figure.savefig(path, dpi=200, metadata=undated)
