"""Reading a sample from an FCS file or an event table."""

from pathlib import Path

from levelgate.errors import InputError
from levelgate.io.event_table import table_header
from levelgate.io.fcs import fcs_header
from levelgate.io.sample import Header, Sample
from levelgate.io.source import EXCEL_SUFFIXES, TEXT_SUFFIXES, Source


def read_header(source: Source, dataset: int | None = None) -> Header:
    dataset = source.dataset or dataset
    if source.suffix not in TEXT_SUFFIXES + EXCEL_SUFFIXES:
        return fcs_header(source, dataset)
    if dataset not in (None, 1):
        raise InputError(f"{source}: a table is one data set. Leave `dataset` out.")
    return table_header(source)


def read_sample(path: str | Path | Source, dataset: int | None = None) -> Sample:
    """Read an FCS 2.0-3.2 file, or a CSV, TSV or xlsx table of events.

    `dataset` counts from 1. Without it, a Beckman Coulter pair gives its linear data set, and any
    other file with several data sets is refused.
    """
    source = path if isinstance(path, Source) else Source(str(path))
    return Sample.read(read_header(source, dataset))
