"""The ten real studies, started as their analysts would: `levelgate init`, then defaults."""

import shutil
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from benchmarks.common import SHARED, WORK, command
from levelgate.cohort.init import write_sheet_and_config
from levelgate.io.tsv import read_table

STUDIES = {
    "aml": "aml/tube4.csv",
    "bcrxl": "studies/bcrxl/sheet.csv",
    "covid": "studies/covid/sheet.csv",
    "crohn": "crohn/samples.csv",
    "hvtn": "studies/hvtn/sheet.csv",
    "itn": "studies/itn/sheet.csv",
    "marrow": "studies/marrow/sheet.csv",
    "melanoma": "studies/melanoma/sheet.csv",
    "pig": "studies/pig/sheet.csv",
    "relapse": "studies/relapse/sheet.csv",
}
LINEAGE = "CD3 CD45 CD4 CD20 CD33 CD123 CD14 IgM HLA-DR CD7"
SIGNALLING = "pNFkB pp38 pStat5 pAkt pStat1 pSHP2 pZap70 pStat3 pSlp76 pBtk pPlcg2 pErk pLat pS6"
# What the analysts of these studies would add.
DESIGNS: dict[str, dict[str, Any]] = {
    "bcrxl": {"channels": LINEAGE.split(), "state_markers": SIGNALLING.split()},
    "covid": {"outcome": "age"},
    "melanoma": {"reference": "nonresponder"},
    "pig": {"adjust": ["batch", "sex"]},
    "relapse": {"outcome": {"time": "time_days", "event": "status"}},
}


def start(name: str, folder: Path, data: Path = SHARED / "data", **settings: Any) -> Path:
    """Run `init` on a study's files, and fill in its sheet. Returns the configuration's path."""
    known = pd.read_csv(data / STUDIES[name], dtype=str)
    files = (data / STUDIES[name]).parent
    if name == "aml":  # Its folder also holds other tubes of a few subjects.
        known.columns = pd.Index(["file", "tube", "subject", "condition"])
        files, source = folder / "files", files / "fcs"
        files.mkdir(parents=True, exist_ok=True)
        for file in known.file:
            shutil.copyfile(source / file, files / file)
    config, sheet = folder / "config.yaml", folder / "samples.csv"
    for path in config, sheet:
        path.unlink(missing_ok=True)
    write_sheet_and_config(files, folder)
    filled = pd.read_csv(sheet, dtype=str)[["file", "tube"]]
    filled = filled.merge(known.drop(columns="tube", errors="ignore"), on="file")
    filled.to_csv(sheet, index=False)
    written = yaml.safe_load(config.read_text()) | {"name": f"study_{folder.name}"}
    config.write_text(yaml.safe_dump(written | settings))
    return config


def _run(name: str, folder: str, **settings: Any) -> None:
    seconds = command("run", "--cores", 2, "--configfile", start(name, WORK / folder, **settings))
    out = WORK / "results" / f"study_{folder}"
    channels = (read_table(out / "tables/channels.tsv").use != "none").sum()
    print(f"{folder}: {channels} channels, {seconds:.0f} s")
    types = read_table(out / "tables/population_types.tsv")
    by_events = types.stability @ types.mean_share
    print(f"Stability: median {types.stability.median():.2f}, weighted by share {by_events:.2f}")
    print((out / "headline.txt").read_text(), end="\n\n", flush=True)


def defaults() -> None:
    """Each study's headline, from its sheet alone."""
    for name in STUDIES:
        _run(name, name)


def designs() -> None:
    """The same, with the few lines of configuration that a study's design calls for."""
    for name, settings in DESIGNS.items():
        _run(name, f"{name}_design", **settings)


BENCHMARKS = [defaults, designs]
