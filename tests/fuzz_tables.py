"""Damages sheets, event tables and matrices for as many seconds as given.

    python tests/fuzz_tables.py 600

Each must be read or refused with an InputError, within two seconds. Where only the way of saving
was changed, what is read must be right.
"""

import csv
import io
import random
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl

import levelgate as lg
from levelgate.cohort.sheet import read_sheet
from levelgate.errors import Problems
from levelgate.io.event_table import read_matrix
from levelgate.io.source import Folder, Source
from levelgate.preprocess.calibrate import calibrate
from levelgate.settings.preparation import Preparation

EVENTS = [["FSC-A", "CD3", "Comp-PE-A :: CD4", "Time"]]
EVENTS += [[900 + n * 37 % 101, n * 53 % 97 * 41.5 - 200, n * n % 89 * 7.25, n] for n in range(25)]
SHEET = [["File name", "Patient ID", "condition", "Batch", "dataset"]]
SHEET += [[f"{n}.fcs", f"Zoë {n}", ["AML", "normal"][n % 2], n // 3, 1] for n in range(6)]
MATRIX = [["", "A", "B"], ["A", 1, 0.25], ["B", 0.125, 1]]
PIECES = ["", " ", ",", ";", "\t", "\n", '"', "-", "%", "0", "1,5", "1e999", "nan", "NA", "\0", "²"]
PIECES += ["٣", "=A1", "9" * 40, "file", "../x", "::", "#", "\ufeff", "null", "ALM", "x" * 300]


def events(path):
    calibration = calibrate(Preparation(), "1", [Source(str(path))])
    calibration.clean(calibration.read(Source(str(path))), "file")
    return lg.read_sample(path).values.tolist() == EVENTS[1:]


def sheet(path):
    read = read_sheet(Source(str(path)), Folder(path.parent), problems := Problems())
    problems.refuse()
    read.headers.describe()
    return [[row.subject, row.condition] for row in read.rows] == [row[1:3] for row in SHEET[1:]]


def matrix(path):
    return read_matrix(Source(str(path))).to_numpy().tolist() == [row[1:] for row in MATRIX[1:]]


def saved(rows, dice):
    """The suffix and bytes of the rows, saved in one of the ways that people do."""
    if dice.random() < 0.1 and not any("\0" in str(row) or "\\x00" in str(row) for row in rows):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(content := io.BytesIO())
        return ".xlsx", content.getvalue()
    delimiter, text = dice.choice(",;\t"), io.StringIO()
    if delimiter != "," and dice.random() < 0.5:
        rows = [[f"{c:.4f}".replace(".", ",") if type(c) is float else c for c in r] for r in rows]
    csv.writer(text, delimiter=delimiter, lineterminator=dice.choice(["\n", "\r\n"])).writerows(
        rows
    )
    encoding = dice.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return ".csv", text.getvalue().encode(encoding, "replace")


def damaged(rows, dice):
    """A suffix, the bytes, and whether they still mean the same."""
    rows, harm = [list(row) for row in rows], dice.choice(["none", "cells", "cells", "bytes"])
    for _ in range(dice.randint(1, 4) if harm == "cells" else 0):
        row = dice.choice([rows[0], dice.choice(rows)])
        at = dice.randrange(len(row) + 1)
        row[at : at + dice.choice([0, 1, 1, 9])] = [dice.choice(PIECES)] * dice.choice([0, 1, 1, 2])
    if harm == "cells" and dice.random() < 0.2:
        rows = rows[: dice.randint(0, 3)]
    suffix, content = saved(rows, dice)
    content = bytearray(content)
    for _ in range(dice.randint(1, 4) if harm == "bytes" else 0):
        at = dice.randrange(len(content) + 1)
        piece = dice.choice([dice.choice(PIECES).encode(), dice.randbytes(2)])
        content[at : at + dice.choice([0, 1, len(piece), 60])] = piece
    return suffix, content, harm == "none"


def fuzz(folder, seconds):
    for number in range(6):
        (folder / f"{number}.fcs").touch()
    dice, stop, tried, read = random.Random(seconds), time.monotonic() + seconds, 0, 0
    while (started := time.monotonic()) < stop:
        reader, rows = dice.choice([(events, EVENTS), (sheet, SHEET), (matrix, MATRIX)])
        suffix, content, is_whole = damaged(rows, dice)
        (path := folder / f"table{suffix}").write_bytes(content)
        try:
            assert reader(path) or not is_whole
            read += 1
        except lg.InputError:
            assert not is_whole, bytes(content)
        except BaseException:
            print(reader.__name__, bytes(content))
            raise
        assert time.monotonic() - started < 2 or tried < 50, bytes(content)
        tried += 1
    print(f"{tried:,} tables: {read:,} read, the others refused")


if __name__ == "__main__":
    warnings.simplefilter("error")
    with TemporaryDirectory() as temporary:
        fuzz(Path(temporary), int(sys.argv[1]))
