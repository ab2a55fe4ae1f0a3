"""Opening a stored model. The kernels trust their arrays, so it is checked before any use."""

import zlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from levelgate.errors import InputError
from levelgate.io.archive import build, load_plain
from levelgate.io.source import Source
from levelgate.methods.fitting import FittedMethod
from levelgate.model.migration import migrated
from levelgate.model.trained import FORMAT, Model, TubeModel

_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ImportError, EOFError)


def load_model(path: Path) -> Model:
    with Source(str(path)).open():
        try:
            plain = load_plain(path)
            if plain["format"] <= FORMAT:
                _check_model(model := build(Model, migrated(plain)))
                return model
        except (*_DAMAGE, BadZipFile, zlib.error):
            raise InputError(
                f"{path}: is not a levelgate model, or is damaged. Give the model.npz of a run."
            ) from None
    raise InputError(
        f"{path}: has format {plain['format']}, newer than {FORMAT}. Upgrade levelgate."
    )


def _check_model(model: Model) -> None:
    """Raises ValueError or IndexError for a model with a bad index, shape or value."""
    features = [_check_tube(tube) for tube in model.tubes.values()]
    _require(features)
    if not model.classifier:
        return
    joined = np.concatenate(features)[None]
    for svm in model.classifier.svms:
        _require(svm.centre.shape == svm.spread.shape and len(svm.centre) >= joined.shape[1])
        _require(svm.excess is None or svm.excess.ceiling.shape == joined.shape[1:])
    _require(model.classifier.n_classes == len(model.classes))
    _require(np.isfinite(scores := model.classifier.scores(joined)).all())
    _require(not model.probabilities or np.isfinite(model.probabilities(scores)).all())


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("its parts do not fit together")


def _check_tube(tube: TubeModel) -> np.ndarray:
    calibration, d = tube.calibration, tube.calibration.n_chosen
    places = [
        *calibration.saturating,
        *(at for gate in calibration.gates for at in gate.columns),
        d - 1,
    ]
    _require(all(0 <= at < len(calibration.channels) for at in places))
    _require(len(calibration.transformed(np.ones((1, len(calibration.channels))))[0]))
    _require(calibration.format == 1 or len(calibration.scales) == len(calibration.channels))
    _require(
        tube.training_summary.summaries.shape[1:] == (5, d)
        and tube.training_summary.spread.shape == (d,)
    )
    probe = np.random.default_rng(0).normal(size=(50, d)).astype(np.float32)
    for batch in calibration.alignment.corrections if calibration.alignment else []:
        _require(np.isfinite(calibration.normalised(probe, batch)).all())
    _check_fitted(tube.populations.fitted, d)
    tube.populations.check(d)
    tube.populations.places(probe)
    if not tube.features:
        return np.empty(0)
    _require(tube.features.usual_count is None or tube.features.usual_count > 0)
    _check_fitted(tube.features.fitted, d)
    return tube.features.fitted.features(probe)


def _check_fitted(fitted: FittedMethod, d: int) -> None:
    _require(fitted.columns.shape == fitted.centre.shape == fitted.spread.shape)
    _require(fitted.columns.min() >= 0 and fitted.columns.max() < d)
    fitted.method.check()
