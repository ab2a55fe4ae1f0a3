"""Fitting the simulator to the real AML release, and checking the fit.

The fit is by simulated moments. It runs the simulator's own code on a few evenly spread events of
each population, weighted by the population's share, with the same random numbers at every step.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import yaml
from scipy.optimize import approx_fprime, least_squares
from scipy.stats import norm, qmc, skew

import levelgate as lg
from benchmarks import aml_summaries as aml
from benchmarks.aml_summaries import TUBES, Summary
from benchmarks.common import ROOT
from levelgate.settings.workflow import Simulation
from levelgate.simulate.cytometer import DEVIATES, SPILLOVER, Setup, StainedTube
from levelgate.simulate.design import diagnosed_shares, subjects
from levelgate.simulate.files import measure, read_panels
from levelgate.simulate.marrow import BLASTS, marrows
from levelgate.simulate.parameters import Parameters

START = yaml.safe_load((ROOT / "benchmarks/simulator_start.yaml").read_text())
FITTED = ROOT / "src/levelgate/simulate/fitted.yaml"
PANELS = read_panels(ROOT / "resources/aml_panels.tsv")
CONTROLS, PATIENTS = 240, 160
EVENTS = {"granulocytes": 48, BLASTS: 24, "debris": 16, "monocytes": 12}  # Of the others, 6.
# The standard deviation of the logarithm of a starting value, by the first pattern that its path
# fits. A loose FS would hide whole populations in saturation, and so few events show no tails.
DOUBTS = {
    r"^/lineages/.*/(levels|matures_to)/FS$|^/leukaemia/.*/FS$": 0.08,
    r"^/lineages/.*/(levels|matures_to)/SS$|/kinds/.*/SS$": 0.15,
    r"^/events/|/dead cells/": 0.1,
    "": 0.4,
}
BACKBONE = [0, 1, 4]  # FS, SS and CD45 are the same in a subject's tubes, so they count once.


def _numbers(tree: Any, path: str = "") -> Iterator[tuple[float, float]]:
    """Each number, and the doubt about it."""
    if isinstance(tree, dict):
        for key, branch in tree.items():
            yield from _numbers(branch, f"{path}/{key}")
    else:
        yield tree, next(doubt for pattern, doubt in DOUBTS.items() if re.search(pattern, path))


def _with_numbers(tree: Any, numbers: Iterator[float]) -> Any:
    if isinstance(tree, dict):
        return {key: _with_numbers(branch, numbers) for key, branch in tree.items()}
    return next(numbers)


class WeightedCohort:
    """Summaries of simulated files as a smooth function of the parameters."""

    is_aml = np.arange(CONTROLS + PATIENTS) >= CONTROLS

    def __init__(self, model: Parameters) -> None:
        rng = np.random.default_rng(0)
        names = [one.name for one in marrows(np.zeros(1), model, rng).populations]
        self.counts = np.array([EVENTS.get(name, 6) for name in names])
        self.population = np.repeat(np.arange(len(names)), self.counts)
        even = qmc.LatinHypercube(DEVIATES, rng=rng)
        # All tubes share these, so that the few events add no noise between tubes.
        uniform = [np.vstack([even.random(n) for n in self.counts]) for _ in self.is_aml]
        self.deviates = norm.ppf(uniform).astype(np.float32)
        self.known: dict[int, Summary] = {}

    def summaries(self, model: Parameters) -> list[Summary]:
        rng = np.random.default_rng(1)
        blasts = diagnosed_shares(PATIENTS, model.leukaemia.share_power)
        specimens = marrows(np.append(np.zeros(CONTROLS), blasts), model, rng)
        setup = Setup.draw(len(self.is_aml), model, rng)
        weights = (specimens.shares / self.counts)[:, self.population]
        noise = model.instrument.counting_noise, model.instrument.electronic_noise
        shared = hash((weights.tobytes(), str(model.events), str(model.maturity), noise))
        summaries = []
        for tube, markers in PANELS.iterrows():
            stained = StainedTube.of(specimens, setup, tube, markers.tolist(), model, rng)
            # Most parameters touch one tube, so the others are not simulated again.
            key = hash((shared, *(array.tobytes() for array in vars(stained).values())))
            summary = self.known.pop(key, None) or self._summary(stained, weights, model)
            self.known = dict([*self.known.items(), (key, summary)][-24:])
            summaries.append(summary)
        return summaries

    def _summary(self, stained: StainedTube, weights: np.ndarray, model: Parameters) -> Summary:
        light = stained.light(self.population, self.deviates, model)
        raw = stained.detected(light, self.deviates, model)
        return aml.summarise(aml.compensated(raw, SPILLOVER), weights, edge=15_000)


def _of_means(means: np.ndarray) -> list[np.ndarray]:
    """The centre, log spread and skew of the 48 means, and Fisher's z of their correlations."""
    correlations = np.corrcoef(means.T)[np.triu_indices(means.shape[1], 1)]
    return [means.mean(0), np.log(means.std(0)), np.arcsinh(skew(means)), np.arctanh(correlations)]


def _misfit_of_means(summaries: list[Summary], is_aml: np.ndarray) -> Iterator[np.ndarray]:
    """In standard errors. The 1,128 correlations repeat each other, so each counts a ninth."""
    simulated, real = np.hstack([one.means for one in summaries]), aml.real_means_of_linear_files()
    for condition in False, True:
        theirs = real[aml.real_means()[1] == condition]
        errors = [theirs.std(axis=0), 1, 3, 3]
        parts = zip(
            _of_means(simulated[is_aml == condition]), _of_means(theirs), errors, strict=True
        )
        for ours, wanted, error in parts:
            yield (ours - wanted) / error * np.sqrt(len(theirs))


def _misfit_of_gates(
    summaries: list[Summary], at_start: list[Summary], is_aml: np.ndarray
) -> Iterator[np.ndarray]:
    """In standard errors, from how much the starting simulation's subjects differ."""
    for (tube, condition), files in aml.real_files_by_group().items():
        ours, first = summaries[TUBES.index(tube)], at_start[TUBES.index(tube)]
        counted = np.outer(np.min([file.shares[0] for file in files], 0) > np.log(0.01), [True] * 7)
        counted[:, BACKBONE] &= tube == "4"
        if tube == "8":  # It has 7AAD in place of CD45, so its gates are by side scatter alone.
            counted[:, 4] = counted[:, 2]
        names = ["centres", "spreads", "skews", "with_size"]
        for name in [*names, "shares", "saturated"] if tube == "4" else names:
            used = counted if name in names else ...
            real = np.concatenate([getattr(file, name) for file in files])
            simulated = getattr(ours, name)[is_aml == condition]
            error = (getattr(first, name)[is_aml == condition].std(0) + 0.05) / np.sqrt(len(files))
            yield ((simulated.mean(0) - real.mean(0)) / error)[used].ravel()
            if len(files) >= 10 and name in ("centres", "shares"):
                ratio = simulated.std(0) / real.std(0, ddof=1)
                yield (np.log(ratio) * np.sqrt(len(files)))[used].ravel()


def fit() -> None:
    """Write the simulator's numbers again. This takes about 10 minutes."""
    start, doubts = np.transpose([*_numbers(START)])

    def model(logs: np.ndarray) -> Parameters:
        return Parameters(**_with_numbers(START, iter((start * np.exp(logs)).tolist())))

    unchanged = np.zeros(len(start))
    cohort = WeightedCohort(model(unchanged))
    at_start = cohort.summaries(model(unchanged))

    def misfit(logs: np.ndarray) -> np.ndarray:
        summaries = cohort.summaries(model(logs))
        of_means = _misfit_of_means(summaries, cohort.is_aml)
        of_gates = _misfit_of_gates(summaries, at_start, cohort.is_aml)
        errors = np.concatenate([*of_means, *of_gates])
        # What the model cannot express must not drag the rest along.
        return np.append(3 * np.arcsinh(errors / 3), logs / doubts)

    def slopes(logs: np.ndarray) -> np.ndarray:
        return approx_fprime(logs, misfit, 0.01)

    best = least_squares(
        misfit, unchanged, slopes, x_scale=10 * doubts, ftol=0.005, max_nfev=14, verbose=2
    )
    rounded = [float(f"{number:.3g}") for number in start * np.exp(best.x)]
    text = yaml.safe_dump(
        _with_numbers(START, iter(rounded)), sort_keys=False, default_flow_style=None, width=100
    )
    FITTED.write_text(f"# Written by `python -m benchmarks.simulator`. See parameters.py.\n{text}")


def simulated_files(simulation: Simulation, seed: int = 1) -> tuple[list[Summary], np.ndarray]:
    """Each tube's summary of the files that the workflow would write, and who has AML."""
    cohort, summaries = subjects(simulation, seed), []
    for tube, markers in PANELS.iterrows():
        raw = np.array(
            [measure(one, tube, markers.tolist(), simulation, seed)[0] for one in cohort]
        )
        events = aml.compensated(raw.astype(np.float32), SPILLOVER)
        summaries.append(aml.summarise(events, np.ones(events.shape[:2])))
    return summaries, np.array([one.blast_share > 0 for one in cohort])


def profile(means: np.ndarray, is_aml: np.ndarray) -> dict[str, np.ndarray]:
    """Of the 48 channel means, in standard deviations of the real controls."""
    real_controls = aml.real_means_of_linear_files()[~aml.real_means()[1]]
    means = (means - real_controls.mean(axis=0)) / real_controls.std(axis=0)
    controls, patients = means[~is_aml], means[is_aml]
    return {
        "controls' means": controls.mean(axis=0),
        "controls' spreads": controls.std(axis=0),
        "controls' correlations": np.tanh(_of_means(controls)[3]),
        "shifts in AML": patients.mean(axis=0) - controls.mean(axis=0),
        "patients' spreads": patients.std(axis=0),
    }


def resemblance() -> None:
    """The simulated cohort, at 3,000 events a file, beside the real release."""
    summaries, is_aml = simulated_files(Simulation(events=3000))
    simulated = np.hstack([one.means for one in summaries]), is_aml
    real = aml.real_means_of_linear_files(), aml.real_means()[1]
    ours = profile(*simulated)
    for name, theirs in profile(*real).items():
        gaps = np.abs(ours[name] - theirs)
        print(
            f"| {name} | real {theirs.min():.2f} to {theirs.max():.2f} "
            f"| off by a median of {np.median(gaps):.2f}, at most {gaps.max():.2f} |"
        )
    for name, cohort in ("real", real), ("simulated", simulated):
        f1 = lg.repeated_holdout(*cohort, seed=1).f1
        print(f"F1 of the {name} means: {f1.mean():.2f}, median {f1.median():.2f}")

    files = aml.real_files_by_group()["4", False]
    real_shares = np.median([file.shares[0] for file in files], axis=0)
    our_shares = np.median(summaries[TUBES.index("4")].shares[~is_aml], axis=0)
    for gate, *logs in zip(aml.GATES, real_shares, our_shares, strict=True):
        theirs, own = np.exp(logs) - aml.LEAST_SHARE
        print(f"| {gate} | real {theirs:.1%} | simulated {own:.1%} |")


BENCHMARKS = [resemblance]

if __name__ == "__main__":
    fit()
