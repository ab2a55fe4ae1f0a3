"""Reading a channel's label: which part is the marker, and which the dye, isotope or detector."""

import re
from functools import cache
from unicodedata import normalize

_GAP = r"[-_.,;:/ ]"
_ELEMENTS = (
    "ArAr|Ar|Y|Ru|Rh|Pd|Cd|In|Sn|Te|I|Xe|Cs|Ba|La|Ce|Pr|Nd|Pm|Sm|Eu|Gd|Tb|Dy|Ho|Er|Tm|Yb|Lu|Hf|Ta"
    "|Os|Ir|Pt|Au|Pb|Bi|BCKG"
)
_MASS = r"(?:80|89|9\d|1\d\d|20\d)"
# `Cd110` is cadmium and `CD110` an antigen, so an element before its mass must have its own case.
_ISOTOPE = re.compile(
    rf"(?<![a-zA-Z0-9])\(?(?:(?P<first>{_ELEMENTS}){_MASS}|{_MASS}(?P<last>(?i:{_ELEMENTS})))\)?"
    r"(?P<unit>D[id])?(?![a-z0-9])"
)
_COUNTS = re.compile(r"\(?(?<![a-z])([a-z]{1,4})\d{2,3}\)?d[id]\b|\(\d+:\d+\)d[id]\b", re.I)
_CADMIUM = re.compile(r"Cd(?:106|108|11[0-6])")

_NUMBERED_DYES = (
    rf"BU?V|BB|BYG|R[BYV]|AF|Ax?|Alexa(?:{_GAP}?Fluor)?|eF(?:luor)?|Q(?:dot)?|SB[BVY]?|DL|DyLight"
    rf"|[ic]Fluor(?:{_GAP}?[a-z]{{1,3}})?|CF|Atto|Vio(?:Bright)?|Fire|Dazzle|Spark{_GAP}?[a-z]*"
    rf"|Nova(?:{_GAP}?[a-z]+){{0,2}}|(?:Super|Star|Kiravia){_GAP}?(?:Bright|Blue){_GAP}?[a-z]*"
    rf"|(?:Brilliant|Real){_GAP}?[a-z]*"
)
_WAVELENGTH = r"(?:3[5-9]|[4-7]\d|8[0-5])\d"
_DYE = (
    rf"FITC|R?PE|APC|PerCP|ECD|RD1|PC5{_GAP}?5|PC[57]|Cy(?:5{_GAP}?5|[357])|AmCyan|KrO|KO|PB(?:{_GAP}?450)?"
    rf"|(?:Pac(?:ific)?|Krome|Cascade|Vio){_GAP}?(?:Blue?|Orange|Green|Yellow|B|O)"
    rf"|(?:Texas|Tx){_GAP}?R(?:ed)?|(?:BD{_GAP})?Horizon|VioBright"
    rf"|(?:{_NUMBERED_DYES}|AA|KO){_GAP}?{_WAVELENGTH}(?:-\d\d\d?S)?|[BVR]{_WAVELENGTH}"
)
_TANDEM = rf"(?:{_DYE})(?:{_GAP}?(?:{_DYE}|H7|TR|Dazzle))*"
# A dye is a word of its own, or follows a number as in `CD4PE`.
_DYES = re.compile(rf"(?<![a-z])(?:{_TANDEM})(?![a-z0-9])", re.I)
_FILTER = re.compile(
    rf"(?<![a-z0-9]){_WAVELENGTH}(?:[/_]\d\d\d?(?:@\d+(?:/[a-z])?)?|nm|LP)(?![a-z0-9])", re.I
)
_COLOUR = r"blue|red|green|violet|yellow|uv|grn|yel|ora|nir|blu"
_LASER = r"[bvr]l|g?yg|uv|ir|fl|[bgrvy]"
# `B7`, `2B4` and `F480` are antigens, though they look much like `B7-A` and `B480`.
_DETECTOR = re.compile(
    rf"(?>(?:{_LASER})?{_GAP}?{_WAVELENGTH}"
    rf"|(?:FL|PMT|ch(?:annel)?|[BRVY]L|YG|UV){_GAP}?\d{{1,2}}(?!\d)"
    rf"|(?:{_COLOUR}|fluorescence)(?:{_GAP}[a-z](?![a-z])|{_GAP}?\d{{1,2}}(?!\d))?"
    rf"|[BRVY]L|YG|{_GAP}|[()]|(?<![\d/])\d{{1,2}}(?![\da-z/])|(?<=\d\d\d)[/_]\d\d)*+",
    re.I,
)
_DETECTOR_WITH_PULSE = re.compile(
    rf"(?!CD)[a-z]{{0,3}}{_GAP}?{_WAVELENGTH}|[BRV]{_GAP}?\d\d?(?: \({_WAVELENGTH}\))?", re.I
)
# In these the last letter belongs to the antigen, and is no part of a pulse.
_LETTERED = re.compile(r"(?i:(?:IL.?17|Ly.?(?:6|49)|NKG2)[-_.][ahw])$|[A-Z].*\d[-_.]a$")
# What instruments append to a detector's name: the part of the pulse, and the amplifier.
_PULSE_WORD = r"area|height|width|peak|int|tof|[ah]?(?:lin|log)[ah]?"
PULSE = re.compile(rf"(?:[-_.][ahw])?(?:[-_. ](?:{_PULSE_WORD}))*(?:[-_.][ahw])?$", re.I)
_FAMILIAR = re.compile(
    r"(?<![a-z])(?:CD\d|HLA|MHC|Ig[ADEGM]|TCR|C[CX]C?[RL]\d|CX3C|IL.?\d|IFN|TNF|Ly.?\d|Fox[a-z]\d"
    r"|Ki.?67|PD.?L?\d|TLR\d|p?STAT\d|NK[GP1]|Siglec|Gran?zyme)",
    re.I,
)


def element_of(label: str) -> str:
    """The metal in the name of a mass channel, such as `Nd` for `142Nd_CD19`. Else empty."""
    if found := _isotope_in(label):
        return (found["first"] or found["last"]).capitalize()
    counts = _COUNTS.search(label)
    return (counts[1] or "Cd").capitalize() if counts else ""


def _isotope_in(label: str) -> re.Match[str] | None:
    for found in _ISOTOPE.finditer(label):
        is_antigen = found["first"] == "Cd" and not found["unit"]
        if not is_antigen or (_CADMIUM.match(found[0]) and found[0] != label):
            return found
    return None


@cache
def marker_in(label: str) -> str:
    """`CD45` for `CD45-ECD`, `154Sm_CD45` and `AF700.CD45`. Empty for `FITC-A` and `FL1 Log`."""
    rest = re.sub(r"[™®]", "", _COUNTS.sub(" ", label))
    while found := _isotope_in(rest):
        rest = f"{rest[: found.start()]} {rest[found.end() :]}"
    rest = rest.strip()
    bare = rest if _LETTERED.search(rest) else PULSE.sub("", rest, count=1)
    undyed = _FILTER.sub(" ", _DYES.sub(" ", bare))
    if _DETECTOR.fullmatch(undyed) or (bare != rest and _DETECTOR_WITH_PULSE.fullmatch(undyed)):
        return ""
    if undyed == bare and not re.search(r"\d$", bare):
        undyed = re.sub(r" (?:lin|log)$", "", rest, flags=re.I)  # The A of `HLA-A` is no area.
    undyed = re.sub(r"\(\s*\)|\[\s*\]", "", undyed)
    return re.sub(rf"^{_GAP}+|{_GAP}+$", "", " ".join(undyed.split()))


def plain(marker: str) -> str:
    """What is left of a marker without case and punctuation."""
    return re.sub(r"[\W_]", "", normalize("NFKC", marker)).casefold()


def is_dye(label: str) -> bool:
    """Whether a label names a fluorochrome, with or without a marker."""
    return bool(_DYES.search(label))


def is_familiar(marker: str) -> bool:
    """Whether it belongs to a well-known family of antigens. Many markers do not."""
    return bool(_FAMILIAR.search(marker))
