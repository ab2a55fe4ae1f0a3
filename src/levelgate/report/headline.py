"""The few sentences that a run ends with, and that open its report."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from levelgate.cohort.classes import Classes
from levelgate.cohort.design import StudyDesign
from levelgate.cohort.shuffling import LEVEL
from levelgate.errors import listing
from levelgate.evaluation.verdict import summary, verdict
from levelgate.findings.wording import of_findings
from levelgate.inference.confounding import design_warnings
from levelgate.inference.multiplicity import simes
from levelgate.inference.wording import Said, of_abundance, of_parents, of_state, table_warnings
from levelgate.report.technical import acquisition_remarks, batch_remarks


def headline(
    tables: Mapping[str, pd.DataFrame],
    design: StudyDesign,
    classes: Classes,
    why_no_classifier: str,
    few_subjects: str,
    is_simulated: bool,
    aligned_through: str = "",
) -> str:
    """One answer for all kinds of test together, a line for each kind, and the warnings.

    `tables` holds those that the design allows, by name.
    """
    opening = "Simulated cohort. " if is_simulated else ""
    technical = batch_remarks(tables.get("batches"), aligned_through)
    technical += acquisition_remarks(tables["qc"])
    if design.why_no_tests:
        types = tables["population_types"]
        found = f"{len(types)} population{'s' if len(types) > 1 else ''}"
        lines = [f"{opening}Found {found}. No tests and no classifier: {design.why_no_tests}."]
        return _with_remarks(lines + technical, design, _lost_wishes(tables["unapplied_names"]))

    n_tubes = tables["population_types"].tube.nunique()
    parts = {"Gates": of_findings(tables["findings"], design, n_tubes)}
    parts["Abundance"] = of_abundance(tables["differences"], design)
    if len(tables["parent_differences"]):
        parts["Within parents"] = of_parents(tables["parent_differences"], design)
    parts["State"] = of_state(tables["states"], design)
    warnings = _lost_wishes(tables["unapplied_names"]) + design_warnings(design)
    warnings += table_warnings(tables["differences"], tables["population_types"])
    scores, is_in_doubt = "", False
    if not why_no_classifier:
        brief = summary(tables["scores"], few_subjects)
        said = verdict(brief, tables["other_splits"], tables["chance"], classes)
        parts["Classifier"] = Said(said.p_value, said.finding)
        warnings, scores, is_in_doubt = warnings + said.warnings, said.scores, said.is_in_doubt

    p_value = float(simes(np.array([part.p_value for part in parts.values()])))
    lines = [opening + _answer(p_value, design, is_in_doubt)]
    for kind, part in parts.items():
        finding = part.finding
        if p_value > LEVEL >= part.p_value:
            finding = (
                f"a lead only (p = {part.p_value:.2g}), which does not hold when every kind of "
                "test is allowed for."
            )
        lines.append(f"{kind}: {finding} {part.clearest}".strip())
    if why_no_classifier:
        lines.append(f"No classifier: {why_no_classifier}.")
    else:
        lines[-1] += f" {scores}"
    return _with_remarks(lines + technical, design, warnings)


def _with_remarks(lines: list[str], design: StudyDesign, warnings: list[str]) -> str:
    notes = [f"Note: {note}" for note in design.notes]
    return "\n".join([*lines, *notes, *(f"Warning: {warning}" for warning in warnings)])


def _lost_wishes(unapplied: pd.DataFrame) -> list[str]:
    lines = []
    for (setting, reason), own in unapplied.groupby(["setting", "reason"], sort=False):
        names = listing(f"'{name}'" for name in own["name"].unique())
        lines.append(f"`{setting}` is not applied to {names}: {reason}")
    return lines


def _answer(p_value: float, design: StudyDesign, is_in_doubt: bool) -> str:
    if np.isnan(p_value):
        return "No finding: this design cannot reach significance, for the reasons below."
    evidence = f"p = {p_value:.2g}, for all tests together"
    if p_value > LEVEL:
        return f"No finding: nothing goes beyond chance ({evidence})."
    claim = (
        "conditions differ" if design.kind == "groups" else f"cells vary with {design.outcome.name}"
    )
    doubt = ", but this may be an artefact: see the warnings" if is_in_doubt else ""
    return f"The {claim} ({evidence}){doubt}."
