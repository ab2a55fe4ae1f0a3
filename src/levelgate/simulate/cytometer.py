"""Running a simulated subject through a five-colour cytometer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.io.channels import Channel
from levelgate.io.fcs_writer import write_fcs
from levelgate.settings.workflow import Simulation
from levelgate.simulate.design import Subject
from levelgate.simulate.marrow import Population, marrow

TOP = 2**20
DETECTORS = ["FL1", "FL2", "FL3", "FL4", "FL5"]
# Of the size that FITC, PE, ECD, PC5 and PC7 have on an FC 500.
SPILLOVER = np.array(
    [
        [1, 0.22, 0.12, 0.01, 0],
        [0.01, 1, 0.6, 0.06, 0.005],
        [0.005, 0.1, 1, 0.2, 0.025],
        [0.005, 0.03, 0.025, 1, 0.12],
        [0.01, 0.035, 0.025, 0.005, 1],
    ]
)
_GLOW = np.array([1, 0.9, 0.7, 0.3, 0.2])  # Autofluorescence fades towards the red.
_BATCH_DIRECTION = np.array([0.3, -0.5, 1, -1, 1, -1, 1])
_THRESHOLD = 150_000  # Of forward scatter. The instrument ignores smaller particles.


def measure(
    subject: Subject, tube: str, markers: Sequence[str], simulation: Simulation, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """One file's raw events (FS, SS, FL1-5, TIME), and the name of each event's population."""
    own = np.random.default_rng([seed, 1, subject.number])
    populations = marrow(subject.blast_share, own)
    maturity = own.lognormal(np.log([0.8, 0.9]), 0.35)
    gains = own.lognormal(0, [0.07, 0.12, *[0.15] * 5])
    gains *= (1 + simulation.batch_shift) ** (subject.batch * _BATCH_DIRECTION)
    glow = own.lognormal(0, 0.3)
    # The stated matrix is never quite the true one.
    spillover = SPILLOVER * np.where(np.eye(5), 1, own.lognormal(0, 0.06, (5, 5)))

    rng = np.random.default_rng([seed, 2, subject.number, int(tube)])
    n = simulation.events
    antigens = ["FS", "SS", *(marker.rsplit("-", 1)[0] for marker in markers)]
    counts = rng.multinomial(n, [population.share for population in populations])
    parts = zip(populations, counts, strict=True)
    light = np.concatenate([_light(*part, antigens, maturity, glow, rng) for part in parts])
    names = np.repeat([population.name for population in populations], counts)
    doublets = rng.random(n) < 0.015
    light[doublets] += light[rng.integers(n, size=doublets.sum())] * [0.5, *[1] * 6]
    light *= gains * rng.lognormal(0, [0.01, 0.02, *[0.08] * 5])

    seen = light[:, 2:] @ spillover
    light[:, 2:] = seen + np.sqrt(12 * seen + 60**2) * rng.standard_normal(seen.shape)
    light[:, 0] = _THRESHOLD + np.abs(light[:, 0] - _THRESHOLD)
    order = rng.permutation(n)
    raw = np.column_stack([np.clip(light[order], 0, TOP - 32), np.arange(n) * 1000 // n])
    return raw.astype(np.uint32), names[order]


def _light(
    population: Population,
    n: int,
    antigens: list[str],
    maturity: np.ndarray,
    glow: float,
    rng: np.random.Generator,
) -> np.ndarray:
    first = np.array([population.levels.get(antigen, 1e-3) for antigen in antigens])
    logs = np.tile(np.log(first), (n, 1))
    if population.matures_to:
        last = np.array([population.matures_to.get(antigen, 1e-3) for antigen in antigens])
        logs += rng.beta(maturity[0], maturity[1], (n, 1)) * np.log(last / first)
    # Larger cells are brighter in everything, and staining has a tail towards dim.
    size = rng.standard_normal((n, 1))
    noise = 0.3 * rng.standard_normal((n, 7)) + 0.22 * (1 - rng.standard_exponential((n, 7)))
    variation = size * [0.11, 0.1, *[0.18] * 5] + noise * [0.3, 0.5, *[1] * 5]
    variation /= np.sqrt(rng.chisquare(8, (n, 1)) / 7)  # The heavy tails of Student's t.
    variation[:, [antigen == "CD45" for antigen in antigens]] *= 0.55
    light = np.exp(logs + np.minimum(population.spread * variation, 5))
    unspecific = np.exp(population.spread * (0.25 * size + 0.3 * rng.standard_normal((n, 1))))
    light[:, 2:] += glow * population.glow * unspecific * _GLOW
    return light


def write_subject(
    folder: Path, subject: Subject, panels: pd.DataFrame, simulation: Simulation, seed: int
) -> None:
    """Write a subject's tubes as integer FCS with a spillover matrix. `panels` is by tube."""
    stated = pd.DataFrame(SPILLOVER, DETECTORS, DETECTORS)
    for tube in simulation.tubes:
        markers = panels.loc[tube, DETECTORS].tolist()
        named = zip(["FS", "SS", *DETECTORS], ["FS Lin", "SS Log", *markers], strict=True)
        channels = [Channel(name, marker, TOP) for name, marker in named]
        channels.append(Channel("TIME", "", 1024))
        raw, _ = measure(subject, tube, markers, simulation, seed)
        write_fcs(folder / subject.file(tube), raw, channels, stated)
