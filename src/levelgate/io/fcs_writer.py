"""Writing FCS 3.1. Unlike FlowIO's writer it can store integers, and does not loop in Python."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.io.channels import Channel
from levelgate.io.sample import Sample

_TYPES = {"uint32": "I", "float32": "F", "float64": "D"}


def spillover_keyword(matrix: pd.DataFrame) -> str:
    return ",".join(map(str, [len(matrix), *matrix.columns, *matrix.to_numpy().ravel().tolist()]))


def _without_commas(name: str) -> str:
    return name.replace(",", " ").strip()


def write_fcs(
    path: Path,
    values: np.ndarray,
    channels: Sequence[Channel],
    spillover: pd.DataFrame | None,
    time_in_seconds: bool = False,
    remarks: dict[str, str] | None = None,
) -> None:
    """Store linear values in their own type: uint32, float32 or float64. `remarks` are keywords."""
    unused = "$BEGINANALYSIS", "$ENDANALYSIS", "$BEGINSTEXT", "$ENDSTEXT", "$NEXTDATA"
    keywords = dict.fromkeys(unused, "0") | (remarks or {})
    keywords |= {"$BYTEORD": "1,2,3,4", "$DATATYPE": _TYPES[values.dtype.name], "$MODE": "L"}
    keywords |= {"$PAR": str(len(channels)), "$TOT": str(len(values))}
    for n, (channel, column) in enumerate(zip(channels, values.T, strict=True), 1):
        # Some readers, flowCore among them, cut off any value above the range.
        largest = float(np.max(column, where=np.isfinite(column), initial=0))
        top = channel.top if channel.top and channel.top >= largest else largest + 1
        keywords |= {
            f"$P{n}N": _without_commas(channel.name) or f"P{n}",
            f"$P{n}S": channel.marker,
            f"$P{n}B": str(8 * values.itemsize),
            f"$P{n}E": "0,0",
            f"$P{n}R": str(int(np.ceil(top))),
        }
        if channel.kind and channel.kind != "mass":
            keywords[f"$P{n}TYPE"] = channel.kind.title()
        if channel.feature:
            keywords[f"$P{n}FEATURE"] = channel.feature.capitalize()
    if spillover is not None:
        keywords["$SPILLOVER"] = spillover_keyword(spillover.rename(columns=_without_commas))
    if time_in_seconds:
        keywords["$TIMESTEP"] = "1"

    def text(begin: int, end: int) -> bytes:
        pairs = keywords | {"$BEGINDATA": f"{begin:012}", "$ENDDATA": f"{end:012}"}
        escaped = (
            f"{k}|{v.strip('|').replace('|', '||')}|" for k, v in pairs.items() if v.strip("|")
        )
        return ("|" + "".join(escaped)).encode()

    begin = 58 + len(text(0, 0))
    end = begin + values.nbytes - 1
    offsets = [58, begin - 1, *((begin, end) if end < 10**8 else (0, 0)), 0, 0]
    with path.open("wb") as file:
        file.write(b"FCS3.1    " + "".join(f"{offset:8}" for offset in offsets).encode())
        file.write(text(begin, end))
        file.write(np.ascontiguousarray(values, values.dtype.newbyteorder("<")).data)
        file.write(b"00000000")  # The standard's way to say that there is no checksum.


def write_labelled(
    path: Path,
    sample: Sample,
    labels: dict[str, np.ndarray],
    spillover: pd.DataFrame | None,
    remarks: dict[str, str] | None = None,
) -> None:
    """The sample's events in their order, with more channels, and none of its other keywords."""
    added = [Channel(name) for name in labels]
    kept = [at for at, name in enumerate(sample.header.names) if name not in labels]
    values = np.column_stack([sample.values[:, kept], *labels.values()]).astype(np.float32)
    channels = [sample.header.channels[at] for at in kept] + added
    write_fcs(path, values, channels, spillover, sample.header.time_in_seconds, remarks)
