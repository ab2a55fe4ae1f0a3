"""Which scale each channel is on in the files, and so which transform it gets."""

from collections.abc import Sequence

import numpy as np

from levelgate.errors import InputError, listing
from levelgate.io.channels import Channel, matches
from levelgate.io.sample import Header
from levelgate.io.value_scale import LINEAR
from levelgate.preprocess.column_values import pooled
from levelgate.preprocess.panel import column_of, spellings
from levelgate.preprocess.survey import ChannelSurvey
from levelgate.scales import MASS_COFACTOR, Transform, fit_transform
from levelgate.settings.preparation import Preparation, Scale

_UNUSED_RANGE = 16  # A stated range this many times the brightest event is not the detector's.


def scale_settings(channels: Sequence[Channel], settings: Preparation) -> list[Scale]:
    """`transform` for each channel, with the keys that `transform.channels` gives it."""
    asked = settings.transform
    own = {
        channel.name: scale.model_dump(exclude_unset=True)
        for name, scale in asked.channels.items()
        for spelling in spellings(name, settings.aliases)
        for channel in matches(channels, spelling)
    }
    return [asked.model_copy(update=own.get(channel.name, {})) for channel in channels]


def scales_in_file(
    header: Header, channels: Sequence[Channel], markers: Sequence[str], settings: Preparation
) -> list[str]:
    """The scale of each channel in one file. It is judged beside the columns named `markers`."""
    found = (column_of(header, name, settings.aliases) for name in markers)
    context = [at for at in found if at is not None]

    def judged(columns: list[int]) -> dict[int, str]:
        return dict(zip(columns, header.scales(*columns), strict=True))

    of_markers = judged(context)
    scales: list[str] = []
    for channel, asked in zip(channels, scale_settings(channels, settings), strict=True):
        at = column_of(header, channel.name, settings.aliases)
        if asked.input != "auto" or at is None:
            scales.append(asked.input)
        else:
            scales.append(of_markers.get(at) or judged([*context, at])[at])
    return scales


def require_scales(
    header: Header, channels: Sequence[Channel], expected: Sequence[str], found: Sequence[str]
) -> None:
    differing = [
        (channel, ours, theirs)
        for channel, ours, theirs in zip(channels, expected, found, strict=True)
        if (ours == LINEAR) != (theirs == LINEAR) or (ours != theirs and not channel.is_scatter)
    ]
    if differing:
        _, ours, theirs = differing[0]
        names = listing(channel.name for channel, _, _ in differing)
        raise InputError(
            f"{header.source}: its values in {names} look {_worded(theirs)}, but its tube's look "
            f"{_worded(ours)}. Export all files on one scale. If they are on one, say which: "
            "`transform: {input: linear}` or `transform: {input: transformed}`."
        )


def _worded(scale: str) -> str:
    return f"like {scale}" if scale.endswith("values") else scale


def transform_kinds(
    channels: Sequence[Channel], scales: Sequence[str], survey: ChannelSurvey, where: str
) -> list[Transform]:
    """Each channel's transform, with none of the parameters that need the events."""
    are_counts = _are_ion_counts(survey)
    transforms, unheeded = [], []
    each = scale_settings(channels, survey.settings)
    for channel, scale, asked in zip(channels, scales, each, strict=True):
        is_mass = channel.is_metal or are_counts
        kind: str = asked.kind
        if channel.transformed:
            kind = "none"
        elif kind == "auto" and scale != LINEAR:
            kind = "none"
            unheeded += [key for key in ("cofactor", "top", "width") if getattr(asked, key)]
        elif kind == "auto" and channel.is_scatter and not _is_log_like(channel, survey):
            kind = "none"
        elif kind == "auto":
            is_logicle = not asked.cofactor and (not is_mass or asked.top or asked.width)
            kind = "logicle" if is_logicle else "arcsinh"
        is_counted = kind == "arcsinh" and is_mass
        transforms.append(Transform(kind, {"cofactor": MASS_COFACTOR} if is_counted else {}))
    if unheeded and all(transform.kind == "none" for transform in transforms):
        raise InputError(
            f"{where}: its values look transformed already, so `transform.{unheeded[0]}` would do "
            "nothing. Remove it, or set `transform.input` to linear."
        )
    return transforms


def _are_ion_counts(survey: ChannelSurvey) -> bool:
    """A mass cytometer's table may name only markers. Counts start at zero, and many are zero."""
    if any(one.is_scatter or one.has_pulse_suffix or one.amplifier for one in survey.known):
        return False
    places = [at for at, role in enumerate(survey.roles) if role.defines_populations]
    columns = [values for at in places if len(values := pooled(survey.files, at))]
    if not columns or max(np.quantile(values, 0.999) for values in columns) > 20_000:
        return False
    has_noise = [np.quantile(values, 0.05) < -5 for values in columns]
    has_zeros = [np.mean(values <= 0) > 0.05 for values in columns]
    return not any(has_noise) and 2 * int(sum(has_zeros)) >= len(columns)


def _is_log_like(scatter: Channel, survey: ChannelSurvey) -> bool:
    """Scatter stays linear, unless that would crowd its events into a corner of the axis."""
    if scatter.is_log_amplified or survey.has_small_particles:
        return True
    values = pooled(survey.files, survey.known.index(scatter))
    if not len(values):
        return False
    low, middle, high = np.quantile(values, [0.01, 0.5, 0.99])
    return bool(high > 20 * middle or (scatter.shown_log and high > 10 * low))


def fit_transforms(
    channels: Sequence[Channel],
    kinds: Sequence[Transform],
    linear: np.ndarray,
    settings: Preparation,
) -> list[Transform]:
    """Complete each transform from its column of the pooled linear events."""
    is_dye = [kind.kind == "logicle" for kind in kinds]
    brightest = float(linear[:, is_dye].max(initial=0))
    transforms = []
    each = scale_settings(channels, settings)
    for channel, kind, asked, values in zip(channels, kinds, each, linear.T, strict=True):
        cofactor = asked.cofactor or kind.parameters.get("cofactor")
        asked = asked.model_copy(update={"cofactor": cofactor})
        top = _top(channel, values, brightest) if kind.kind == "logicle" else None
        transforms.append(fit_transform(kind.kind, asked, values, top))
    return transforms


def _top(channel: Channel, values: np.ndarray, brightest: float) -> float | None:
    """The top of a logicle: $PnR, unless the events show it to be far too high or too low."""
    if not channel.top or not len(values):
        return channel.top
    if np.quantile(values, 0.99) > 1.01 * channel.top:
        return None
    if channel.top > _UNUSED_RANGE * brightest > 0 and channel.amplifier != "log":
        return float(2 ** np.ceil(np.log2(brightest)))
    return channel.top
