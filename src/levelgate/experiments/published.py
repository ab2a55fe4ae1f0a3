"""The published numbers beside ours, where like can be set against like."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from levelgate.cohort.samples import COMBINED


@dataclass
class Results:
    splitters: pd.DataFrame
    mise: pd.DataFrame
    cpu_time: pd.DataFrame
    retention: pd.DataFrame
    sweep: pd.DataFrame
    scores: pd.DataFrame
    other_splits: pd.DataFrame
    subjects: pd.DataFrame


@dataclass
class Comparability:
    """How the cohort and settings stand to the thesis's."""

    is_simulated: bool
    is_aml_release: bool
    is_whole: bool  # All 359 subjects, labelled, in all 8 tubes.
    has_its_settings: bool

    def obstacle(self, figure: str) -> str:
        if figure in ("1", "2"):
            return ""
        if self.is_simulated:
            return "the cohort is simulated"
        if not self.is_aml_release:
            return "the cohort is not the AML release"
        if figure != "3" and not self.is_whole:
            return "the cohort is only part of the AML release"
        return "" if self.has_its_settings else "the settings are not the thesis's"


def beside(published: pd.DataFrame, results: Results, comparability: Comparability) -> pd.DataFrame:
    ours = _on_mixture(results) | on_cohort(results)
    rows = []
    for row in published.itertuples():
        figure = str(row.figure)
        obstacle = comparability.obstacle(figure) or ("" if row.id in ours else "that was not run")
        if obstacle:
            found, comparison = "", f"no comparison is possible: {obstacle}"
        else:
            found, comparison = ours[row.id], row.caveat or "like with like"
        rows.append((figure, row.quantity, row.published, found, comparison))
    return pd.DataFrame(rows, columns=["figure", "quantity", "published", "ours", "comparison"])


def _on_mixture(results: Results) -> dict[str, str]:
    fifty, hundred = (results.splitters[results.splitters.itermax == limit] for limit in (50, 100))
    same = np.isclose(fifty.difference, hundred.difference, rtol=0, atol=1e-4).mean()
    n = results.mise.n.max()
    mise = results.mise[results.mise.n == n].set_index("search").mise
    seconds = results.cpu_time[results.cpu_time.n == n].set_index("search").cpu_seconds
    return {
        "iterations": f"the same at {same:.1%} of cuts",
        "beats_grid": f"at {(hundred.difference > 1e-6).mean():.0%} of cuts, "
        f"by up to {hundred.ratio.max() - 1:.1%}",
        "mise": f"{mise['nelder-mead'] / mise['naive and exact']:.2f} at n = {n:,}",
        "speed": f"{seconds['naive'] / seconds['nelder-mead']:.0f} times at n = {n:,}",
    }


def on_cohort(results: Results) -> dict[str, str]:
    ours = {}
    for row in results.retention.query("k == 100 and tube == '1'").itertuples():
        counts = f"{row.kept:,} of {row.events:,}, {row.files} files"
        ours[f"kept_{row.cutoff:g}"] = f"{100 * row.share:.3g}% ({counts})"
    sweep = results.sweep
    by_k = sweep[sweep.cutoff == 1].groupby("k").mean_f1.mean()
    by_cutoff = sweep.groupby("cutoff").mean_f1.mean()
    low, high = by_k.loc[10:].agg(["min", "max"])
    ours["peak_k"] = f"{by_k.idxmax()}; mean F1 {low:.2f} to {high:.2f} from k = 10"
    ours["cutoffs"] = "; ".join(f"{f1:.2f} at {cutoff:g}" for cutoff, f1 in by_cutoff.items())
    for method, own in results.scores.groupby("method"):
        medians = own.groupby("tube").f1.median()
        stained = medians.drop(["8", COMBINED], errors="ignore")
        ours[f"{method}_tubes"] = f"{stained.min():.2f} to {stained.max():.2f}"
        ours |= {f"{method}_{tube}": f"{f1:.2f}" for tube, f1 in medians.items()}
    challenge = results.other_splits[results.other_splits.split.str.startswith("FlowCAP")]
    if len(challenge := challenge[challenge.tube == COMBINED].dropna(subset="f1")):
        ours["flowcap"] = "; ".join(f"{row.method} {row.f1:.2f}" for row in challenge.itertuples())
    worst = results.subjects.query("held_out > 0")
    worst = worst.assign(rate=worst.misclassified / worst.held_out).nlargest(3, "rate")
    rates = [f"{row.subject} ({row.rate:.0%} of splits)" for row in worst.itertuples()]
    ours["outlier"] = "; ".join(rates)
    return ours
