"""F1 over the hold-outs."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from levelgate.methods.registry import method_class
from levelgate.plots.style import new_figure, shortened


def f1_by_tube(scores: pd.DataFrame) -> Figure:
    methods = list(dict.fromkeys(scores.method))
    tubes = list(dict.fromkeys(scores.tube))
    tubes = tubes if len(tubes) > 2 else tubes[:1]  # A single tube is also all of them.
    width = np.clip(2.5 + 0.16 * len(tubes) * len(methods), 6, 20)
    figure, (axes,) = new_figure(width=width, height=3.6)
    step = 0.8 / len(methods)
    for place, method in enumerate(methods):
        own = scores[scores.method == method]
        colour = method_class(method).colour
        axes.boxplot(
            [own.f1[own.tube == tube] for tube in tubes],
            positions=np.arange(len(tubes)) + (place + 0.5) * step - 0.4,
            widths=0.75 * step,
            patch_artist=True,
            boxprops={"facecolor": colour, "linewidth": 0.5},
            medianprops={"color": "black", "linewidth": 1.2},
            whiskerprops={"linewidth": 0.5},
            capprops={"linewidth": 0.5},
            flierprops={"markersize": 2, "markeredgewidth": 0, "markerfacecolor": colour},
        )
    axes.set_xticks(range(len(tubes)), [shortened(tube, 12) for tube in tubes])
    axes.set(xlabel="Tube", xlim=(-0.5, len(tubes) - 0.5), ylim=(-0.02, 1.02))
    axes.set_ylabel(f"F1 on the test half ({scores['repeat'].max()} splits)")
    axes.grid(axis="y", linewidth=0.3)
    axes.set_axisbelow(True)
    handles = [Patch(color=kind.colour, label=kind.title) for kind in map(method_class, methods)]
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
    return figure
