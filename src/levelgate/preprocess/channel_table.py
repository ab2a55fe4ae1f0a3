"""What was made of each column of a tube's files: as a table, and in a few lines."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd

from levelgate.errors import listing
from levelgate.io.value_scale import LINEAR
from levelgate.preprocess.calibration import NO_MATRIX, Calibration
from levelgate.preprocess.survey import Decision

_LEFT_IN = {
    "beads": "Beads were left in",
    "dna": "Debris and doublets were left in",
    "singlets": "Doublets were left in",
    "viability": "Dead cells were left in",
}
_TRANSFORMED = "already transformed"
_WORTH_A_GATE = 0.005


def _decisions(calibration: Calibration) -> list[Decision]:
    """The channels that are used, in their order, then the others."""
    kept = "as the pinned calibration says"
    decisions = {c.name: Decision(c.name, c.stain, "", True, kept) for c in calibration.chosen}
    return list((decisions | {one.name: one for one in calibration.decisions}).values())


def transform_in_brief(calibration: Calibration, place: int) -> str:
    kind = calibration.transforms[place].kind
    is_linear = not calibration.scales or calibration.scales[place] == LINEAR
    if calibration.channels[place].transformed or (kind == "none" and not is_linear):
        return _TRANSFORMED
    return kind


def _counted(texts: Sequence[str], things: str) -> str:
    counts = Counter(texts)
    if len(counts) == 1:
        return texts[0]
    return "; ".join(f"{text} ({n} {things})" for text, n in counts.most_common())


def channel_table(calibration: Calibration, compensation: Sequence[Sequence[str]]) -> pd.DataFrame:
    """`compensation` holds, for each file, how each calibrated channel was compensated."""
    places = {channel.name: place for place, channel in enumerate(calibration.channels)}
    gates = {at: gate.settings.kind for gate in calibration.gates for at in gate.columns}
    rows = []
    for decision in _decisions(calibration):
        row = {"channel": decision.name, "marker": decision.marker}
        row["use"] = "populations" if decision.is_used else "none"
        row |= {"reason": decision.reason, "compensation": "", "transform": ""}
        if (place := places.get(decision.name)) is not None:
            if calibration.n_defining <= place < calibration.n_chosen:
                row["use"] = "state"
            row["compensation"] = _counted([own[place] for own in compensation], "files")
            row["transform"] = str(calibration.transforms[place])
            if transform_in_brief(calibration, place) == _TRANSFORMED:
                row["reason"] += f"; {_TRANSFORMED}"
            if place in gates:
                row["reason"] += f"; used by the {gates[place]} gate"
        rows.append(row)
    return pd.DataFrame(rows)


def _called(column: Decision, columns: Sequence[Decision]) -> str:
    """By its marker, unless its name shows that already or other columns share the marker."""
    is_shared = sum(one.marker == column.marker for one in columns) > 1
    name = column.name if is_shared or column.marker in column.name else column.marker
    return name or "unnamed"


def channel_lines(calibration: Calibration, compensation: Sequence[str]) -> list[str]:
    """`compensation` holds how each file as a whole is compensated."""
    used, left_out = defaultdict(list), defaultdict(list)
    for place, channel in enumerate(calibration.chosen):
        name = channel.stain or channel.short_name
        used[transform_in_brief(calibration, place)].append(name)
    for one in calibration.decisions:
        if not one.is_used:
            is_twin = one.reason.startswith(("the same detector", "derived from"))
            reason = "another form of a channel" if is_twin else one.reason
            left_out[reason].append(_called(one, calibration.decisions))
    wording = {"none": "linear"}
    lines = [f"Used, {wording.get(kind, kind)}: {listing(own, 60)}" for kind, own in used.items()]
    if state := calibration.chosen[calibration.n_defining :]:
        names = listing((one.stain or one.short_name for one in state), 60)
        lines.append(f"Of those, state markers: {names}")
    if left_out:
        each = (f"{listing(own, 8)} ({reason})" for reason, own in left_out.items())
        lines.append(f"Left out: {'; '.join(each)}")
    has_dyes = not all(channel.is_scatter or channel.is_metal for channel in calibration.chosen)
    if has_dyes and set(compensation) == {NO_MATRIX}:
        lines.append(
            "Nothing is compensated: the files hold no spillover matrix that names its channels. "
            "If they need one, set `compensation`."
        )
    elif has_dyes and compensation:
        lines.append(f"Compensation: {_counted(compensation, 'files')}")
    return lines


def left_in_notes(tube: str, calibration: Calibration) -> list[str]:
    """A sentence for each gate that the panel allows, the run lacks, and the events call for."""
    return [
        f"{_LEFT_IN[kind]}: a '{kind}' gate would remove about {share:.1%} of the events of "
        f"tube {tube}."
        for kind, share in calibration.left_in.items()
        if share >= _WORTH_A_GATE
    ]
