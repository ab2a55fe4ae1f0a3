"""The manual's commands, settings, code and links."""

import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise

import pandas as pd
import pytest
import yaml
from cohorts import ROOT, levelgate, write_cohort

from levelgate.errors import Problems
from levelgate.pipeline.settings import load_settings

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    pattern = rf"^```{language}\n(.*?)^```"
    return [block for page in PAGES for block in re.findall(pattern, page.read_text(), re.M | re.S)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds what the examples name: my_files, sample.fcs, new.csv, a model and a release."""
    path = tmp_path_factory.mktemp("docs")
    sheet = write_cohort(path / "my_files", range(1, 9), ["6"], 1500)
    shutil.copy(path / "my_files/0014.fcs", path / "sample.fcs")
    sheet.assign(file="my_files/" + sheet.file).to_csv(path / "new.csv", index=False)
    shutil.copytree(path / "my_files", path / "download/release")
    sheet.to_csv(path / "download/release/AML.csv", index=False)
    shutil.make_archive(path / "FR-FCM-ZZYA", "zip", path / "download")
    shutil.copytree(ROOT / "config", path / "config")
    (path / "results/my_files").mkdir(parents=True)
    shutil.copy(ROOT / "tests/stored/model_format_1.npz", path / "results/my_files/model.npz")
    return path


@pytest.mark.slow
def test_commands(folder):
    """Workflow runs are dry here, and real in the other tests. CI itself runs the set-up line."""
    lines = [
        shlex.split(line, comments=True) for block in blocks("sh") for line in block.splitlines()
    ]
    commands = [words for words in lines if words[0] in ("levelgate", "snakemake")]
    assert len(commands) > 8
    for program, *arguments in sorted(commands, key=lambda words: words[1] != "init"):
        arguments = ["run", *arguments] if program == "snakemake" else arguments
        levelgate(folder, *arguments, *["-n"] * (arguments[0] == "run"))
        if arguments[0] == "init":
            sheet = pd.read_csv(folder / "samples.csv")
            sheet.assign(condition=["aml", "normal"] * 4).to_csv(
                folder / "samples.csv", index=False
            )
            config = folder / "config.yaml"
            config.write_text(config.read_text().replace("positive:\n", "positive: aml\n"))


def test_python(folder):
    subprocess.run([sys.executable, "-c", "\n".join(blocks("python"))], cwd=folder, check=True)
    assert (folder / "tree.png").stat().st_size > 10_000


@pytest.mark.parametrize("block", blocks("yaml"), ids=lambda block: block.split(":")[0])
def test_settings(block):
    load_settings(yaml.safe_load(block), problems := Problems())
    assert problems.found == []


def test_links():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    ]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_rule_graph_has_only_true_edges(tmp_path):
    tiny = "simulation={subjects: 24, tubes: [6]}", "export={fcs: true}"
    drawn = levelgate(tmp_path, "run", "--rulegraph", "mermaid-js", "--config", *tiny)
    names = dict(re.findall(r"(id\d+)\[(\w+)\]", drawn))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(id\d+) --> (id\d+)", drawn)}
    chains = [line.strip().split(" --> ") for line in blocks("mermaid")[0].splitlines()[1:]]
    assert {edge for chain in chains for edge in pairwise(chain)} <= edges
