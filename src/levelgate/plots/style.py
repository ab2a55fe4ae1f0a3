"""The look that all figures share, and how they are saved."""

import re
import textwrap
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from fontTools.subset import Options
from matplotlib import rcParams, rcsetup
from matplotlib.backends.backend_pdf import PdfFile, PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.style import use
from matplotlib.text import Text
from matplotlib.ticker import NullFormatter

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#F0E442", "#000000"]
GREY = "#808080"
_DPI = 200
_EAST_ASIAN = re.compile("[\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef]")

use(Path(__file__).with_name("levelgate.mplstyle"))
rcParams["axes.prop_cycle"] = rcsetup.cycler(color=PALETTE)

# Until a PDF is finished, it holds each panel's dots as a view of a whole page of pixels, so memory
# grows as the square of the number of panels. A copy of the view lets the page go.
_keep_image = PdfFile.imageObject
PdfFile.imageObject = lambda file, image: _keep_image(file, image.copy())  # type: ignore[method-assign]

# A PDF has no use for a font's tables of layout, and cutting them down takes longer than the rest.
Options._drop_tables_default += ["GDEF", "GPOS", "GSUB", "MATH", "kern"]


def new_figure(
    rows: int = 1, columns: int = 1, *, width: float = 7.0, height: float = 3.2, **shared: Any
) -> tuple[Figure, Any]:
    """A figure, sized in inches, and a flat array of its axes."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def grid_of_panels(n: int, across: int, *, width: float, height: float) -> tuple[Figure, Any]:
    """A figure of n panels of about this size each, at most `across` in a row."""
    rows, columns = -(-n // across), min(n, across)
    grown = max(4.8 / (columns * width), 1)  # A lone panel must leave room for the title.
    figure, panels = new_figure(
        rows, columns, width=grown * columns * width, height=min(grown, 1.7) * rows * height + 0.5
    )
    for spare in panels[n:]:
        spare.remove()
    return figure, panels[:n]


def saying(text: str) -> Figure:
    """In place of a figure with nothing to show."""
    figure, (panel,) = new_figure(height=0.9)
    panel.text(0.5, 0.5, text, ha="center", va="center")
    panel.set_axis_off()
    return figure


def plain_log_ticks(axis: Any) -> None:
    """Matplotlib's own labels on a log scale are maths, which is switched off here."""
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_formatter(NullFormatter())


def tick_text(value: float) -> str:
    value = round(value, 9) + 0.0
    return f"{value / 1000:g}k" if abs(value) >= 10_000 else f"{value:g}"


def jitter(n: int) -> np.ndarray:
    """Sideways offsets that keep the points of one category apart."""
    return np.random.default_rng(0).uniform(-0.3, 0.3, n)


def points(axes: Any, x: Any, y: Any, colour: Any, size: float | None = None) -> None:
    """Events as dots, which a PDF stores as one image."""
    size = size or min(max(15_000 / max(len(x), 1), 0.7), 4)
    axes.scatter(x, y, s=size, c=colour, linewidths=0, rasterized=True)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _add_east_asian_font(figure: Figure) -> None:
    """Matplotlib's own font has no Chinese, Japanese or Korean. This one is large, so it waits."""
    texts = [text for text in figure.findobj(Text) if _EAST_ASIAN.search(text.get_text())]
    if texts:
        path = str(files("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc")
        fontManager.addfont(path)
        rcParams["pdf.fonttype"] = 3  # Its outlines cannot be embedded as TrueType.
        for text in texts:
            text.set_fontfamily([*text.get_fontfamily(), FontProperties(fname=path).get_name()])


def save_figure(figure: Figure, paths: list[Path], title: str, note: str = "") -> None:
    """Write a figure to each path. `note` goes under the title: "Simulated data", for one."""
    _entitle(figure, title, note)
    for path in paths:
        undated = {"CreationDate": None} if path.suffix == ".pdf" else {}
        figure.savefig(path, dpi=_DPI, metadata={"Title": title, **undated})


def save_pages(figures: list[Figure], pdf: Path, png: Path, title: str, note: str = "") -> None:
    """The PNG holds the first page."""
    with PdfPages(pdf, metadata={"Title": title, "CreationDate": None}) as pages:
        for number, figure in enumerate(figures, 1):
            page = f" (page {number} of {len(figures)})" if len(figures) > 1 else ""
            _entitle(figure, title + page, note)
            pages.savefig(figure, dpi=_DPI)
    figures[0].savefig(png, dpi=_DPI, metadata={"Title": title})


def _entitle(figure: Figure, title: str, note: str) -> None:
    letters = int(12 * figure.get_figwidth())
    lines = [line for text in (title, note) for line in textwrap.wrap(text, letters)]
    is_fitted = figure.get_layout_engine() is not None
    figure.suptitle("\n".join(lines), y=None if is_fitted else 1 - 0.1 / figure.get_figheight())
    _add_east_asian_font(figure)
    _fit_layout(figure)


def _fit_layout(figure: Figure) -> None:
    """Once, where saving would fit it anew for each file, and draw each file twice."""
    if engine := figure.get_layout_engine():
        figure.set_dpi(_DPI)
        engine.execute(figure)
        figure.set_layout_engine(None)
