"""`levelgate gate` and `levelgate explore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

if TYPE_CHECKING:
    from levelgate.one_sample import SampleRegions

LISTS = ("--channels", "--at", "--bandwidth")  # Options that take several values in a row.

File = Annotated[Path, Argument(help="An FCS file, or a table of events.")]
Channels = Annotated[list[str], Option(help="1 to 4 channel or marker names: --channels CD45 SS")]
Bandwidth = Annotated[
    list[float] | None, Option(help="One, or one for each channel, on the transformed scale.")
]
Alpha = Annotated[float, Option(help="The significance level over the whole grid.")]
Transform = Annotated[str, Option(help="auto (logicle on fluorescence), logicle, arcsinh or none.")]
Cofactor = Annotated[float | None, Option(help="The cofactor of the arcsinh transform.")]
Compensation = Annotated[str, Option(help="file, none, or the path of a spillover matrix.")]
Dataset = Annotated[int | None, Option(help="Which data set, if the file has several.")]
Folder = Annotated[Path | None, Option("--out", "-o", help="A folder. Default: NAME_gates.")]
Pick = Annotated[str | None, Option(help="Keep one region, by a rule: 'CD45 high, SS low'.")]
Point = Annotated[list[float] | None, Option(help="Keep the region at this point of the picture.")]
ScaleSpace = Annotated[bool, Option(help="Also follow the regions over a range of bandwidths.")]
Page = Annotated[Path | None, Option("--out", "-o", help="The page. Default: NAME.html.")]


def _open(context: Context) -> SampleRegions:
    """From the options that both commands take."""
    from levelgate.one_sample import SampleRegions

    given = context.params
    settings = {key: given[key] for key in ("compensation", "dataset")}
    settings["transform"] = {"kind": given["transform"], "cofactor": given["cofactor"]}
    smoothing = list(given["bandwidth"] or []) or None, given["alpha"]
    return SampleRegions(Path(given["file"]), list(given["channels"]), settings, *smoothing)


def gate(
    context: Context,
    file: File,
    channels: Channels,
    out: Folder = None,
    pick: Pick = None,
    at: Point = None,
    scale_space: ScaleSpace = False,
    bandwidth: Bandwidth = None,
    alpha: Alpha = 0.05,
    transform: Transform = "auto",
    cofactor: Cofactor = None,
    compensation: Compensation = "file",
    dataset: Dataset = None,
) -> None:
    """Find the significant modal regions of one file, and write them as gates."""
    out = out or Path(f"{file.stem}_gates")
    one = _open(context)
    table = one.write_gates(out, pick, at)
    if scale_space:
        one.write_scale_space(out)
    brief = table.filter(regex="^(region|picked|events|share|median .*)$")
    listed = brief.to_string(index=False, float_format="{:.4g}".format)
    print(listed if len(table) else "No region is significant.")
    print(f"Written to {out}/")


def explore(
    context: Context,
    file: File,
    channels: Channels,
    out: Page = None,
    bandwidth: Bandwidth = None,
    alpha: Alpha = 0.05,
    transform: Transform = "auto",
    cofactor: Cofactor = None,
    compensation: Compensation = "file",
    dataset: Dataset = None,
) -> None:
    """Write one offline page on which to explore a file's significant features."""
    out = out or Path(f"{file.stem}.html")
    _open(context).write_explorer(out)
    print(f"Written to {out}")
