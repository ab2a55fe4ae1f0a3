"""Making a tube's recipe from the settings and a few of its files."""

from collections.abc import Callable, Sequence

import numpy as np

from levelgate.arrays import thinned
from levelgate.errors import InputError, Problems
from levelgate.io.channels import Channel, matches
from levelgate.io.event_table import read_matrix
from levelgate.io.read import read_header, read_sample
from levelgate.io.sample import Header, Sample
from levelgate.io.source import Source
from levelgate.preprocess.compensation import spillover_from_controls
from levelgate.preprocess.gating import resolve_gate
from levelgate.preprocess.normalisation import Reference
from levelgate.preprocess.panel import choose_channels, find_known, known_channels, spellings
from levelgate.preprocess.recipe import Cleaned, Recipe, Spillover
from levelgate.scales import Transform, fit_transform
from levelgate.settings.preparation import Preparation, Scale

_EVENTS_FROM_EACH = 10_000
_DISPLAY_SCALE = 20  # Linear data has values far above this in some channel.


def calibrate(settings: Preparation, tube: str, sources: Sequence[Source]) -> Recipe:
    """Fix everything that must be the same for all of a tube's files."""
    headers = [read_header(source, settings.dataset) for source in sources]
    recipe = outline(settings, tube, headers)

    rng = np.random.default_rng(settings.seed)

    def some(step: Callable[[Sample], Cleaned]) -> list[np.ndarray]:
        return [thinned(step(recipe.read(one)).events, _EVENTS_FROM_EACH, rng) for one in sources]

    linear = np.concatenate(some(recipe.compensated))
    recipe.transforms = _fit_transforms(recipe.channels, linear, settings)
    if settings.normalisation != "none":
        cleaned = some(lambda sample: recipe.clean(sample, str(sample.header.source)))
        cleaned = [events for events in cleaned if len(events)]
        recipe.references = [
            Reference.of([events[:, at] for events in cleaned])
            for at in range(recipe.n_chosen if cleaned else 0)
        ]
    return recipe


def outline(settings: Preparation, tube: str, headers: Sequence[Header]) -> Recipe:
    """The part of a recipe that the headers decide: all but transforms and references."""
    where = f"Tube {tube} ({headers[0].source})"
    known = known_channels(
        [one for one in headers if not one.is_empty] or headers, settings.aliases
    )
    wanted = settings.channels
    if isinstance(wanted, dict):
        wanted = wanted.get(tube)
    channels = choose_channels(known, wanted, settings.aliases, where)
    n_chosen = len(channels)

    def place(name: str) -> int:
        if (channel := find_known(known, name, settings.aliases, where)) not in channels:
            channels.append(channel)
        return channels.index(channel)

    problems, gates, saturating = Problems(), [], []
    for gate in settings.gates:
        if gate.tubes is None or tube in gate.tubes:
            with problems.gather():
                gates.append(resolve_gate(gate, known, place, where))
    with problems.gather():
        dropping = settings.drop_saturated
        saturating = (
            [*map(place, dropping)] if isinstance(dropping, list) else [*range(n_chosen * dropping)]
        )
    with problems.gather():
        spillover = _given_spillover(settings)
    problems.refuse()
    return Recipe(settings, channels, n_chosen, saturating, gates, spillover)


def _given_spillover(settings: Preparation) -> Spillover | None:
    if settings.controls and settings.compensation != "file":
        raise InputError("The settings give both `controls` and `compensation`. Remove one.")
    if settings.controls:
        files = settings.controls.items()
        controls = {name: read_sample(path, settings.dataset) for name, path in files}
        origin, matrix = "single-stain controls", spillover_from_controls(controls)
    elif settings.compensation not in ("file", "none"):
        origin, matrix = "given matrix", read_matrix(Source(settings.compensation))
    else:
        return None
    return Spillover(origin, list(matrix.columns), matrix.to_numpy().tolist())


def _fit_transforms(
    channels: Sequence[Channel], linear: np.ndarray, settings: Preparation
) -> list[Transform]:
    """One transform for each channel, from its column of the pooled linear events."""
    asked = settings.transform
    own = {
        channel.name: scale
        for name, scale in asked.channels.items()
        for channel in matches(channels, spellings(name, settings.aliases)[0])
    }
    stained = linear[:, [not channel.is_scatter for channel in channels]]
    is_linear = np.abs(stained).max(initial=0) > _DISPLAY_SCALE
    transforms = []
    for channel, values in zip(channels, linear.T, strict=True):
        changes = own.get(channel.name, Scale()).model_dump(exclude_unset=True)
        scale = asked.model_copy(update=changes)
        kind: str = scale.kind
        if channel.transformed or (kind == "auto" and (channel.is_linear_scatter or not is_linear)):
            kind = "none"
        elif kind == "auto":
            kind = "arcsinh" if channel.is_metal or scale.cofactor else "logicle"
        transforms.append(fit_transform(kind, scale, values, channel.top, channel.is_metal))
    return transforms
