"""The ten real studies, started as their analysts would: `levelgate init`, then defaults."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml

from benchmarks.common import SHARED, WORK, command
from levelgate.cohort.init import write_sheet_and_config
from levelgate.io.tsv import read_table


@dataclass
class Study:
    sheet: str
    positive: str
    is_paired: bool = False


STUDIES = {
    "aml": Study("aml/tube4.csv", "aml"),
    "bcrxl": Study("studies/bcrxl/sheet.csv", "BCR-XL", is_paired=True),
    "covid": Study("studies/covid/sheet.csv", "COVID"),
    "crohn": Study("crohn/samples.csv", "CD"),
    "hvtn": Study("studies/hvtn/sheet.csv", "class1"),
    "itn": Study("studies/itn/sheet.csv", "Group1"),
    "marrow": Study("studies/marrow/sheet.csv", "WNV"),
    "melanoma": Study("studies/melanoma/sheet.csv", "responder"),
    "pig": Study("studies/pig/sheet.csv", "Late"),
    "relapse": Study("studies/relapse/sheet.csv", "relapse"),
}


def start(name: str, folder: Path, data: Path = SHARED / "data") -> Path:
    """Run `init` on a study's files, and fill in its sheet. Returns the configuration's path."""
    study = STUDIES[name]
    known = pd.read_csv(data / study.sheet, dtype=str)
    files = (data / study.sheet).parent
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
    if study.is_paired:
        filled["visit"] = filled.condition
    filled.to_csv(sheet, index=False)
    filled_in = {"name": f"study_{name}", "positive": study.positive}
    settings = yaml.safe_load(config.read_text()) | filled_in
    config.write_text(yaml.safe_dump(settings))
    return config


def defaults() -> None:
    """Each study's populations, how many differ, and its headline."""
    for name in STUDIES:
        seconds, _ = command("run", "--cores", 2, "--configfile", start(name, WORK / name))
        out = WORK / "results" / f"study_{name}"
        tests = read_table(out / "tables/differences.tsv")
        classifier = read_table(out / "tables/chance.tsv").iloc[0]
        markers = (read_table(out / "tables/channels.tsv").use == "populations").sum()
        print(
            f"| {name} | {markers} | {len(tests)} | {(tests.p_adjusted <= 0.05).sum()} "
            f"| {classifier.f1:.2f} | {classifier.chance_f1:.2f} | {classifier.auc:.2f} "
            f"| {classifier.p_value:.2g} | {seconds:.0f} s |",
            (out / "headline.txt").read_text(),
            sep="\n",
            flush=True,
        )


BENCHMARKS = [defaults]
