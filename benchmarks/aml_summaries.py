"""What the simulator is compared with: the same summaries of real and of simulated AML files.

They come from fixed gates on CD45 and side scatter. No clustering method takes part.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import levelgate as lg
from benchmarks.common import SHARED
from levelgate.scales import Transform
from levelgate.simulate.cytometer import TOP

TUBES = list("12345678")
GATES = ["debris", "CD45 dim", "lymphocytes", "monocytes", "myelocytes", "neutrophils"]
LEAST_SHARE = 0.002  # Added to a share before its logarithm is taken.
_COFACTOR = 500
_FORWARD_UNIT = 200_000  # Makes its spread like those of the other channels.
_STEPS = 1023
# The release's channel means are on this scale, which its CSV files have.
_RELEASE_SCALE = Transform("logicle", {"top": 1e4, "width": 0.5, "decades": 4.5})(
    np.logspace(0, 4, _STEPS + 2)
).astype(np.float32)


@dataclass
class Summary:
    """Of one tube. The first axis is of subjects, and the last of channels where there are any."""

    means: np.ndarray  # Of SS and the five detectors, on the release's scale.
    saturated: np.ndarray  # The log share of events at the top of forward scatter.
    shares: np.ndarray  # The logarithm, by gate.
    centres: np.ndarray  # By gate and channel, as are the rest.
    spreads: np.ndarray  # Logarithms.
    skews: np.ndarray
    with_size: np.ndarray  # The correlation with forward scatter.


def compensated(raw: np.ndarray, spillover: np.ndarray) -> np.ndarray:
    unmixed = np.minimum(raw[..., 2:7], TOP) @ np.linalg.inv(spillover).astype(np.float32)
    return np.concatenate([raw[..., :2], unmixed], axis=-1, dtype=np.float32)


def summarise(events: np.ndarray, weights: np.ndarray, edge: float = 1) -> Summary:
    """`events` is (subjects, events, 7). A wide `edge` of saturation gives a fit a slope."""
    kept = weights * expit((TOP * 1023 / 1024 - events[..., 0]) / edge)
    saturated = 1 - kept.sum(axis=1) / weights.sum(axis=1)
    kept = (kept / kept.sum(axis=1, keepdims=True)).astype(np.float32)
    means = (kept[:, None] @ _on_release_scale(events[..., 1:]))[:, 0]

    values = np.arcsinh(events / _COFACTOR)
    values[..., 0] = events[..., 0] / _FORWARD_UNIT
    inside = _gates(side=values[..., 1], cd45=values[..., 4]) * kept[:, None] + 1e-12
    shares = inside.sum(axis=2)
    inside = (inside / shares[..., None]).astype(float)
    values = values.astype(float)
    squares = values * values
    centres, second, third = inside @ values, inside @ squares, inside @ (squares * values)
    spreads = np.sqrt(np.maximum(second - centres**2, 0) + 1e-4)
    skews = (third - 3 * centres * second + 2 * centres**3) / spreads**3
    covariance = inside @ (values * values[..., :1]) - centres * centres[..., :1]
    with_size = covariance / (spreads * spreads[..., :1])
    logs = np.log(saturated + LEAST_SHARE), np.log(shares + LEAST_SHARE)
    return Summary(means, *logs, centres, np.log(spreads), np.arcsinh(skews), with_size)


def _on_release_scale(linear: np.ndarray) -> np.ndarray:
    place = np.log10(np.clip(linear * np.float32(1e4 / TOP), 1, 9999)) * ((_STEPS + 1) / 4)
    below = np.floor(place)
    step = below.astype(np.intp)
    return _RELEASE_SCALE[step] + (place - below) * np.diff(_RELEASE_SCALE)[step]


def _gates(side: np.ndarray, cd45: np.ndarray) -> np.ndarray:
    """(subjects, gates, events), with soft edges."""

    def above(values: np.ndarray, level: float) -> np.ndarray:
        return 0.5 + 0.5 * np.tanh((values - float(np.arcsinh(level / _COFACTOR))) / 0.2)

    granular, large = above(side, 14_000), above(side, 6_000)
    stained, mature, bright = (above(cd45, level) for level in (1_200, 8_000, 20_000))
    gates = [
        (1 - granular) * (1 - stained),
        (1 - granular) * (stained - bright),
        (1 - granular) * bright * (1 - large),
        (1 - granular) * bright * large,
        granular * (1 - mature),
        granular * mature,
    ]
    return np.stack(gates, axis=1)


@cache
def real_means() -> tuple[np.ndarray, np.ndarray]:
    """The 359 subjects' means as (subjects, tubes, 6), and who has AML."""
    table = pd.read_csv(SHARED / "data/aml/channel_means.csv")
    return table.iloc[:, 2:].to_numpy().reshape(-1, 8, 6), (table.condition == "aml").to_numpy()


@cache
def real_files() -> dict[tuple[int, str], Summary]:
    """By the subject's row in `real_means`, and tube."""
    summaries = {}
    for path in sorted(SHARED.glob("data/aml/fcs/*.FCS")):
        sample = lg.read_sample(path)
        events = compensated(sample.values[None], sample.spillover.to_numpy())
        subject, tube = divmod(int(path.stem) - 1, 8)
        summaries[subject, TUBES[tube]] = summarise(events, np.ones(events.shape[:2]))
    return summaries


def real_files_by_group() -> dict[tuple[str, bool], list[Summary]]:
    """By tube, and whether the subject has AML."""
    groups: dict[tuple[str, bool], list[Summary]] = {}
    for (row, tube), file in real_files().items():
        groups.setdefault((tube, real_means()[1][row]), []).append(file)
    return groups


@cache
def real_means_of_linear_files() -> np.ndarray:
    """(subjects, 48), less the baseline that the instrument added to the data behind the means."""
    means, _ = real_means()
    baseline = np.zeros((8, 6))
    for column, tube in enumerate(TUBES):
        own = {row: file for (row, its), file in real_files().items() if its == tube}
        baseline[column] = np.mean([means[row, column] - own[row].means[0] for row in own], axis=0)
    return (means - baseline).reshape(len(means), -1)
