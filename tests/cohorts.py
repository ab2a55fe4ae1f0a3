"""Small simulated cohorts on disk, and running the workflow on them as a user would."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.cohort.design import StudyDesign, Visit
from levelgate.evaluation.holdouts import Evaluation
from levelgate.inference.abundance import differences
from levelgate.methods.features import Features
from levelgate.settings.analysis import Svm
from levelgate.settings.workflow import Simulation
from levelgate.simulate.design import Subject
from levelgate.simulate.files import read_panels, write_subject

ROOT = Path(__file__).parents[1]
PANELS = read_panels(ROOT / "resources/aml_panels.tsv")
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


def design_of(is_positive, batches=None, subjects=None):
    """A visit for each label. The subjects count from 1, and `ill` is positive."""
    numbers = range(1, len(is_positive) + 1)
    columns = numbers if subjects is None else subjects, numbers, is_positive
    batches = [""] * len(numbers) if batches is None else batches
    visits = [
        Visit(str(subject), str(visit), "ill" if label else "well", str(batch))
        for subject, visit, label, batch in zip(*columns, batches, strict=True)
    ]
    return StudyDesign(visits, "ill")


def evaluation_of(values, design):
    return Evaluation(Features(design.keys, values, None, "standard", None), design, Svm(), 0)


def compared(counts, design, totals=1000):
    """The tests of `counts`, which has a row for each visit and a column for each population."""
    visits = pd.DataFrame(design.keys, columns=["subject", "visit"])
    visits = visits.assign(of_events=totals, distinct_events=totals)
    parts = [visits.assign(population=n, count=own) for n, own in enumerate(np.transpose(counts))]
    return differences(
        [pd.concat(parts).assign(tube="1", name="", mostly_one_subject=False)], design
    )
