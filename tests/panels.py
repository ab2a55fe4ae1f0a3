"""Small files with four populations, under any names, and the calibrations made from them."""

import numpy as np
import pandas as pd
from fcs_files import data_set

from levelgate.io.source import Source
from levelgate.preprocess.calibrate import calibrate
from levelgate.settings.preparation import Preparation

POSITIVE_IN = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1], [0, 1, 0, 1]])
FLOW = ["FITC-A=CD3", "PE-A=CD4", "PerCP-A=CD8", "APC-A=CD19"]
MASS = ["Pr141Di=141Pr_CD3", "Nd145Di=145Nd_CD4", "Nd146Di=146Nd_CD8", "Nd142Di=142Nd_CD19"]
MARKERS = ["CD3", "CD4", "CD8", "CD19"]


def stains(names=FLOW, n=600, seed=0, mass=False):
    """Columns by "name=marker", with the values of a digital cytometer or ion counts."""
    rng = np.random.default_rng(seed)
    is_positive = POSITIVE_IN[rng.choice(4, n, p=[0.4, 0.3, 0.2, 0.1])]
    bright = is_positive * rng.lognormal(5 if mass else 9, 0.3, (n, 4))
    noise = np.maximum(rng.normal(0, 1, (n, 4)), 0) if mass else rng.normal(0, 60, (n, 4))
    return dict(zip(names, (bright + noise).T, strict=False))


def noise(mean=0, spread=60, n=600, seed=99):
    return np.random.default_rng(seed).normal(mean, spread, n)


def save(path, columns, **keywords):
    """As FCS with a range of 18 bits, or as CSV. A key of `columns` is "name" or "name=marker"."""
    if path.suffix == ".csv":
        pd.DataFrame(columns).to_csv(path, index=False)
        return Source(str(path))
    names, stated = [], {}
    for n, key in enumerate(columns, 1):
        name, _, marker = key.partition("=")
        names.append(name)
        stated |= {f"$P{n}R": 2**18, f"$P{n}S": marker or None}
    rows = np.column_stack(list(columns.values()))
    path.write_bytes(data_set(rows, names, "F", 32, keywords=stated | keywords))
    return Source(str(path))


def calibration_of(*sources, **settings):
    return calibrate(Preparation(**settings), "1", sources)


def cleaned(calibration, source):
    return calibration.clean(calibration.read(source), "file")


def used(calibration):
    return {channel.name for channel in calibration.chosen}


def names(keys):
    return {key.partition("=")[0] for key in keys}
