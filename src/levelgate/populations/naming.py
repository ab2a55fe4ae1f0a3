"""Naming populations by their markers."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from levelgate.io.channels import Channel

_MOST_MARKERS = 6


def short_label(label: str) -> str:
    """`CD45` for `CD45-ECD` and for `154Sm_CD45`, and `FSC-A` for `FSC-A_Duplicate`."""
    channel = Channel(label)
    return channel.stain or channel.short_name


def short_labels(labels: list[str]) -> list[str]:
    """Each short, unless two would then be the same."""
    shorts = [short_label(label) for label in labels]
    pairs = zip(shorts, labels, strict=True)
    return [short if shorts.count(short) == 1 else whole for short, whole in pairs]


def population_names(
    levels: np.ndarray, shares: np.ndarray, noise: np.ndarray, channels: Mapping[str, bool]
) -> list[str]:
    """A different name for each row of `levels` (populations, channels).

    A marker is `+` in the top 30% of the way from the dimmest population to the brightest, and
    `dim` above 30% of it. It must also stand 2.5 `noise` above the dimmest, or it is left out.
    Scatter, marked true in `channels`, is `hi` or `lo`.
    """
    common = levels[shares >= min(0.002, shares.max())]
    above = levels - common.min(axis=0)
    span = np.maximum(np.ptp(common, axis=0), 1e-300)
    labels = short_labels(list(channels))
    names = []
    for own in above:
        place, clearance = own / span, own / np.maximum(noise, 1e-300)
        markers, scatter = [], []
        for at in np.argsort(-np.minimum(place, 1), kind="stable"):
            if list(channels.values())[at]:
                if span[at] > 2.5 * noise[at] and not 0.3 < place[at] < 0.7:
                    scatter.append((at, labels[at] + ("hi" if place[at] > 0.5 else "lo")))
            elif place[at] > 0.3 and clearance[at] > 2.5:
                dim = "dim" if labels[at][-1].isdigit() else "(dim)"
                markers.append(labels[at] + ("+" if place[at] >= 0.7 else dim))
        words = markers[:_MOST_MARKERS] + [word for _, word in sorted(scatter)]
        names.append(" ".join(words) or ("all events" if len(levels) == 1 else "no bright marker"))
    totals, seen = Counter(names), Counter[str]()
    for at, name in enumerate(names):
        seen[name] += 1
        names[at] = f"{name} ({seen[name]})" if totals[name] > 1 else name
    return names
