"""Making a tube's calibration from the settings and a few of its files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from levelgate.arrays import thinned
from levelgate.errors import InputError, Problems
from levelgate.io.event_table import read_matrix
from levelgate.io.read import read_header, read_sample
from levelgate.io.sample import Header, Sample
from levelgate.io.source import Source
from levelgate.io.value_scale import LINEAR
from levelgate.preprocess.calibration import Calibration, Spillover
from levelgate.preprocess.compensation import spillover_from_controls
from levelgate.preprocess.gating import resolve_gate
from levelgate.preprocess.normalisation import Reference
from levelgate.preprocess.panel import find_known
from levelgate.preprocess.survey import ChannelSurvey
from levelgate.preprocess.transforms import fit_transforms, transform_kinds
from levelgate.settings.preparation import CALIBRATION_FORMAT, Gate, Preparation, of_tube
from levelgate.threads import threaded

_EVENTS_FROM_EACH = 10_000


def calibrate(settings: Preparation, tube: str, sources: Sequence[Source]) -> Calibration:
    """Fix everything that must be the same for all of a tube's files."""
    headers = [read_header(source, settings.dataset) for source in sources]
    rng = np.random.default_rng(settings.seed)
    whole = zip(headers, threaded(lambda header: header.read_values(), headers), strict=True)
    samples = [Sample(header, thinned(values, _EVENTS_FROM_EACH, rng)) for header, values in whole]
    survey = ChannelSurvey(headers, settings)
    calibration = _fitted(_outline(survey, tube, settings.gates), samples)
    if settings.normalisation in ("scaling", "landmarks"):
        gated = (calibration.gated(sample).events for sample in samples)
        cleaned = [events for events in gated if len(events)]
        calibration.references = [
            Reference.of([events[:, at] for events in cleaned])
            # Aligning a state marker would remove the very change that is to be tested.
            for at in range(calibration.n_defining if cleaned else 0)
        ]
    calibration.left_in = _left_in(survey, tube, calibration, samples)
    return calibration


def _fitted(calibration: Calibration, samples: Sequence[Sample]) -> Calibration:
    """With its transforms complete, and with what its automatic gates should find."""
    linear = np.concatenate([calibration.compensated(sample).events for sample in samples])
    calibration.transforms = fit_transforms(
        calibration.channels, calibration.transforms, linear, calibration.settings
    )
    for at, gate in enumerate(calibration.gates):
        if gate.settings.kind == "auto":
            earlier = replace(calibration, gates=calibration.gates[:at])
            gate.learn([earlier.gated(sample).events for sample in samples], calibration.channels)
    return calibration


def _left_in(
    survey: ChannelSurvey, tube: str, calibration: Calibration, samples: Sequence[Sample]
) -> dict[str, float]:
    """For each gate that the panel allows and the settings lack, the share that it would drop."""
    applied = [gate.settings for gate in calibration.gates]
    lacking = [g for g in survey.proposed_gates() if g.kind not in {one.kind for one in applied}]
    if not lacking:
        return {}
    trial = _outline(survey, tube, [*applied, *lacking])
    trial.settings = trial.settings.model_copy(update={"check_markers": False})
    try:
        _fitted(trial, samples)
        steps = [trial.gated(sample).steps for sample in samples]
    except InputError:  # A channel that the run does not use must not stop it.
        return {}
    counts = np.array([[len(rows) for rows in own[len(applied) :]] for own in steps])
    dropped = -np.diff(counts, axis=1) / np.maximum(counts[:, :1], 1)
    return dict(zip((gate.kind for gate in lacking), dropped.mean(axis=0).tolist(), strict=True))


def outline(settings: Preparation, tube: str, headers: Sequence[Header]) -> Calibration:
    """The part of a calibration that the headers and the first events decide."""
    return _outline(ChannelSurvey(headers, settings), tube, settings.gates)


def _outline(survey: ChannelSurvey, tube: str, gates: Sequence[Gate]) -> Calibration:
    settings, where = survey.settings, f"Tube {tube} ({survey.headers[0].source})"
    state = survey.state(of_tube(settings.state_markers, tube) or [], where)
    defining = survey.chosen(of_tube(settings.channels, tube), state, where)
    channels = [*defining, *state]
    n_chosen, decisions = len(channels), survey.decisions(defining, state)

    def place(name: str) -> int:
        if (channel := find_known(survey.known, name, settings.aliases, where)) not in channels:
            channels.append(channel)
        return channels.index(channel)

    problems, resolved, saturating = Problems(), [], []
    for gate in gates:
        if gate.tubes is None or tube in gate.tubes:
            with problems.gather():
                resolved.append(resolve_gate(gate, survey, place, where))
    with problems.gather():
        if isinstance(settings.drop_saturated, list):
            saturating = [place(name) for name in settings.drop_saturated]
        elif settings.drop_saturated:
            saturating = list(range(n_chosen))
    with problems.gather():
        spillover = _given_spillover(settings)
    problems.refuse()
    calibration = Calibration(settings, channels, n_chosen, saturating, resolved, spillover)
    calibration.format, calibration.decisions = CALIBRATION_FORMAT, decisions
    calibration.n_state = len(state)
    in_files = zip(*map(calibration.scales_in, survey.headers), strict=True)
    calibration.scales = [_most_common(scales) for scales in in_files]
    calibration.transforms = transform_kinds(channels, calibration.scales, survey, where)
    if spillover:
        _require_use_of(spillover, calibration, survey.headers, where)
    return calibration


def _most_common(scales: Sequence[str]) -> str:
    known = [scale for scale in scales if scale != "auto"]
    return Counter(known or [LINEAR]).most_common(1)[0][0]


def _require_use_of(
    spillover: Spillover, calibration: Calibration, headers: Sequence[Header], where: str
) -> None:
    origins = set()
    for header in headers:
        try:
            origins.add(calibration.plan(header).origin)
        except InputError:  # Whoever reads that file will report it.
            return
    if spillover.origin not in origins:
        setting = "controls" if calibration.settings.controls else "compensation"
        raise InputError(
            f"{where}: the setting `{setting}` would do nothing ({min(origins)}). Remove it, or "
            "give files whose values are linear and uncompensated."
        )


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
