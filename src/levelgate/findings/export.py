"""The findings as Gating-ML, under each file's own compensation and cleanup gates."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.cohort.paths import safe_names
from levelgate.findings.found import Finding, Limits
from levelgate.findings.outlines import Outline
from levelgate.findings.table import Listed
from levelgate.io.gatingml import Shape, gatingml


def export_findings(
    folder: Path, found: Sequence[Listed], tubes: Sequence[str], outlines: Mapping[str, Outline]
) -> pd.DataFrame:
    """Files whose gates are the same share one document. Returns that of each file."""
    index = []
    for safe_name, tube in safe_names(tubes).items():
        own = {number: one for number, one in enumerate(found, 1) if one.search.tube == tube}
        findings = {number: one.finding for number, one in own.items()}
        names: dict[bytes, str] = {}
        for file in next(iter(own.values())).search.files if own else []:
            content = _document(findings, outlines[file])
            if content not in names:
                names[content] = f"tube_{safe_name}.{len(names) + 1}.xml"
                (folder / names[content]).write_bytes(content)
            index.append((file, tube, names[content]))
    return pd.DataFrame(index, columns=["file", "tube", "document"])


def _document(findings: Mapping[int, Finding], outline: Outline) -> bytes:
    gates = dict(outline.cleanup)
    cleanup = ["", *gates][-1]

    def add(name: str, limits: list[Limits], parent: str, title: str) -> str:
        channels = [outline.channels[one.channel] for one in limits]
        box = np.transpose([outline.ends(one) for one in limits])[None]
        gates[name] = Shape(boxes=box, channels=channels, parent=parent, title=title)
        return name

    for number, finding in findings.items():
        parent = cleanup
        if finding.population:
            name = f"finding{number}_population"
            parent = add(name, finding.of_population, cleanup, finding.population)
        add(f"finding{number}", finding.own, parent, finding.name)
    return gatingml(gates, outline.matrix)
