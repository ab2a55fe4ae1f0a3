"""Which files guide the alignment of a tube's batches, and whether they are enough."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from levelgate.batches import SAMPLES
from levelgate.cohort.conditions import condition_key
from levelgate.cohort.controls import UNNAMED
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
    batches = by_batch(rows)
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
        for name, own in new.items():
            _require_a_mix(name, own)
        return _samples(new)
    guides: Guiding = {}
    stored = {condition_key(name): name for name in materials}
    for name, own in batches.items():
        controls = {row: condition_key(row.control) for row in own if row.control}
        if materials == [UNNAMED] and len(set(controls.values())) == 1:
            guides |= dict.fromkeys(controls, UNNAMED)
        elif usable := {row: stored[key] for row, key in controls.items() if key in stored}:
            guides |= usable
        elif controls or name not in known:
            marked = listing(dict.fromkeys(row.control for row in controls)) or "no row"
            raise InputError(
                f"Batch '{name}' has none of the model's controls ({listing(materials)}) in tube "
                f"{own[0].tube}: the sheet marks {marked} there. To align it with the model's "
                "batches, list its run of one of them as that subject, with yes in a column "
                "`control`."
            )
    return guides


def _require_a_mix(batch: str, rows: list[SheetRow]) -> None:
    if len(conditions := {row.condition for row in rows}) == 1 and all(conditions):
        raise InputError(
            f"Every sample of the new batch '{batch}' is '{rows[0].condition}'. Without controls, "
            "aligning it with the model's batches would remove what sets that condition apart. "
            "Use a model whose run had `normalisation: none`."
        )


def rows_to_draw(rows: Sequence[SheetRow]) -> list[SheetRow]:
    """Some of each batch: its controls, if all have one."""
    batches = by_batch(rows)
    controls = by_batch([row for row in rows if row.control])
    drawn = controls if len(controls) == len(batches) else batches
    return [row for own in drawn.values() for row in own[: max(_DRAWN // len(batches), 1)]]


def aligned_through(guiding: Guiding) -> str:
    if not guiding:
        return "the stored corrections"
    if SAMPLES in guiding.values():
        return "the samples themselves"
    return f"the controls ({listing(sorted(set(guiding.values())))})"


def describe_controls(guiding: Guiding) -> list[str]:
    """A line for each batch, in which a run under the wrong name or batch shows."""
    batches = by_batch([row for row in guiding if guiding[row]])
    return [
        f"  {name}: {listing(sorted(guiding[row] for row in own))}" for name, own in batches.items()
    ]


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
                "Aligning it through its own samples would remove what sets them apart. Give it "
                "the name of a like batch, or run the study with `normalisation: none`."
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
            f"{tube}, so nothing shows how they differ. Add one, or set `normalisation: none`."
        )
