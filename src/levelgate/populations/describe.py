"""A tube's populations as an analyst wants them: counted on all events, described and named."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from levelgate.arrays import thinned
from levelgate.cohort.tube import Tube
from levelgate.methods.fitting import FittedMethod, pool
from levelgate.methods.selection import SelectedEvents
from levelgate.populations.levels import Levels
from levelgate.populations.naming import population_names

_POOLED, _BACKGROUND, _OF_EACH = 200_000, 3000, 250


@dataclass
class Description:
    by_sample: pd.DataFrame
    types: pd.DataFrame
    markers: pd.DataFrame  # Those to be tested in each population.
    events: pd.DataFrame  # Some of all events (`background`), and some of each population.


def _medians(events: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    ordered = np.ascontiguousarray(events[np.argsort(labels, kind="stable")].T)
    medians = np.full((len(counts), events.shape[1]), np.nan)
    for label, own in enumerate(np.split(ordered, np.cumsum(counts)[:-1], axis=1)):
        if n := counts[label]:
            own.sort(axis=1)
            medians[label] = (own[:, (n - 1) // 2] + own[:, n // 2]) / 2
    return medians


def describe(tube: Tube, fitted: FittedMethod, seed: int) -> Description:
    selected, store, calibration = SelectedEvents.of(tube), tube.store, tube.calibration
    is_scatter = [channel.is_scatter for channel in calibration.chosen]
    channels = dict(zip(calibration.labels, is_scatter, strict=True))
    n, columns = fitted.method.n_clusters, [f"median {label}" for label in channels]
    index = replace(tube, members=selected.members).samples()
    samples = index.file
    gathered = Levels(len(samples), n, len(channels))
    counts, medians = gathered.counts, np.zeros((len(samples), n, len(channels)))
    for row, file in enumerate(samples):
        labels = fitted.labels(events := store.events(file))
        gathered.add(row, events, labels)
        medians[row] = _medians(events, labels, counts[row])
    present = np.flatnonzero(counts.any(axis=0))
    counts, medians = counts[:, present], medians[:, present]
    totals = counts.sum(axis=1, keepdims=True)
    shares = counts / np.maximum(totals, 1)
    levels = (np.nan_to_num(medians) * counts[..., None]).sum(axis=0) / counts.sum(axis=0)[:, None]

    pooled = pool(selected, _POOLED, seed)
    place = np.searchsorted(present, fitted.labels(pooled))
    noise = 1.4826 * np.median(np.abs(pooled - levels[place]), axis=0)
    d = calibration.n_defining
    defining = dict(list(channels.items())[:d])
    names = population_names(levels[:, :d], shares.mean(axis=0), noise[:d], defining)
    # By shares, so that a large file does not make every population its subject's own.
    by_subject = pd.DataFrame(shares).groupby(index.subject, sort=False).mean()
    types = pd.DataFrame({"population": present + 1, "name": names})
    types["mean_share"] = shares.mean(axis=0)
    types["significance"] = fitted.method.scores()[present]
    types["largest_subject_part"] = by_subject.max() / by_subject.sum()
    types["mostly_one_subject"] = (types.largest_subject_part > 0.5) & (len(by_subject) > 2)

    by_sample = index.merge(types[["population", "name"]], how="cross")
    by_sample["count"], by_sample["share"] = counts.ravel(), shares.ravel()
    by_sample["of_events"] = np.repeat(totals, len(present))
    repeated = np.array([[store.notes[file]["repeated_events"]] for file in index.file])
    by_sample["distinct_events"] = np.repeat(totals - repeated, len(present))
    by_sample["mostly_one_subject"] = np.tile(types.mostly_one_subject, len(samples))
    by_sample[columns] = medians.reshape(-1, len(columns))
    means = gathered.means[:, present].reshape(-1, len(columns))
    by_sample = by_sample.join(pd.DataFrame(means, columns=[f"mean {one}" for one in channels]))
    types[columns] = levels
    markers = types[["population", "name"]].merge(gathered.markers(present, list(channels), d))

    rng = np.random.default_rng(seed)
    drawn = [thinned(np.arange(len(pooled)), _BACKGROUND, rng)]
    drawn += [thinned(np.flatnonzero(place == at), _OF_EACH, rng) for at in range(len(present))]
    rows = np.concatenate(drawn)
    shown = pd.DataFrame(
        {"population": present[place[rows]] + 1, "background": np.arange(len(rows)) < len(drawn[0])}
    )
    shown[[f"value {label}" for label in channels]] = pooled[rows]
    for table in by_sample, types, markers, shown:
        table.insert(0, "tube", tube.name)
    return Description(by_sample, types, markers, shown)
