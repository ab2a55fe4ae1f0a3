"""Writing the simulated cohort."""

from pathlib import Path

import pandas as pd

from levelgate.io.tsv import write_table
from levelgate.settings.workflow import Simulation
from levelgate.simulate.cytometer import write_subject
from levelgate.simulate.design import subjects


def write_files(panels: Path, simulation: Simulation, seed: int, folder: Path) -> None:
    markers = pd.read_csv(panels, sep="\t", dtype=str, keep_default_na=False).set_index("tube")
    folder.mkdir(exist_ok=True)
    for subject in subjects(simulation, seed):
        if subject.folder == folder.name:
            write_subject(folder, subject, markers, simulation, seed)


def write_sheet(simulation: Simulation, seed: int, sheet: Path) -> None:
    """A sheet like a user's, with each subject's true share of blasts as well."""
    rows = [
        {
            "file": f"{one.folder}/{one.file(tube)}",
            "subject": one.number,
            "condition": one.condition,
            "tube": tube,
        }
        | ({"batch": "AB"[one.batch]} if simulation.batch_shift else {})
        | {"simulated_blast_share": one.blast_share}
        for one in subjects(simulation, seed)
        for tube in simulation.tubes
    ]
    write_table(pd.DataFrame(rows), sheet)
