"""The settings that turn one file into clean events."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_serializer, model_validator

from levelgate.settings.section import Section

CALIBRATION_FORMAT = 2


class Scale(Section):
    kind: Literal["auto", "logicle", "arcsinh", "log", "box-cox", "none"] = "auto"
    """`auto`: logicle on fluorescence and arcsinh on mass channels; data that is already
    transformed stays as it is, and so does scatter unless it needs a log-like axis. Any other
    kind applies to every chosen channel."""
    input: Literal["auto", "linear", "transformed"] = "auto"
    """The scale of the values in the files. `auto` judges it for each channel and file."""
    top: PositiveFloat | None = None
    """Logicle T. Default: the channel's range, if the events bear it out."""
    width: float | None = Field(default=None, ge=0)
    """Logicle W. Default: from the cohort's negative values."""
    decades: float = Field(default=4.5, gt=0, le=12)
    """Logicle M."""
    cofactor: PositiveFloat | None = None
    """arcsinh(x / cofactor). Default: 5 on mass channels, else 150."""
    floor: PositiveFloat = 1.0
    """`log` raises smaller values to this."""
    power: float | None = Field(default=None, gt=0, le=2)
    """Box-Cox λ. Default: the most likely for the cohort, from 0.1 to 1."""

    @model_validator(mode="after")
    def _width_fits(self) -> Self:
        if self.width is not None and self.width > self.decades / 2:
            raise ValueError("width must be at most half of decades")
        return self


class Transforms(Scale):
    channels: dict[str, Scale] = Field(default={})
    """Keys of `transform` for single channels, such as `{FS: {kind: none}}`."""

    @field_serializer("channels")
    def _only_as_given(self, channels: dict[str, Scale]) -> dict[str, dict[str, Any]]:
        """A channel inherits the keys that it does not give."""
        return {name: scale.model_dump(exclude_unset=True) for name, scale in channels.items()}


class Gate(Section):
    kind: Literal["singlets", "viability", "beads", "dna", "auto", "file"]
    """`singlets` drops events with too much area for their height. `viability` drops those bright
    in a dye. In mass cytometry, `beads` drops normalisation beads, and `dna` drops debris and
    doublets. `auto` keeps one significant region. `file` applies a Gating-ML or FlowJo gate."""
    channels: list[str] = Field(default=[], max_length=4)
    """`singlets`: area, then height (default: forward scatter's). `viability`, `beads` and
    `dna`: one channel. `auto`: 1 to 4 channels."""
    pick: str | None = None
    """`auto`: which region, such as `CD45 high, SS low`."""
    path: str | None = None
    """`file`: a Gating-ML 2.0 file or a FlowJo workspace (.wsp)."""
    name: str | None = None
    """`file`: the gate's name, or its path such as `Cells/Live`, if the file has several."""
    tubes: list[str] | None = None
    """The tubes to gate. Default: all."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.kind == "singlets" and len(self.channels) not in (0, 2):
            raise ValueError("a singlets gate needs two channels or none")
        if self.kind in ("viability", "beads", "dna") and len(self.channels) != 1:
            raise ValueError(f"a {self.kind} gate needs one channel")
        if self.kind == "auto" and not (self.channels and self.pick):
            raise ValueError("an auto gate needs channels and pick")
        if self.kind == "file" and not self.path:
            raise ValueError("a file gate needs path")
        return self


class Preparation(Section):
    channels: list[str] | dict[str, list[str]] | None = None
    """Channel or marker names, or such a list for each tube. Default: scatter and the
    stained markers, as the files show them to be."""
    state_markers: list[str] | dict[str, list[str]] | None = None
    """Markers that are measured, tested and used to classify, but define no population, even if
    `channels` names them. Each tube takes those that it has; or give a list for each tube."""
    aliases: dict[str, list[str]] = Field(default={})
    """Other names of a channel or a marker in some files, such as
    `{FITC-A: [FL1-A], CD303: [BDCA2]}`."""
    check_markers: bool = True
    """Refuse a file whose markers differ from its tube's in more than dye, isotope, case and
    punctuation."""
    dataset: PositiveInt | None = None
    """Which data set to read from files that hold several, counting from 1. A `dataset` column
    in the sheet comes first."""
    compensation: str = "file"
    """`file` (each file's own matrix), `none`, or the path of a spillover matrix."""
    controls: dict[str, str] = Field(default={})
    """Each channel's single-stain file, and optionally one called `unstained`. The spillover
    matrix is then computed from them."""
    transform: Transforms = Transforms()
    clean_acquisition: bool = True
    """Remove clogs, bursts, and stretches of a file in which a channel drifts or goes dark. Turn
    it off where cells are meant to change during a measurement, as in calcium flux."""
    drop_saturated: bool | list[str] = False
    """Drop events at 1023/1024 of a detector's range or above: in any chosen channel, or in those
    listed."""
    gates: list[Gate] = Field(default=[])
    """Gates applied in turn to every sample."""
    normalisation: Literal["auto", "none", "batches", "scaling", "landmarks"] = "auto"
    """`batches` aligns the sheet's batches, population by population, through the control samples
    or else the samples themselves. `auto` is that if the sheet marks controls, and otherwise
    `none`. `scaling` and `landmarks` align each sample with the cohort, channel by channel."""
    events_per_sample: int | None = Field(default=None, ge=2)
    """Keep this many events of each sample, drawn at random. A smaller sample keeps all."""
    exclude_empty: bool = False
    """Leave out samples that have no usable event, where otherwise the run stops."""
    seed: int = Field(default=1, ge=0, lt=2**32)
    """Seeds every random choice."""

    @classmethod
    def as_stored(cls, stored: Any) -> Self:
        """Those of format 1 do not name the cleaning of the acquisition, since they had none."""
        return stored if isinstance(stored, cls) else cls(**{"clean_acquisition": False, **stored})


def of_tube(names: list[str] | dict[str, list[str]] | None, tube: str) -> list[str] | None:
    """Of a setting that may be given for each tube."""
    return names.get(tube) if isinstance(names, dict) else names
