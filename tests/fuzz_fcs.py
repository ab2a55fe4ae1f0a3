"""Damages FCS files at random for as many seconds as given: python tests/fuzz_fcs.py 600

Each must be read and cleaned, or refused with an InputError, within a second. Where only the
offsets were damaged, events that are read must be the right ones.
"""

import random
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from fcs_files import data_set, two_data_sets

import levelgate as lg
from levelgate.preprocess.calibrate import calibrate
from levelgate.settings.preparation import Preparation

ROWS = [[257 * row + column + 1000 for column in range(3)] for row in range(6)]
LABELS = {"$P1S": "142Nd_CD3", "$P2TYPE": "Side Scatter", "$P3R": "NA", "$P3V": 500, "$DATE": "1"}
KEYWORDS = {"$SPILLOVER": "2,FL1,FL2,1,0.2,0.1,1", "$P1S": "a/b", "$P2G": 1, "$TIMESTEP": 0.1}
SEEDS = [
    data_set(ROWS, keywords=KEYWORDS),
    data_set(ROWS, kind="F", bits=32, order="big", keywords=KEYWORDS),
    data_set(ROWS, kind="D", bits=64, keywords=LABELS | {"TRANSFORMATION": "custom"}),
    data_set(ROWS, keywords={"$BYTEORD": "3,4,1,2", "$P1B": 12, "$DFC1TO2": 0}),
    data_set(ROWS, bits=[16, 24, 32], delimiter="\\", padding=20),
    two_data_sets(
        {"rows": ROWS, "keywords": {"$P1R": 1024, "$P1E": "4,1", "$DFC1TO2": 5}}, {"rows": ROWS}
    ),
]
PIECES = [b"", b"/", b"//", b"0", b"-1", b"9" * 30, b"1e308", b"nan", b",", b"\0", b"\xff", b"Time"]


def damaged(content, dice):
    content = bytearray(content)
    if dice.random() < 0.3:
        at = dice.choice([26, 34, content.index(b"BEGINDATA") + 12, content.index(b"ENDDATA") + 10])
        content[at : at + 8] = (
            f"{max(int(content[at : at + 8]) + dice.randint(-40, 40), 0):08}".encode()
        )
        return content, True
    for _ in range(dice.randint(1, 4)):
        at, piece = dice.randrange(len(content) + 1), dice.choice([*PIECES, dice.randbytes(2)])
        content[at : at + dice.choice([len(piece), len(piece), 1, 500])] = piece
    return content, False


def fuzz(path, seconds):
    dice, stop, tried, read = random.Random(seconds), time.monotonic() + seconds, 0, 0
    while (started := time.monotonic()) < stop:
        content, only_offsets = damaged(dice.choice(SEEDS), dice)
        path.write_bytes(content)
        try:
            sample = lg.read_sample(path)
            assert not only_offsets or sample.values.tolist() == ROWS, bytes(content)
            assert sample.spillover is None or sample.spillover.ndim == 2
            read += 1
            calibrate(Preparation(), "1", [sample.header.source]).clean(sample, "file")
        except lg.InputError:
            pass
        except BaseException:
            print(bytes(content))
            raise
        assert time.monotonic() - started < 1 or not tried, bytes(content)
        tried += 1
    print(f"{tried:,} files: {read:,} read, the others refused")


if __name__ == "__main__":
    warnings.simplefilter("error")
    with TemporaryDirectory() as folder:
        fuzz(Path(folder, "damaged.fcs"), int(sys.argv[1]))
