"""Calibrating a tube, and cleaning its files in batches."""

import hashlib
import json
from pathlib import Path

import numpy as np

from levelgate.cohort.copies import Sketch
from levelgate.io.archive import build, to_json
from levelgate.io.store import Notes, write_batch
from levelgate.preprocess.calibration import calibrate
from levelgate.preprocess.recipe import Recipe
from levelgate.preprocess.summary import summarise
from levelgate.repeats import original_rows
from levelgate.settings.preparation import Preparation
from levelgate.stages.arguments import File
from levelgate.stages.progress import with_progress


def read_recipe(path: Path) -> Recipe:
    return build(Recipe, json.loads(path.read_text("utf-8"))["recipe"])


def make_recipe(
    tube: str, files: list[File], preparation: Preparation, pinned: Recipe | None, recipe: Path
) -> None:
    made = pinned or calibrate(preparation, tube, [one.source for one in files])
    labels = {label: one.is_scatter for label, one in zip(made.labels, made.chosen, strict=True)}
    recipe.write_text(to_json({"tube": tube, "labels": labels, "recipe": made}), "utf-8")


def prepare(recipe: Path, files: list[File], events: Path, notes: Path) -> None:
    steps = read_recipe(recipe)

    def cleaned(one: File) -> tuple[np.ndarray, Notes]:
        values, _, about, _ = steps.clean(steps.read(one.source), one.file)
        with one.source.open() as raw:
            checksum = hashlib.file_digest(raw, "sha256").hexdigest()  # type: ignore[call-overload]
        return values, {
            "file": one.file,
            **about,
            "repeated_events": len(values) - len(original_rows(values)),
            "sketch": vars(Sketch.of(values)),
            "sha256": checksum,
            "summary": summarise(values).tolist(),
        }

    write_batch(
        events, notes, map(cleaned, with_progress(files, f"Reading tube {files[0].tube}, files"))
    )
