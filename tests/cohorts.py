"""Small simulated cohorts on disk, and running the workflow on them as a user would."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

from levelgate.settings.workflow import Simulation
from levelgate.simulate.cytometer import write_subject
from levelgate.simulate.design import Subject

ROOT = Path(__file__).parents[1]
PANELS = pd.read_csv(
    ROOT / "resources/aml_panels.tsv", sep="\t", dtype=str, keep_default_na=False
).set_index("tube")
LEVELGATE = [sys.executable, "-m", "levelgate"]


def write_cohort(folder, numbers=range(1, 17), tubes=("4", "6"), events=600):
    """Every other subject has 40% blasts. Returns the sheet."""
    folder.mkdir(parents=True, exist_ok=True)
    subjects = [Subject(number, 0.4 * (number % 2), 0) for number in numbers]
    for subject in subjects:
        write_subject(folder, subject, PANELS, Simulation(events=events, tubes=list(tubes)), 1)
    rows = [
        (one.file(tube), str(one.number), one.condition, tube) for one in subjects for tube in tubes
    ]
    return pd.DataFrame(rows, columns=["file", "subject", "condition", "tube"])


def levelgate(folder, *arguments, fails=False):
    """Everything that the command printed."""
    done = subprocess.run(
        [*LEVELGATE, *map(str, arguments)],
        cwd=folder,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert bool(done.returncode) == fails and not re.search(
        r'Traceback|^  File "', done.stdout, re.M
    ), done.stdout[-6000:]
    return done.stdout


def tables(results):
    return {path.name: path.read_bytes() for path in (results / "tables").iterdir()}
