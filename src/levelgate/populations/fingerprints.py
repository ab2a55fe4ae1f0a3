"""Knowing a population again after the fit has changed, by its share and its markers' means.

A fingerprint is text that spreadsheets leave alone: a code for the tube and its channels, one for
the kind of population, then the share, then each channel's mean and tolerance.
"""

import hashlib
import re

import numpy as np

from levelgate.populations.profiles import MarkerScales, Profile

PARENT, CLUSTER = "parent", "cluster"
_TOLERANCE = 0.35  # Standard deviations of a population's events, by which its mean may move.
_SHARE_FACTOR = 1.33  # By which its share may change. One that was split or merged changes more.
_NUMBER = r"-?\d+(\.\d+)?(e[-+]\d+)?"


def fingerprint(profile: Profile, scales: MarkerScales, kind: str) -> str:
    """`kind` is PARENT, CLUSTER or the cuts that made it. Only those of one kind can match."""
    panel, d = scales.panel, scales.panel.n_defining
    code = f"x{_digest([panel.tube, panel.labels[:d]])}{_digest(kind)}"
    tolerances = _TOLERANCE * (profile.spread + 0.02 * scales.span)
    levels = [f"{profile.mean[at]:.4g}/{tolerances[at]:.2g}" for at in range(d)]
    return "/".join([code, f"{profile.share:.4g}", *levels])


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:8]


def is_fingerprint(text: str) -> bool:
    return bool(re.fullmatch(f"x[0-9a-f]{{16}}/{_NUMBER}(/{_NUMBER}/{_NUMBER})+", text))


def tube_code(text: str) -> str:
    return text[1:9]


def share_in(text: str) -> float:
    return float(text.split("/")[1]) if text else np.nan


def _distance(one: str, other: str) -> float:
    """At most 1 if they could be the same population."""
    (code, *first), (other_code, *second) = one.split("/"), other.split("/")
    if code != other_code or len(first) != len(second) or not first:
        return np.inf
    a, b = np.array([first, second], float)
    with np.errstate(divide="ignore", invalid="ignore"):
        of_share = np.abs(np.log(a[0] / b[0])) / np.log(_SHARE_FACTOR)
        of_means = np.abs(a[1::2] - b[1::2]) / np.minimum(a[2::2], b[2::2])
    return float(np.nan_to_num(np.append(of_means, of_share), nan=np.inf).max())


def matches(earlier: list[str], now: list[str]) -> dict[int, int]:
    """For each earlier fingerprint, the place of the same one now, or of the only one like it."""
    is_like = np.array([[_distance(one, other) <= 1 for other in now] for one in earlier])
    found = {at: now.index(one) for at, one in enumerate(earlier) if now.count(one) == 1}
    for at, place in np.argwhere(is_like).tolist():
        if is_like[at].sum() == is_like[:, place].sum() == 1:
            found[at] = place
    return found
