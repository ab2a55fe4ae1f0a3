"""`levelgate gate` and `levelgate explore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from levelgate.stages.one_file import OneFile

LISTS = ("--channels", "--at", "--bandwidth")  # Options that take several values in a row.

File = Annotated[Path, Argument(help="An FCS file, or a table of events.")]
Channels = Annotated[list[str], Option(help="1 to 4 channel or marker names: --channels CD45 SS")]
Bandwidth = Annotated[
    list[float] | None, Option(help="One, or one for each channel, on the transformed scale.")
]
Alpha = Annotated[float, Option(help="The significance level over the whole grid.")]
Transform = Annotated[str, Option(help="auto (logicle on fluorescence), logicle, arcsinh or none.")]
Cofactor = Annotated[float | None, Option(help="Of arcsinh.")]
Compensation = Annotated[str, Option(help="file, none, or the path of a spillover matrix.")]
Dataset = Annotated[int | None, Option(help="Which data set, if the file has several.")]


def _open(
    file: Path,
    channels: list[str],
    bandwidth: list[float] | None,
    alpha: float,
    transform: str,
    cofactor: float | None,
    **options: object,
) -> "OneFile":
    from levelgate.stages.one_file import OneFile

    options["transform"] = {"kind": transform, "cofactor": cofactor}
    return OneFile(file, channels, options, bandwidth or None, alpha)


def gate(
    file: File,
    channels: Channels,
    out: Annotated[
        Path | None, Option("--out", "-o", help="A folder. Default: the file's name + _gates.")
    ] = None,
    pick: Annotated[
        str | None, Option(help="Keep one region, by a rule: 'CD45 high, SS low'.")
    ] = None,
    at: Annotated[
        list[float] | None, Option(help="Keep the region at this point of the picture.")
    ] = None,
    scale_space: Annotated[
        bool, Option(help="Also follow the regions over a range of bandwidths.")
    ] = False,
    bandwidth: Bandwidth = None,
    alpha: Alpha = 0.05,
    transform: Transform = "auto",
    cofactor: Cofactor = None,
    compensation: Compensation = "file",
    dataset: Dataset = None,
) -> None:
    """Find the significant modal regions of one file, and write them as gates."""
    out = out or Path(f"{file.stem}_gates")
    one = _open(
        file,
        channels,
        bandwidth,
        alpha,
        transform,
        cofactor,
        compensation=compensation,
        dataset=dataset,
    )
    table = one.write_gates(out, pick, at)
    if scale_space:
        one.write_scale_space(out)
    brief = table.filter(regex="^(region|picked|events|share|median .*)$")
    print(
        brief.to_string(index=False, float_format="{:.4g}".format)
        if len(table)
        else "No region is significant."
    )
    print(f"Written to {out}/")


def explore(
    file: File,
    channels: Channels,
    out: Annotated[
        Path | None, Option("--out", "-o", help="Default: the file's name + .html.")
    ] = None,
    bandwidth: Bandwidth = None,
    alpha: Alpha = 0.05,
    transform: Transform = "auto",
    cofactor: Cofactor = None,
    compensation: Compensation = "file",
    dataset: Dataset = None,
) -> None:
    """Write one offline page on which to explore a file's significant features."""
    out = out or Path(f"{file.stem}.html")
    one = _open(
        file,
        channels,
        bandwidth,
        alpha,
        transform,
        cofactor,
        compensation=compensation,
        dataset=dataset,
    )
    one.write_explorer(out)
    print(f"Written to {out}")
