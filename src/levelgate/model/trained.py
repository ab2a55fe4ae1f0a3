"""The fitted pipeline, which counts the populations of new subjects and scores them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from levelgate.cohort.matching import as_in_training
from levelgate.cohort.samples import SheetRow
from levelgate.methods.fitting import FittedMethod
from levelgate.methods.selection import Selection
from levelgate.populations.tallies import Tally
from levelgate.populations.tree import PopulationTree
from levelgate.preprocess.acquisition import CLEANED, UNSTEADY
from levelgate.preprocess.calibration import NO_MATRIX, Calibration
from levelgate.preprocess.outlier_scores import outlier_scores
from levelgate.preprocess.summary import summarise
from levelgate.svm.multiclass import Classifier
from levelgate.svm.probability import Probabilities

FORMAT = 2


@dataclass
class TrainingSummary:
    """The training samples' channel quantiles, to tell when a new sample is unlike them all."""

    summaries: np.ndarray  # (samples, quantiles, channels), less the extremes.
    spread: np.ndarray
    limit: float
    fewest_events: int

    @classmethod
    def of(cls, summaries: np.ndarray, counts: np.ndarray) -> TrainingSummary:
        inner = summaries[counts > 0, 1:-1]
        spread = np.median(np.ptp(inner, axis=1), axis=0)
        known = cls(inner, np.where(spread > 0, spread, 1), 0, int(counts[counts > 0].min()))
        nearest = [np.sort(known._distances(one).max(axis=1))[:2][-1] for one in inner]
        known.limit = 1.5 * float(np.quantile(nearest, 0.95))
        return known

    def _distances(self, summary: np.ndarray) -> np.ndarray:
        return np.abs((self.summaries - summary) / self.spread).mean(axis=1)

    def strange_channel(self, events: np.ndarray) -> int | None:
        """The channel that differs most from the nearest training sample, if that one is far."""
        distances = self._distances(summarise(events)[1:-1])
        nearest = distances[distances.max(axis=1).argmin()]
        return int(nearest.argmax()) if nearest.max() > self.limit else None


@dataclass
class TubeScore:
    """What one tube says of a new subject."""

    features: np.ndarray  # Empty if the model has no classifier.
    counts: np.ndarray  # (files, populations)
    medians: np.ndarray  # (files, populations, channels)
    warnings: list[str]


@dataclass
class TubeFeatures:
    """How a subject's events in one tube become the classifier's features."""

    fitted: FittedMethod
    lof_k: int
    selection: Selection
    usual_count: int | None  # Of a training subject's events. Format 1 has none.

    def of(self, rows: Sequence[SheetRow], files: list[np.ndarray]) -> np.ndarray:
        if self.usual_count:
            files = as_in_training(files, self.usual_count, self.selection.seed)
        chosen = [
            self.selection.of(row.file, events, partial(self._scores, events))
            for row, events in zip(rows, files, strict=True)
        ]
        return self.fitted.features(np.concatenate(chosen))

    def _scores(self, events: np.ndarray) -> np.ndarray:
        """A model of format 1 was trained on exact scores, however large the files."""
        return outlier_scores(events, [self.lof_k], is_exact=self.usual_count is None)[0]


@dataclass
class TubeModel:
    calibration: Calibration
    populations: PopulationTree
    features: TubeFeatures | None  # None in a model without a classifier.
    training_summary: TrainingSummary
    compensations: list[str] = field(default_factory=list)  # Of the training files, from format 2.

    def read(self, rows: Sequence[SheetRow]) -> TubeScore | None:
        """From one subject's files of this tube. None if they have no usable event."""
        every, warnings = [], []
        for row in rows:
            events, _, notes, _ = self.calibration.clean(
                self.calibration.read(row.source), row.file
            )
            every.append(events)
            if notes["acquisition"] in (CLEANED, UNSTEADY):
                done = "removed" if notes["acquisition"] == CLEANED else "too long to remove"
                warnings.append(f"{row.file} has faults of acquisition, {done}")
            lacks_matrix = notes["compensation"] == NO_MATRIX
            if lacks_matrix and self.compensations and NO_MATRIX not in self.compensations:
                warnings.append(f"{row.file} is not compensated, but every training sample was")
            if (
                len(events)
                and (channel := self.training_summary.strange_channel(events)) is not None
            ):
                label = self.calibration.labels[channel]
                warnings.append(f"{row.file} is unlike any training sample, most of all in {label}")
        if not (total := sum(map(len, every))):
            return None
        if (
            2 * total < self.training_summary.fewest_events
        ):  # Noisy shares can pass for abnormal ones.
            warnings.append(f"{rows[0].file} has under half the events of any training sample")
        tree = self.populations
        tally = Tally.stacked(Tally.of(own, tree.places(own), len(tree.leaves)) for own in every)
        features = self.features.of(rows, every) if self.features else np.empty(0)
        return TubeScore(features, tally.counts, tally.medians, warnings)


@dataclass
class Model:
    format: int
    version: str  # Of levelgate.
    is_simulated: bool
    outcome: str  # The header of the sheet's column.
    classes: list[str]  # Of two, the second is the positive one.
    tubes: dict[str, TubeModel]
    classifier: Classifier | None  # None, with no classes, if the design allowed none.
    probabilities: Probabilities | None = None  # Format 1 has none.

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(rows, classes), from the joined features of all tubes."""
        assert self.classifier
        return self.classifier.scores(features)

    def calls(self, scores: np.ndarray) -> pd.DataFrame:
        """(rows, classes) scores as users get them. A row of NaN gets no call.

        Of two classes `score` and `probability` are the positive one's. Of more they are the
        call's, beside each one's.
        """
        is_scored = ~np.isnan(scores).any(axis=1)
        called = scores.argmax(axis=1)
        chances = self.probabilities(scores) if self.probabilities else scores * np.nan
        shown_class = 1 if len(self.classes) == 2 else called
        shown = np.arange(len(scores)), shown_class
        calls = np.where(is_scored, np.array(self.classes)[called], "")
        table = {"score": scores[shown], "call": calls, "probability": chances[shown]}
        if len(self.classes) > 2:
            for kind, values in ("score", scores), ("probability", chances):
                table |= {f"{kind} {name}": values[:, at] for at, name in enumerate(self.classes)}
        return pd.DataFrame(table)
