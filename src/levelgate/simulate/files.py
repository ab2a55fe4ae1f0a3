"""The simulated cohort as FCS files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.io.channels import Channel
from levelgate.io.fcs_writer import write_fcs
from levelgate.settings.workflow import Simulation
from levelgate.simulate.cytometer import DETECTORS, DEVIATES, SPILLOVER, TOP, Setup, StainedTube
from levelgate.simulate.design import Subject, subjects
from levelgate.simulate.marrow import marrows
from levelgate.simulate.parameters import fitted

_BATCH_DIRECTION = np.array([0.3, -0.5, 1, -1, 1, -1, 1])
_DOUBLETS = 0.015


def measure(
    subject: Subject, tube: str, markers: Sequence[str], simulation: Simulation, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """One file's raw events (FS, SS, FL1-5, TIME), and the name of each event's population."""
    model, n = fitted(), simulation.events
    own = np.random.default_rng([seed, 1, subject.number])
    marrow = marrows(np.array([subject.blast_share]), model, own)
    setup = Setup.draw(1, model, own)
    by_batch = (1 + simulation.batch_shift) ** (subject.batch * _BATCH_DIRECTION)
    setup = replace(setup, gains=setup.gains * by_batch)

    rng = np.random.default_rng([seed, 2, subject.number, int(tube)])
    stained = StainedTube.of(marrow, setup, tube, markers, model, rng)
    population = rng.choice(len(marrow.populations), n, p=marrow.shares[0])
    deviates = rng.standard_normal((1, n, DEVIATES), np.float32)
    light = stained.light(population, deviates, model)
    doublets = rng.random(n) < _DOUBLETS
    light[0, doublets] += light[0, rng.integers(n, size=doublets.sum())] * [0.5, *[1] * 6]
    values = np.minimum(stained.detected(light, deviates, model)[0], TOP - 32)
    raw = np.column_stack([values, np.arange(n) * 1000 // n]).astype(np.uint32)
    return raw, np.array([one.name for one in marrow.populations])[population]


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


def read_panels(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False).set_index("tube")


def write_folder(folder: Path, panels: Path, simulation: Simulation, seed: int) -> None:
    """The files of the subjects who belong in a folder of this name."""
    markers = read_panels(panels)
    folder.mkdir()
    for subject in subjects(simulation, seed):
        if subject.folder == folder.name:
            write_subject(folder, subject, markers, simulation, seed)
