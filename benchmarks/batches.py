"""Aligning the batches of real studies: what is left of them, and what is left of the biology."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, product

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks import batch_peers
from benchmarks.common import SHARED, WORK
from benchmarks.nulls import KEPT, analyse, null_cohort
from benchmarks.real_studies import start
from benchmarks.real_tubes import RealStudy
from levelgate.batches.guides import Measured
from levelgate.cohort.classes import Classes
from levelgate.io.source import Source
from levelgate.methods.fitting import fit
from levelgate.preprocess.calibrate import calibrate
from levelgate.settings.preparation import Preparation

Tool = Callable[[Sequence[Measured]], list[np.ndarray]]
_LEVELS = np.linspace(0.005, 0.995, 100)


@cache
def read(study: str) -> tuple[pd.DataFrame, list[np.ndarray], list[str]]:
    """Its sheet, each row's transformed events, and their markers."""
    folder = SHARED / "data/studies" / study
    sheet = pd.read_csv(folder / "sheet.csv")
    sources = [Source(str(folder / file)) for file in sheet.file]
    calibration = calibrate(Preparation(), "1", sources[:: len(sources) // 25 + 1])
    events = [calibration.clean(calibration.read(one), "").events for one in sources]
    return sheet, events, calibration.labels


def _dates_over_animals(values: np.ndarray, sheet: pd.DataFrame, held_out: str) -> np.ndarray:
    """`values` is (samples, parts of a distribution, measures). Distances are sums over parts."""

    def distance(groups: Sequence[np.ndarray]) -> np.ndarray:
        pairs = [pair for rows in groups for pair in combinations(rows, 2)]
        return np.mean([np.abs(values[one] - values[other]).sum(axis=0) for one, other in pairs], 0)

    of_dates = distance([np.flatnonzero(sheet.subject == held_out)])
    return of_dates / distance(list(sheet.groupby("batch").indices.values()))


def left_of_dates(tool: Tool, held_out: str) -> pd.Series:
    """For each marker by the earth mover's distance, and for the shares of k-means clusters."""
    sheet, events, labels = read("pig_controls")
    materials = sheet.subject.where(sheet.subject != held_out, "")
    started = time.process_time()
    aligned = tool(list(map(Measured, sheet.batch, materials, events, strict=True)))
    seconds = time.process_time() - started
    quantiles = np.array([np.quantile(own, _LEVELS, axis=0) for own in aligned])
    left = pd.Series(_dates_over_animals(quantiles, sheet, held_out), labels)
    pooled = np.concatenate([own[:: len(own) // 2000] for own in aligned], dtype=float)
    spreads, of_shares = pooled.std(axis=0), []
    for seed in range(10):
        clusters = KMeans(20, random_state=seed).fit(pooled / spreads)
        counts = [np.bincount(clusters.predict(own / spreads), minlength=20) for own in aligned]
        shares = counts / np.sum(counts, axis=1, keepdims=True)
        of_shares.append(_dates_over_animals(shares, sheet, held_out))
    whole = {"markers": left.mean(), "shares": np.mean(of_shares), "seconds": seconds}
    return pd.concat([left, pd.Series(whole)])


def controls() -> None:
    """`pig_controls`, each animal in turn left out: the distance of its dates over the animals'."""
    table = {}
    for name in "unaligned", "levelgate", "cytonormpy", "cycombinepy_held_out", "cycombinepy":
        tool = getattr(batch_peers, name)
        each = pd.DataFrame([left_of_dates(tool, f"Ctrl0{animal}") for animal in (1, 2, 3, 4)])
        table[name] = each.mean().drop("seconds")
        table[name]["seconds"] = each.seconds.min()  # The first call of a peer compiles it.
        print(name, each[["markers", "shares"]].round(3).to_dict("list"), flush=True)
    print(pd.DataFrame(table).round(3).to_string())


def _populations(samples: list[np.ndarray], seed: int) -> list[np.ndarray]:
    fitted = fit(samples, "levelset", {}, 200_000, seed)
    return list(map(fitted.labels, samples))


def _lineages(events: pd.DataFrame) -> dict[str, pd.Series]:
    """Model-labelled, by thresholds on the unaligned events that take only the clear cases."""
    is_myeloid = events.CD11c.gt(3) & events["HLA-DR"].gt(2.5) & events.CD56.lt(2)
    return {
        "classical monocytes": is_myeloid & events.CD14.gt(2.2) & events.CD16.lt(1),
        "CD16+ monocytes": is_myeloid & events.CD16.gt(2) & events.CD14.lt(1) & events.CD7.lt(2),
        "CD1c+ DCs": is_myeloid & events.CD1c.gt(2) & events.CD14.lt(1) & events.CD16.lt(1),
        "NK cells": events.CD7.gt(3) & events.CD16.gt(1.5) & events.CD33.lt(0.5),
        "pDCs": events.CD123.gt(3) & events.CD11c.lt(1.5) & events["HLA-DR"].gt(3.5),
    }


def melanoma() -> None:
    """The most that a population of over 1% has from one of the equal batches; and lineages' F1."""
    sheet, events, labels = read("melanoma")
    batches = np.repeat(sheet.batch.to_numpy(), list(map(len, events)))
    markers = [label.split("_")[1] for label in labels]
    kinds = pd.DataFrame(_lineages(pd.DataFrame(np.concatenate(events), columns=markers)))
    is_clear = kinds.sum(axis=1).to_numpy() == 1
    samples = [Measured(batch, "", own) for batch, own in zip(sheet.batch, events, strict=True)]
    for tool in batch_peers.unaligned, batch_peers.levelgate:
        aligned, rows = tool(samples), []
        for seed in range(10):
            found = np.concatenate(_populations(aligned, seed))
            shares = pd.crosstab(found, batches, normalize="columns")
            parts = shares.max(axis=1) / shares.sum(axis=1)
            counts = pd.crosstab(found[is_clear], kinds[is_clear].idxmax(axis=1).to_numpy())
            joined = counts.groupby(counts.idxmax(axis=1)).sum().reindex(counts.columns).fillna(0)
            f1 = 2 * np.diag(joined) / (joined.sum(axis=0) + joined.sum(axis=1))
            rows.append({"of one batch": parts[shares.mean(axis=1) > 0.01].max(), **f1})
        print(
            tool.__name__,
            pd.DataFrame(rows).agg(["min", "median", "max"]).round(2).to_string(),
            sep="\n",
        )


def _stained(events: np.ndarray, batch: int, scale: np.ndarray, seed: int) -> np.ndarray:
    """As another day's staining might: each marker is stretched, and some spills into others."""
    rng, d = np.random.default_rng([seed, batch]), events.shape[1]
    floor, spreads = scale
    mixing = np.diag(rng.lognormal(0, 0.15, d)) + 0.05 * rng.random((d, d)) * (
        rng.random((d, d)) < 0.1
    )
    return (floor + (events - floor) / spreads @ mixing * spreads).astype(np.float32)


def _planted(study: str, with_controls: bool, unevenness: float, seed: int) -> dict[str, float]:
    """Each sample is split in two, and one half gets the change. So nothing else differs."""
    rng, whole = np.random.default_rng(seed), read(study)[1][:16]
    labels = _populations(whole, 0)
    pooled, of_pooled = np.concatenate(whole), np.concatenate(labels)
    spreads, sizes = pooled.std(axis=0), np.bincount(of_pooled) / len(pooled)
    thinned_one, raised_one = rng.choice(np.flatnonzero(sizes > 0.04), 2, replace=False)
    marker, scale = (
        rng.integers(len(spreads)),
        np.array([np.quantile(pooled, 0.01, axis=0), spreads]),
    )
    is_case = np.arange(2 * len(whole)) % 2
    batch = np.empty(len(is_case), int)
    for side, part in (0, 0.5 - unevenness), (1, 0.5 + unevenness):
        batch[is_case == side] = rng.permutation(np.arange(len(whole)) < part * len(whole))
    true, kinds = [], []
    for at, case in enumerate(is_case):
        events, own = whole[at // 2][case::2].copy(), labels[at // 2][case::2]
        stays = (own != thinned_one) | (rng.random(len(own)) < 0.5) | (not case)
        events[own == raised_one, marker] += case * 0.5 * spreads[marker]
        true.append(events[stays])
        kinds.append(own[stays])
    samples = [
        Measured(str(one), "", _stained(own, one, scale, seed))
        for one, own in zip(batch, true, strict=True)
    ]
    for one in (0, 1) if with_controls else ():
        samples.append(Measured(str(one), "A", _stained(pooled[one::20], one, scale, seed)))
    aligned = batch_peers.levelgate(samples)[: len(true)]

    def changes(samples: list[np.ndarray]) -> np.ndarray:
        """(share, level) × (as tests see it, within batches; and over all samples)."""
        X, y = np.concatenate(samples), np.concatenate(kinds)
        gate = LinearDiscriminantAnalysis().fit(X[::3], y[::3])
        shares = [np.log(np.mean(gate.predict(own) == thinned_one) + 1e-3) for own in samples]
        levels = [
            own[kind == raised_one, marker].sum() / max(np.sum(kind == raised_one), 1)
            for own, kind in zip(samples, kinds, strict=True)
        ]
        values = np.column_stack([shares, np.divide(levels, X[:, marker].std())])
        columns = np.column_stack([is_case, np.ones(len(batch)), batch])
        return np.array([np.linalg.lstsq(columns[:, :n], values)[0][0] for n in (3, 2)]).T.ravel()

    names = "share within batches", "share", "level within batches", "level"
    return dict(zip(names, changes(aligned) / changes(true), strict=True))


def biology() -> None:
    """What is left of a halved share and of a raised level, after made-up batches are aligned."""
    rows = {}
    for key in product(["marrow", "bcrxl", "pig_controls"], [True, False], [0, 0.25], range(5)):
        rows[key] = _planted(*key)
    table = pd.DataFrame(rows).T.rename_axis(["study", "controls", "unevenness", "seed"])
    print(table.groupby(["controls", "unevenness"]).agg(["median", "min"]).round(2).to_string())


def one_patient() -> None:
    """F1 for 5% of one sample's events, moved by 4 standard deviations in two markers."""
    for study in "melanoma", "pig":
        (sheet, events, _), scores = read(study), []
        spreads = np.concatenate(events).std(axis=0)
        for seed in range(5):
            rng, planted = np.random.default_rng(seed), [own.copy() for own in events]
            at = rng.choice(np.flatnonzero([len(own) > 8000 for own in events]))
            markers, n = rng.choice(len(spreads), 2, replace=False), len(events[at]) // 20
            cloud = rng.normal(events[at][0], 0.3 * spreads, (n, len(spreads)))
            planted[at][:n] = np.maximum(cloud, events[at].min(axis=0))
            planted[at][:n, markers] += 4 * spreads[markers]
            samples = [*map(Measured, sheet.batch, [""] * len(events), planted, strict=True)]
            for tool in batch_peers.unaligned, batch_peers.levelgate:
                labels = _populations(tool(samples), seed)
                own = np.bincount(labels[at][:n])
                scores.append(2 * own.max() / (n + np.sum(np.concatenate(labels) == own.argmax())))
        print(study, "unaligned, then aligned:", np.reshape(scores, (-1, 2)).T.round(2), sep="\n")


def null_results(study: RealStudy, cohorts: int) -> pd.DataFrame:
    """Random groups, three to one in a batch and one to three in the next; one of them thinned."""
    rng, rows, visits = np.random.default_rng(0), [], study.classes.visits
    batch = pd.factorize(study.classes.batches)[0]
    for number in range(cohorts):
        ranks = pd.Series(rng.random(len(batch))).groupby(batch).rank(pct=True)
        names = np.where(ranks <= np.where(batch % 2, 0.75, 0.25), "b", "a")
        drawn = [replace(one, condition=name) for one, name in zip(visits, names, strict=True)]
        classes = Classes(drawn, ["a", "b"], {"a": 0, "b": 1})
        cohort = null_cohort(replace(study, classes=classes), KEPT[number % 3], rng)
        files = [member.files[0] for member in study.members]
        samples = [
            Measured(one.batch, "", cohort.events[file])
            for one, file in zip(visits, files, strict=True)
        ]
        cohort.events = dict(zip(files, batch_peers.levelgate(samples), strict=True))
        rows.append(analyse(cohort, ["forest", "levelset"], number))
    return pd.DataFrame(rows, dtype=float)


def nulls() -> None:
    """Null cohorts whose groups are spread unevenly over the real batches, which are aligned."""
    for name in "melanoma", "pig":
        study = RealStudy.read(start(name, WORK / f"null_{name}"), 2000)
        print(name, null_results(study, 60).mean().round(3).to_dict(), flush=True)


BENCHMARKS = [controls, melanoma, biology, one_patient, nulls]
