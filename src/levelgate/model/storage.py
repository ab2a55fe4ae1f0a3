"""Opening a stored model. The kernels trust their arrays, so it is checked before any use."""

import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from levelgate.errors import InputError
from levelgate.io.archive import build, load_plain
from levelgate.io.source import Source
from levelgate.methods.fitting import FittedMethod
from levelgate.model.trained import FORMAT, Model, TubeModel

_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ImportError, EOFError)


def load_model(path: Path) -> Model:
    with Source(str(path)).open():
        try:
            plain = load_plain(path)
            if plain["format"] <= FORMAT:
                _check_model(model := build(Model, _migrated(plain)))
                return model
        except (*_DAMAGE, BadZipFile, zlib.error):
            raise InputError(
                f"{path}: is not a levelgate model, or is damaged. Give the model.npz of a run."
            ) from None
    raise InputError(
        f"{path}: has format {plain['format']}, newer than {FORMAT}. Upgrade levelgate."
    )


def _migrated(plain: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has two classes and one SVM, and other names for two parts."""
    if plain["format"] == 1:
        plain["outcome"] = "condition"
        plain["classes"] = [plain.pop("negative"), plain.pop("positive")]
        plain["classifier"] = {"n_classes": 2, "svms": [plain.pop("machine")]}
        for tube in plain["tubes"].values():
            tube["calibration"] = tube.pop("recipe")
            tube["training_summary"] = tube.pop("familiar")
    return plain


def _check_model(model: Model) -> None:
    """Raises ValueError or IndexError for a model with a bad index, shape or value."""
    features = [_check_tube(tube) for tube in model.tubes.values()]
    joined = np.concatenate(features)[None]
    for svm in model.classifier.svms:
        _require(svm.centre.shape == svm.spread.shape == joined.shape[1:])
        _require(svm.excess is None or svm.excess.ceiling.shape == joined.shape[1:])
    _require(model.classifier.n_classes == len(model.classes))
    _require(np.isfinite(model.classifier.scores(joined)).all())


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
    _require(tube.usual_count is None or tube.usual_count > 0)
    probe = np.random.default_rng(0).normal(size=(50, d)).astype(np.float32)
    for fitted in tube.classifier, tube.populations:
        _check_fitted(fitted, d)
    n_populations = tube.populations.method.n_clusters
    _require(tube.populations.labels(probe).max() < n_populations)
    _require(all(1 <= number <= n_populations for number in tube.population_names))
    return tube.classifier.features(probe)


def _check_fitted(fitted: FittedMethod, d: int) -> None:
    _require(fitted.columns.shape == fitted.centre.shape == fitted.spread.shape)
    _require(fitted.columns.min() >= 0 and fitted.columns.max() < d)
    fitted.method.check()
