"""The simulated cohort as FCS files."""

from pathlib import Path

import pandas as pd

from levelgate.settings.workflow import Simulation
from levelgate.simulate.cytometer import write_subject
from levelgate.simulate.design import subjects


def write_folder(folder: Path, panels: Path, simulation: Simulation, seed: int) -> None:
    """The files of the subjects who belong in a folder of this name."""
    markers = pd.read_csv(panels, sep="\t", dtype=str, keep_default_na=False).set_index("tube")
    folder.mkdir()
    for subject in subjects(simulation, seed):
        if subject.folder == folder.name:
            write_subject(folder, subject, markers, simulation, seed)
