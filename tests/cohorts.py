"""Small simulated cohorts on disk, and running the workflow on them as a user would."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

from levelgate.cohort.classes import Classes, Visit
from levelgate.evaluation.holdouts import Evaluation
from levelgate.methods.features import Features
from levelgate.settings.analysis import Svm
from levelgate.settings.workflow import Simulation
from levelgate.simulate.design import Subject
from levelgate.simulate.files import read_panels, write_subject

ROOT = Path(__file__).parents[1]
PANELS = read_panels(ROOT / "resources/aml_panels.tsv")
LEVELGATE = [sys.executable, "-m", "levelgate"]
READING_OR_FITTING = {"calibrate", "prepare", "outline_files", "plot_batches"}
READING_OR_FITTING |= {"fit", "refit", "arrange", "tally", "draw_gates"}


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


def jobs_in(printed):
    """The rules that a run with -p or -n lists."""
    return set(re.findall(r"^(\w+) +\d+$", printed, re.M)) - {"total"}


def tables(results):
    return {path.name: path.read_bytes() for path in (results / "tables").iterdir()}


def classes_of(labels, batches=None, subjects=None, **covariates):
    """A visit for each label. The subjects count from 1."""
    names = ["well", "ill", "worse"][: int(max(labels)) + 1]
    subjects = range(1, len(labels) + 1) if subjects is None else subjects
    if batches is not None:
        covariates["batch"] = list(map(str, batches))
    visits = []
    for at, (subject, label) in enumerate(zip(subjects, labels, strict=True)):
        own = {name: values[at] for name, values in covariates.items()}
        visits.append(Visit(str(subject), str(at), names[int(label)], own.get("batch", ""), own))
    return Classes(visits, names, {name: at for at, name in enumerate(names)})


def evaluation_of(values, classes):
    return Evaluation(Features(classes.keys, values, None, "standard"), classes, Svm(), 0)
