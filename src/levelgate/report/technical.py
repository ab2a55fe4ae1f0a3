"""What the headline says of faults of acquisition, and of batches."""

import pandas as pd

from levelgate.errors import listing
from levelgate.populations.profiles import short_label
from levelgate.preprocess.acquisition import CLEANED, UNSTEADY

_MUCH = 0.25  # Of a marker's differences between samples.
_LARGE = 0.005  # A population's share.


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


def batch_remarks(table: pd.DataFrame | None, aligned_through: str) -> list[str]:
    """`table` is that of `batches_table`, if the run has several batches."""
    sentences = [f"The batches were aligned through {aligned_through}."] if aligned_through else []
    if table is None:
        return [f"Note: {one}" for one in sentences]
    markers, made = table[table.kind == "marker"], table[table.made_by_batch]
    if has_controls := markers.left_in_controls.notna().any():
        left = markers.left_in_controls.median()
        sentences.append(f"Of the differences between the controls' runs, {left:.0%} are left.")
    if markers.explained.notna().any():
        sentences.append(_of_markers(markers, has_controls))
    if len(made):
        each = (f"'{row.name}' ({100 * row.mean_share:.2g}%)" for row in made.itertuples())
        sentences.append(
            f"A batch made {len(made)} population{'s' * (len(made) > 1)}: {listing(each, 6)}."
        )
    is_grave = (made.mean_share >= _LARGE).any()
    if (is_grave or (markers.explained > _MUCH).any()) and not aligned_through:
        sentences.append(
            "If the batches differ only in how they were stained and measured, set "
            "`normalisation: batches`. If they also differ in biology, as in age, that would "
            "be removed too."
        )
    return [f"{'Warning' if is_grave else 'Note'}: {' '.join(sentences)}"] if sentences else []


def _of_markers(markers: pd.DataFrame, has_controls: bool) -> str:
    worst = markers.loc[markers.explained.idxmax()]
    typical, before = markers.explained.median(), markers.explained_before.dropna().median()
    earlier = "" if pd.isna(before) else f" ({before:.0%} before the alignment)"
    said = (
        f"Of a marker's differences between samples, the batch explains {typical:.0%} at the "
        f"median{earlier}, and at most {worst.explained:.0%} ({short_label(worst['name'])})."
    )
    if has_controls and worst.explained > _MUCH:
        said += (
            " The controls do not show that part, so it may be biology that goes with the batch."
        )
    return said
