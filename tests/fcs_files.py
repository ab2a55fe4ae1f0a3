"""FCS files built byte by byte, right or wrong, without the package's own writer."""

import numpy as np


def data_set(
    rows,
    names=None,
    kind="I",
    bits=16,
    order="little",
    keywords=None,
    shift=None,
    delimiter="/",
    tail=None,
    padding=0,
    encoding="utf-8",
):
    """`shift` moves the stated offsets: HEADER start and end, then TEXT start and end.

    A keyword set to None is left out. `tail` replaces the closing delimiter.
    """
    rows = np.asarray(rows)
    names = names or [f"FL{n + 1}" for n in range(rows.shape[1])]
    widths = np.broadcast_to(bits, len(names)).tolist()
    float_type = f"{'<' if order == 'little' else '>'}f{widths[0] // 8}"
    data = (
        rows.astype(float_type).tobytes()
        if kind != "I"
        else b"".join(
            int(value).to_bytes(width // 8, order)
            for row in rows
            for value, width in zip(row, widths, strict=True)
        )
    )
    pairs = {
        "$BYTEORD": "1,2,3,4" if order == "little" else "4,3,2,1",
        "$DATATYPE": kind,
        "$MODE": "L",
        "$PAR": len(names),
        "$TOT": len(rows),
        "$NEXTDATA": 0,
    }
    for n, (name, width) in enumerate(zip(names, widths, strict=True), 1):
        pairs |= {
            f"$P{n}N": name,
            f"$P{n}B": width,
            f"$P{n}E": "0,0",
            f"$P{n}R": 2 ** min(width, 32),
        }
    shift = shift or (0, 0, 0, 0)

    def text(begin, end):
        every = {"$BEGINDATA": f"{begin:010}", "$ENDDATA": f"{end:010}"} | pairs | (keywords or {})
        words = [
            str(word).replace(delimiter, delimiter * 2)
            for pair in every.items()
            if pair[1] is not None
            for word in pair
        ]
        return (delimiter + delimiter.join(words) + (delimiter if tail is None else tail)).encode(
            encoding
        )

    text_end = 57 + len(text(0, 0))
    begin = text_end + 1 + padding
    offsets = [
        0 if move is None else place + move
        for place, move in zip([begin, begin + len(data) - 1] * 2, shift, strict=True)
    ]
    header = "FCS3.0    " + "".join(f"{offset:8}" for offset in (58, text_end, *offsets[:2], 0, 0))
    return header.encode() + text(*offsets[2:]) + b" " * padding + data


def two_data_sets(first, second):
    """Each argument is a dict of arguments to `data_set`."""

    def leading(size):
        return data_set(
            **first | {"keywords": first.get("keywords", {}) | {"$NEXTDATA": f"{size:08}"}}
        )

    return leading(len(leading(0))) + data_set(**second)
