"""What each column of a file is: a marker, scatter, a channel for gating, or no measurement.

The header speaks first, then the names of the other columns, then the values.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levelgate.io.channels import SPECTRAL_DYE, Channel, preference
from levelgate.io.markers import is_dye, is_familiar, marker_in, plain
from levelgate.io.value_scale import TRANSFORM_WORDS
from levelgate.preprocess import column_values

MARKER, SCATTER, NOTHING = "marker", "scatter", "nothing"
VIABILITY, DNA, BEADS = "viability", "dna", "beads"  # Each is also a kind of gate.


class Role(NamedTuple):
    kind: str
    reason: str

    @property
    def defines_populations(self) -> bool:
        return self.kind in (MARKER, SCATTER)


_BOOKKEEPING = re.compile(
    r"(?:computed.|acquisition.|delta.?)?time(?:stamp|step|\d|[-_. ]?(?:[lm]sw|\(.*\)|s|sec))?"
    r"|hdr-.*|unused\d*|unnamed: \d+|x|y|\.*\d|.*width|(?:cell|event).?length|event.?number.*"
    r"|(?:event|cell|row|file|sample|orig(?:inal)?|drop|patient|subject|well)?[-_. ]?"
    r"(?:#|id|no\.?|num|number|count|index|names?)"
    r"|events?|row|column|center|offset|residual|amplitude|sort(?:ed|[-_. ].*|(?-i:[A-Z]).*)?"
    r"|saturated|(?:plate|batch)(?:[-_. \d].*|id|no|name)?|age|",
    re.I,
)
_COMPUTED = re.compile(
    r"umap|t.?sne|opt.?sne|visne|phate|trimap|pacmap|embed|flowsom|phenograph|leiden|louvain"
    r"|cluster(?!in\b| of diff)|pseudotime|goodvsbad|mahalanobis|score$"
    r"|dist(?:ance)?(?![a-z])"
    r"|^(?:label|population|gate)s?$",
    re.I,
)
_COMPONENT = re.compile(r"(pca?|dc|dim)[-_. ]?(\d+)", re.I)
_DERIVED = re.compile(
    rf"{TRANSFORM_WORDS}|(?:re)?scaled|norm(?:alised|alized)?|aligned|corrected|noisered|raw", re.I
)
_VIABILITY = re.compile(
    r"(?<![a-z])(?:live|dead(?!.?box)|livedead|l[/._-]?d|7.?a[ad]d|dapi|vivid|lvd|via|amine)"
    r"(?![a-z0-9])|viab|vitality|zombie|ghost|propidium|sytox|cisplatin|fixable|(?<![a-z])fv[ds]"
    r"|viadye|viakrome|viobility|draq.?7|to.?pro.?\d|helix.?np|glocell|calcein"
    r"|^(?:pi|aqua|cispt|nir|near.?ir)$",
    re.I,
)
_UNUSED = re.compile(
    r"(?:empty|blank|unused|unstained|none|na|open|background|bckg|bkg|contam[a-z]*|conta|environ[a-z]*"
    r"|noise|af|afcolou?r|autofluor[a-z]*)\d*a?"
)
_BARCODE = re.compile(r"barcod|temal|mdota|(?<![a-z])(?<!hla.)(?:m?bc|mcb|bar)(?![a-z])", re.I)
_DNA = re.compile(r"dna(?![a-z]|.?pk)|intercal|iridium", re.I)
_BACKGROUND_ELEMENTS = {"Ar", "Arar", "Xe", "Cs", "Ba", "Pb", "Bckg"}
_ARRAY_DETECTOR = re.compile(r"(?:UV|V|B|YG|R|IR)\d{1,2}(?: \(\d+\))?-[AH]")


def roles(
    channels: Sequence[Channel], files: Sequence[np.ndarray] = (), prefer_raw: bool = False
) -> list[Role]:
    """One role for each channel. `files` holds some events of each, with NaN for a lacking one.

    `prefer_raw` chooses a detector's uncompensated measurement where a file has both.
    """
    found = [_by_header(channel) for channel in channels]

    def revise(reasons: dict[int, str]) -> None:
        for at, reason in reasons.items():
            found[at] = Role(NOTHING, reason)

    def having(*kinds: str) -> dict[int, Channel]:
        return {at: channels[at] for at, role in enumerate(found) if role.kind in kinds}

    revise(_components(having(MARKER)))
    revise(_not_detectors(having(MARKER), files))
    revise(_named_after_another(having(MARKER, SCATTER, VIABILITY, DNA, BEADS)))
    revise(column_values.not_measurements(having(MARKER, SCATTER), files))
    measured = having(MARKER, SCATTER, VIABILITY)
    revise(_other_measurements(measured, has_small_particles(channels, files), prefer_raw))
    revise(_raw_spectra(having(MARKER)))
    revise(_antibody_barcodes(having(MARKER), files))
    revise(_unstained(having(MARKER), files))
    if not having(MARKER):  # A study of viability or of the cell cycle.
        for at in having(VIABILITY, DNA):
            found[at] = Role(MARKER, "the only kind of stain in the panel")
    return found


def has_small_particles(channels: Sequence[Channel], files: Sequence[np.ndarray]) -> bool:
    """Bacteria and vesicles give pulses so short that the area, unlike the height, is often 0."""
    at_zero = {
        (channel.detector, channel.measurement): np.mean(column_values.pooled(files, at) <= 0)
        for at, channel in enumerate(channels)
        if channel.is_scatter and len(column_values.pooled(files, at))
    }
    return any(
        0.1 < share < 1 and at_zero.get((detector, "height"), 1) < 0.01
        for (detector, measurement), share in at_zero.items()
        if measurement == "area"
    )


def _by_header(channel: Channel) -> Role:
    if channel.kind in ("time", "index", "classification", "electronic volume"):
        return Role(NOTHING, f"its $PnTYPE is {channel.kind}")
    if channel.measurement == "width":
        return Role(NOTHING, "pulse width")
    stem = Channel(channel.name.removesuffix("-T") + "-A")
    is_time_to_peak = channel.name.endswith("-T") and (not stem.stain or "(" in stem.name)
    if is_time_to_peak or (channel.feature and not channel.measurement):
        return Role(NOTHING, "a feature of the image or pulse, not an intensity")
    if not is_familiar(channel.marker) and not channel.element:
        if _BOOKKEEPING.fullmatch(channel.own_name):
            return Role(NOTHING, "time, an index or other bookkeeping")
        if _COMPUTED.search(channel.name):
            return Role(NOTHING, "computed by another program")
    if channel.is_scatter:
        return Role(SCATTER, "scatter")
    if _VIABILITY.search(channel.stain or (channel.marker if channel.is_labelled else "")):
        return Role(VIABILITY, "a viability stain, for gating")
    if _BARCODE.search(channel.stain):
        return Role(NOTHING, "a barcode")
    if channel.is_metal:
        return _mass_role(channel)
    if re.fullmatch(r"dna[12]", plain(channel.stain)):  # In a table that names no isotopes.
        return Role(DNA, "DNA, for gating")
    if _UNUSED.fullmatch(plain(channel.stain)):
        return Role(NOTHING, "labelled as holding no stain")
    return Role(MARKER, "a stained marker" if channel.stain else "a fluorescence detector")


def _mass_role(channel: Channel) -> Role:
    stain, element = channel.stain, channel.element
    is_antibody = is_familiar(stain)
    if element == "Pd" and not is_antibody:
        return Role(NOTHING, "a barcode")
    if element == "Ir" or _DNA.match(stain):
        return Role(DNA, "DNA, for gating")
    is_bead_mass = element == "Ce" and "140" in f"{channel.name} {channel.marker}"
    if not is_antibody and (re.search(r"bead|^eq", stain, re.I) or (is_bead_mass and not stain)):
        return Role(BEADS, "normalisation beads, for gating")
    if _UNUSED.fullmatch(plain(stain)) or (element in _BACKGROUND_ELEMENTS and not is_antibody):
        return Role(NOTHING, "background, or an empty mass")
    if not stain and element in ("Pt", "Rh", "Sn", "I", "Os", "Ce"):
        return Role(NOTHING, "no marker is named for it")
    return Role(MARKER, "a stained marker" if stain else "a mass channel")


def _components(markers: dict[int, Channel]) -> dict[int, str]:
    """`PC5` is a principal component beside `PC1` and `PC2`, and otherwise a dye."""
    series: dict[str, dict[int, int]] = defaultdict(dict)
    for at, channel in markers.items():
        if (found := _COMPONENT.fullmatch(channel.name)) and not is_familiar(channel.marker):
            series[found[1].lower()][int(found[2])] = at
    places = [at for own in series.values() if {1, 2} <= own.keys() for at in own.values()]
    return dict.fromkeys(places, "computed by another program")


def _not_detectors(markers: dict[int, Channel], files: Sequence[np.ndarray]) -> dict[int, str]:
    """Where the instrument names all its detectors in one way, other columns were added later."""
    has_isotopes = sum(bool(channel.element) for channel in markers.values()) >= 2
    detectors = {
        at
        for at, channel in markers.items()
        if channel.element or (channel.has_pulse_suffix and not has_isotopes)
    }
    rest = {at: channel for at, channel in markers.items() if at not in detectors}
    # In a table, only the unnamed detectors may have kept their own names.
    if not detectors or any(is_familiar(channel.name) for channel in rest.values()):
        return {}
    others = [
        at
        for at, channel in rest.items()
        if marker_in(channel.name) and not channel.kind and not is_familiar(channel.stain)
        if not is_dye(channel.name) and not is_dye(channel.marker)
    ]
    # Where no detector has a label, or the column has one of its own, it may be a rare marker.
    is_unlabelled = not any(markers[at].stain for at in detectors)
    stained = [
        at
        for at in others
        if is_unlabelled or markers[at].is_labelled
        if column_values.has_own_stain(files, at, sorted(detectors))
    ]
    if stained and is_unlabelled:
        return {}
    added = [at for at in others if at not in stained]
    return dict.fromkeys(added, "named like neither a detector nor a marker")


def _named_after_another(measured: dict[int, Channel]) -> dict[int, str]:
    """Such as `CD3_asinh` beside `CD3`."""
    names = {plain(channel.name): channel.name for channel in measured.values()}
    reasons = {}
    for at, channel in measured.items():
        stem = plain(_DERIVED.sub("", channel.name))
        if stem != plain(channel.name) and stem in names:
            reasons[at] = f"derived from {names[stem]}"
    return reasons


def _other_measurements(
    measured: dict[int, Channel], prefer_height: bool, prefer_raw: bool
) -> dict[int, str]:
    """Each detector counts once."""
    by_detector = defaultdict(list)
    for at, channel in measured.items():
        by_detector[channel.detector].append(at)

    def order(at: int) -> tuple[bool, ...]:
        channel = measured[at]
        is_unwanted_area = prefer_height and channel.measurement != "height"
        return prefer_raw and channel.is_compensated, is_unwanted_area, *preference(channel)

    reasons = {}
    for places in by_detector.values():
        best = measured[min(places, key=order)]
        why = " (the particles are too small for areas)" if prefer_height else ""
        for at in places:
            channel = measured[at]
            # `HLA-A` and `HLA-H` are two markers, not the area and height of one.
            is_other_marker = is_familiar(channel.stain) and channel.stain != best.stain
            if channel != best and not (is_other_marker and not channel.marker):
                reasons[at] = f"the same detector as {best.name}{why}"
    return reasons


def _is_unmixed(channel: Channel) -> bool:
    return channel.kind.startswith("unmixed") or channel.kind == SPECTRAL_DYE


def _raw_spectra(markers: dict[int, Channel]) -> dict[int, str]:
    """A spectral cytometer may store its detectors beside the dyes unmixed from them."""
    raw = {
        at
        for at, channel in markers.items()
        if channel.kind.startswith("raw")
        or (_ARRAY_DETECTOR.fullmatch(channel.name) and not channel.stain)
    }
    has_unmixed = any(
        _is_unmixed(channel) or (not channel.kind and is_dye(channel.name))
        for at, channel in markers.items()
        if at not in raw
    )
    return dict.fromkeys(raw, "a raw detector, beside the unmixed dyes") if has_unmixed else {}


def _antibody_barcodes(markers: dict[int, Channel], files: Sequence[np.ndarray]) -> dict[int, str]:
    """Such as `CD45_1`, `CD45_2` and `CD45_3`. A mass that every file has is a real stain."""
    antibodies = {
        at: plain(re.sub(r"(?<=\d)[-_ ]\d+$", "", channel.stain))
        for at, channel in markers.items()
        if channel.is_metal and channel.stain
    }
    repeats = Counter(antibodies.values())
    return {
        at: "a barcode: its antibody is on several masses, and only some files have this one"
        for at, antibody in antibodies.items()
        if repeats[antibody] >= 3 and column_values.is_on_or_off(files, at)
    }


def _unstained(markers: dict[int, Channel], files: Sequence[np.ndarray]) -> dict[int, str]:
    """In a labelled panel, a detector with no label is empty unless its values say otherwise."""
    # Unmixing makes a column only for a dye that the panel has.
    unnamed = [at for at, one in markers.items() if not one.stain and not _is_unmixed(one)]
    named = [
        at
        for at, channel in markers.items()
        if channel.stain and (channel.is_labelled or is_familiar(channel.name))
    ]
    reasons = {}
    if named and len(named) >= min(len(unnamed), 2):
        for at in unnamed:
            if markers[at].is_metal or not column_values.has_own_stain(files, at, named):
                reasons[at] = "no marker is named for it"
    return reasons
