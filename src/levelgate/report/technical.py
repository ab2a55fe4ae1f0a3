"""What the headline says of faults of acquisition, and of batches."""

import pandas as pd

from levelgate.errors import listing
from levelgate.preprocess.acquisition import CLEANED, UNSTEADY

_MUCH = 0.25  # Of a marker's differences between samples.


def acquisition_remarks(qc: pd.DataFrame) -> list[str]:
    lines = []
    if len(cleaned := qc[qc.acquisition == CLEANED]):
        most = (cleaned.dropped_acquisition / cleaned.events_in_file).max()
        lines.append(
            f"Note: Faults of acquisition were removed from {len(cleaned)} of {len(qc)} files, "
            f"at most {100 * most:.2g}% of a file's events: {listing(cleaned.file, 4)}."
        )
    if len(unsteady := qc[qc.acquisition == UNSTEADY]):
        lines.append(
            f"Warning: The signal changes for too long to tell which part is sound in "
            f"{listing(unsteady.file, 4)}. Nothing was removed there: see figures/acquisition.pdf."
        )
    return lines


def batch_remarks(table: pd.DataFrame, aligned_through: str) -> list[str]:
    """`table` is that of `batches_table`."""
    markers, made = (
        table[table.kind == "marker"].dropna(subset="explained"),
        table[table.made_by_batch],
    )
    sentences = [f"The batches were aligned through {aligned_through}."] if aligned_through else []
    if len(markers):
        worst = markers.loc[markers.explained.idxmax()]
        typical, before = markers.explained.median(), markers.explained_before.median()
        earlier = "" if pd.isna(before) else f" ({before:.0%} before the alignment)"
        sentences.append(
            f"Of a marker's differences between samples, the batch explains {typical:.0%} at the "
            f"median{earlier}, and at most {worst.explained:.0%} ({worst['name']})."
        )
    if len(made):
        names = listing((f"'{name}'" for name in made["name"]), 6)
        sentences.append(f"A batch made {len(made)} population{'s' * (len(made) > 1)}: {names}.")
    if len(made) and aligned_through:
        sentences.append("What the alignment has left may be biology that goes with the batch.")
    is_much = bool(len(made) or (markers.explained > _MUCH).any())
    if is_much and not aligned_through:
        sentences.append(
            "If the batches differ only in how they were stained and measured, set "
            "`normalisation: batches`. If they also differ in biology, as in age, that would "
            "be removed too."
        )
    return [f"{'Warning' if len(made) else 'Note'}: {' '.join(sentences)}"] if sentences else []
