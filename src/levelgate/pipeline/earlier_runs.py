"""What a run takes from an earlier one: its calibration, or its whole model."""

import json
from pathlib import Path
from typing import Any

from levelgate.cohort.samples import SampleTable
from levelgate.errors import InputError, listing
from levelgate.io.archive import to_json
from levelgate.io.source import Source
from levelgate.pipeline.settings import Settings
from levelgate.settings.preparation import CALIBRATION_FORMAT, Preparation

# These say how to find a channel or a data set, and change no event.
_OF_THE_FILES = {"aliases", "check_markers", "dataset", "exclude_empty"}


def pinned_calibrations(
    settings: Settings, samples: SampleTable
) -> tuple[Settings, dict[str, Any]]:
    """The settings, with what they leave open taken from the calibration, and each tube's."""
    if not (path := settings.calibration):
        return settings, {}
    with Source(path).open() as file:
        try:
            stored = json.load(file)
            calibrations = stored["tubes"]
            made_with = [
                Preparation.as_stored(calibrations[tube]["settings"]) for tube in samples.by_tube
            ]
        except ValueError, KeyError, TypeError:
            raise InputError(
                f"{path}: is not a calibration of the tubes {listing(samples.by_tube)}. "
                "Give a copy of an earlier run's calibration.json."
            ) from None
    if stored.get("format", 1) not in range(1, CALIBRATION_FORMAT + 1):
        raise InputError(f"{path}: has format {stored['format']}. Upgrade levelgate.")
    is_open = {
        "clean_acquisition": "clean_acquisition" not in settings.model_fields_set,
        "normalisation": settings.normalisation == "auto",
    }
    settings = settings.model_copy(
        update={key: getattr(made_with[0], key) for key in is_open if is_open[key]}
    )
    asked = settings.preparation().model_dump(mode="json")
    earlier = [one.model_dump(mode="json") for one in made_with]
    if changed := [f"`{key}`" for key in asked if any(one[key] != asked[key] for one in earlier)]:
        raise InputError(
            f"{path}: was made with another {listing(changed)}. Restore that, or remove the "
            "setting `calibration`."
        )
    return settings, calibrations


def under_stored_model(
    settings: Settings, samples: SampleTable, results: Path
) -> tuple[Settings, dict[str, Any]]:
    """The settings, with the model's way of reading files, and each tube's calibration."""
    from levelgate.model.storage import load_model  # Most runs do without it.

    path = Path(settings.populations_from or "")
    if path.resolve().is_relative_to(results.resolve()):
        raise InputError(
            f"{path}: is among this run's own results, which it would replace. Copy it out of "
            "there, or set another `name`."
        )
    if settings.calibration:
        raise InputError("`populations_from` brings its own calibration. Remove `calibration`.")
    tubes = load_model(path).tubes
    if unknown := [tube for tube in samples.by_tube if tube not in tubes]:
        raise InputError(
            f"{path}: has the tubes {listing(tubes)}, but not {listing(unknown)}. Correct the "
            "sheet's `tube` column."
        )
    earlier = next(iter(tubes.values())).calibration.settings
    given = settings.model_fields_set & set(Preparation.model_fields) - {"seed"}
    given -= {"normalisation"} if settings.normalisation == "auto" else set()
    differing = [key for key in sorted(given) if getattr(settings, key) != getattr(earlier, key)]
    if changed := [f"`{key}`" for key in differing if key not in _OF_THE_FILES]:
        raise InputError(
            f"{path}: was made with another {listing(changed)}, and its populations suit only "
            "files that are read its way. Remove that setting: the model's own is then used."
        )
    own = {key: getattr(settings, key) for key in differing}
    if "aliases" in own:
        own["aliases"] = earlier.aliases | settings.aliases
    earlier = earlier.model_copy(update=own)
    for tube in tubes.values():
        tube.calibration.settings = earlier
    calibrations = {name: json.loads(to_json(tubes[name].calibration)) for name in samples.by_tube}
    return settings.model_copy(update=dict(earlier) | {"seed": settings.seed}), calibrations
