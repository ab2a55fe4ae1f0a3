"""Which files guide the alignment of a tube's batches, and whether they are enough."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from levelgate.batches import SAMPLES
from levelgate.cohort.samples import SheetRow
from levelgate.errors import InputError, listing
from levelgate.preprocess.guide import Guide

Guiding = dict[SheetRow, str]  # Each with its material.

FEWEST_SUBJECTS = 3  # Of a batch that is aligned through its own samples.
_DRAWN = 32
_IN_ALL, _FEWEST, _MOST = 240, 4, 24  # Guiding samples: of a tube, and of each batch.


def by_batch(rows: Sequence[SheetRow]) -> dict[str, list[SheetRow]]:
    """Each batch's rows in a fixed random order."""
    batches = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.batch, row.random_bits)):
        batches[row.batch].append(row)
    return dict(batches)


def guiding_rows(rows: Sequence[SheetRow]) -> Guiding:
    """Of one tube: its controls or, without any, some samples of each batch."""
    _require_batches(rows)
    if len(batches := by_batch(rows)) == 1:
        return {}
    if controls := [row for row in rows if row.control]:
        _require_links(controls, list(batches))
        return {row: row.control for row in controls}
    return _samples(batches)


def further_guiding_rows(
    rows: Sequence[SheetRow], known: Collection[str], materials: list[str]
) -> Guiding:
    """For a stored alignment. A batch with controls is always fitted."""
    _require_batches(rows)
    batches = by_batch(rows)
    if materials == [SAMPLES]:
        new = {name: own for name, own in batches.items() if name not in known}
        return _samples(new)
    guides: Guiding = {}
    for name, own in batches.items():
        controls = [row for row in own if row.control]
        if len(materials) == len({row.control for row in controls}) == 1:
            guides |= dict.fromkeys(controls, materials[0])
        elif usable := {row: row.control for row in controls if row.control in materials}:
            guides |= usable
        elif controls or name not in known:
            raise InputError(
                f"Batch '{name}' has none of the model's controls ({listing(materials)}) in tube "
                f"{own[0].tube}, so it cannot be aligned with the model's batches. Add its run of "
                "one of them to the sheet, as that subject, with yes in a column `control`."
            )
    return guides


def rows_to_draw(rows: Sequence[SheetRow]) -> list[SheetRow]:
    """Some of each batch: its controls, if all have one."""
    batches = by_batch(rows)
    controls = by_batch([row for row in rows if row.control])
    drawn = controls if len(controls) == len(batches) else batches
    return [row for own in drawn.values() for row in own[: max(_DRAWN // len(batches), 1)]]


def guides_of(rows: Guiding) -> list[Guide]:
    return [Guide(row.file, row.source_in_batch, material) for row, material in rows.items()]


def _require_batches(rows: Sequence[SheetRow]) -> None:
    if lacking := [row.file for row in rows if not row.batch]:
        raise InputError(
            f"Batches are to be aligned, but the sheet gives none for {listing(lacking)}. Fill in "
            "its column `batch`."
        )


def _samples(batches: dict[str, list[SheetRow]]) -> Guiding:
    each, rows = min(max(_IN_ALL // max(len(batches), 1), _FEWEST), _MOST), []
    for name, own in batches.items():
        own = [row for row in own if not row.control] or own
        if len({row.subject for row in own}) < FEWEST_SUBJECTS:
            raise InputError(
                f"Batch '{name}' has under {FEWEST_SUBJECTS} subjects in tube {own[0].tube}. "
                "Aligning it through its own samples would remove what sets them apart. Count it "
                "with a like batch, or leave the batches unaligned."
            )
        rows += own[:each]
    return dict.fromkeys(rows, SAMPLES)


def _require_links(controls: Sequence[SheetRow], batches: list[str]) -> None:
    """Every batch must share a control with the first, or with one that does, and so on."""
    linked, tube = {controls[0].batch}, controls[0].tube
    for _ in batches:
        materials = {row.control for row in controls if row.batch in linked}
        linked |= {row.batch for row in controls if row.control in materials}
    if lacking := [f"'{name}'" for name in batches if name not in {row.batch for row in controls}]:
        raise InputError(
            f"The sheet marks controls, but batch {listing(lacking)} has none in tube {tube}. Add "
            "it, or set `normalisation: none`. To align the batches through the samples instead, "
            "`exclude` the controls and set `normalisation: batches`."
        )
    if apart := [f"'{name}'" for name in batches if name not in linked]:
        raise InputError(
            f"Batch {listing(apart)} shares no control with batch '{controls[0].batch}' in tube "
            f"{tube}. A control is one material that is run in each batch: give its runs the same "
            "subject. If the column `control` marks healthy subjects, rename it."
        )
