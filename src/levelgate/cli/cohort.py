"""`levelgate init` and `levelgate predict`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def init(
    folder: Annotated[Path, Argument(help="A folder or zip of FCS files or event tables.")],
    out: Annotated[Path, Option("--out", "-o", help="Where to write the two files.")] = Path(),
) -> None:
    """Write config.yaml, and a sample sheet to fill in, from the files in a folder."""
    from levelgate.cohort.init import write_sheet_and_config

    print(write_sheet_and_config(folder, out))


def predict(
    model: Annotated[Path, Argument(help="The model.npz of a run.")],
    sheet: Annotated[str, Argument(help="A sample sheet. It needs only `file`.")],
    out: Annotated[Path, Option("--out", "-o", help="The table to write.")],
    data: Annotated[
        str | None, Option(help="The folder or zip of the files. Default: the sheet's.")
    ] = None,
    alias: Annotated[
        list[str] | None, Option(help="Another name of a marker or channel: CD303=BDCA2.")
    ] = None,
    check_markers: Annotated[
        bool, Option(help="Refuse a file whose markers are not the model's.")
    ] = True,
    fcs: Annotated[
        bool, Option(help="Write each file again, with a population channel, in OUT_fcs/.")
    ] = True,
) -> None:
    """Count, label and score new subjects. For research: this is not a diagnostic device."""
    from levelgate.model.prediction import beside, predict_sheet

    table = predict_sheet(model, sheet, data, out, alias or [], check_markers, fcs)
    for row in table[table.warning != ""].itertuples():
        print(f"Warning: subject {row.subject}: {row.warning}", file=sys.stderr)
    if "score" in table:
        print(f"{table.score.notna().sum()} of {len(table)} scored. Written to {out}")
    else:
        print(f"The model has no classifier, so nobody is scored. Shares are written to {out}")
    counted, folder = beside(out)
    print(f"Counts and medians: {counted}")
    if fcs:
        print(f"Labelled files: {folder}/")
