"""Every figure of a run: what draws it, from which tables, and what it is called."""

from dataclasses import dataclass, field
from typing import Any

from levelgate.settings.workflow import Thesis
from levelgate.stages.plan import Plan

_MIXTURE = "Simulated 5-D Gaussian mixture"


@dataclass
class Entry:
    section: str
    function: str
    tables: list[str]  # Names within tables/, or paths within the results.
    title: str
    caption: str
    note: str
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.function = f"levelgate.plots.{self.function}"
        self.tables = [name if "/" in name else f"tables/{name}.tsv" for name in self.tables]


def _joined(*notes: str) -> str:
    return ". ".join(note.rstrip(".") for note in notes if note)


def catalogue(plan: Plan) -> dict[str, Entry]:
    return _cohort_figures(plan) | _thesis_figures(plan) | _study_figures(plan) | _slides(plan)


def _cohort_figures(plan: Plan) -> dict[str, Entry]:
    note, positive = plan.notice, plan.cohort.positive
    by_tube = {
        f"populations_{tube}": Entry(
            "Populations",
            "populations:two_channel_plots",
            [
                f"intermediate/populations/{tube}_types.tsv",
                f"intermediate/populations/{tube}_events.tsv",
            ],
            f"The populations of tube {name}",
            "Each population (blue) among all pooled events (grey), on the two channels that set "
            "it apart best. Small populations are drawn with more than their share of points.",
            note,
        )
        for tube, name in plan.names.items()
    }
    return {
        "methods_f1": Entry(
            "Scores",
            "scores:f1_by_tube",
            ["scores"],
            "All methods, on the same splits",
            "F1 is 1 when every positive subject is found with no false alarm. A box holds the "
            "middle half of the splits, and its black line is the median.",
            _joined(note, plan.small_class_warning),
        ),
        "differences": Entry(
            "Populations",
            "differences:shares_by_condition",
            ["differences", "populations"],
            "The populations that differ most between the conditions",
            "Each point is a sample. The p-values are adjusted for testing every population of "
            "every tube. Shares add up to 1, so one population's rise makes the others fall.",
            note,
            {"positive": positive},
        ),
        "evidence": Entry(
            "Populations",
            "differences:evidence_map",
            ["evidence", "population_events"],
            "Where the classifier's evidence lies",
            f"Orange populations raise the scores of '{positive}' subjects: the colour is how far "
            "those scores fall when the population is cut to its share in the other subjects.",
            note,
        ),
        "heatmap": Entry(
            "Populations",
            "populations:heat_map",
            ["population_types"],
            "Marker medians of each population",
            "Colour runs from the lowest to the highest population in that channel and tube. "
            "A star marks a population that comes mostly from one subject.",
            note,
        ),
        **by_tube,
        "qc": Entry(
            "Quality",
            "qc:overview",
            ["qc"],
            "Quality control",
            "Each point is a sample; orange ones are flagged. A flag removes nothing: patients "
            "are often outliers.",
            note,
        ),
    }


def _thesis_figures(plan: Plan) -> dict[str, Entry]:
    asked, full, settings = plan.settings.thesis, Thesis(), plan.settings
    first = plan.names[plan.tubes[0]]

    def reduced(key: str, words: str) -> str:
        return f"Reduced: {words}" if getattr(asked, key) != getattr(full, key) else ""

    minobs = f"lstc with minobs {settings.lstc.minobs}" * (settings.lstc.minobs != 1000)
    return {
        "fig1_splitters": Entry(
            "Thesis",
            "thesis:splitters",
            ["fig1_splitters"],
            "Figure 1. Nelder-Mead against the naive search, at each cut of one naive run",
            "The objective is the negative log-likelihood of the two new cells. A difference "
            "above 0 means that Nelder-Mead, which may cut between candidates, did better.",
            _joined(
                f"{_MIXTURE}, {asked.splitter_events:,} events, minobs 20",
                reduced("splitter_events", "the thesis has 40,000"),
            ),
        ),
        "fig2_mise": Entry(
            "Thesis",
            "thesis:mise_and_time",
            ["fig2_mise", "fig2_cpu_time"],
            "Figure 2. Error and cost of the three searches",
            "MISE of the discretised kernel estimate, with 95% intervals. The naive and exact "
            "searches make the same partition. Times are for the partition alone, all compiled.",
            _joined(
                f"{_MIXTURE}, {asked.mise_replications} replications, minobs 10",
                reduced("mise_sizes", "the thesis goes to 40,000 events"),
            ),
        ),
        "fig3_lof_retention": Entry(
            "Thesis",
            "thesis:retention",
            ["fig3_lof_retention"],
            f"Figure 3. Events that the local outlier factor keeps, tube {first}",
            "The share of the tube's events that score at most the cutoff.",
            plan.notice,
        ),
        "fig4_lof_kmeans": Entry(
            "Thesis",
            "thesis:kmeans_sweep",
            ["fig4_lof_kmeans"],
            "Figure 4. Mean F1 of k-means, by number of clusters and LOF cutoff",
            "A subject whom the cutoff leaves no event has zero shares; the table counts them.",
            _joined(
                plan.notice,
                reduced("sweep_repeats", f"{asked.sweep_repeats} splits for each point"),
                plan.small_class_warning,
            ),
        ),
        "fig5_f1": Entry(
            "Thesis",
            "scores:f1_by_tube",
            ["scores"],
            "Figure 5. F1 by tube and combined",
            "The thesis's comparison of k-means with the modes of the level set tree.",
            _joined(plan.notice, minobs, plan.small_class_warning),
            {"prefer": ["kmeans", "lstc"]},
        ),
        "level_set_tree": Entry(
            "Thesis",
            "trees:tree_pictures",
            ["level_set_tree"],
            f"The level set tree of tube {first}",
            "The tree, the volume plot and a barycentre plot for each channel. A branch keeps "
            "its colour throughout; the trunk and the lesser modes are grey.",
            plan.notice,
        ),
    }


def _study_figures(plan: Plan) -> dict[str, Entry]:
    questions = {
        "events": "Does LOF beat a random subsample, or all events?",
        "smoothing": "How do bandwidth and minobs interact?",
        "rules": "Other stopping rules and bandwidths",
        "estimators": "The partition against other density estimators",
        "nelder_mead": "How far is Nelder-Mead from the best cut?",
    }
    return {
        f"study_{name}": Entry(
            "Studies",
            "studies:interaction" if name == "smoothing" else "studies:comparison",
            [f"study_{name}"],
            question,
            "Differences are paired, with 95% intervals. For F1 the interval allows for the "
            "splits sharing their subjects.",
            _joined(
                plan.notice, "The mixture is simulated" * (name not in ("events", "smoothing"))
            ),
        )
        for name, question in questions.items()
    }


def _slides(plan: Plan) -> dict[str, Entry]:
    titles = {
        "mixture": "Modal regions of ⅔ N((0, 0), ¼ I) + ⅓ N((3, 3), ¼ I)",
        "t8_2d": "Significant features of a t distribution with 8 degrees of freedom, in 2-D",
        "t8_3d": "Significant features of a t distribution with 8 degrees of freedom, in 3-D",
        "lymphocytes": "An automatic lymphocyte gate",
    }
    return {
        f"slides_{name}": Entry(
            "Slides",
            "slides:automatic_gate" if name == "lymphocytes" else "slides:features",
            [f"slides_{name}", f"intermediate/slides/{name}_events.tsv"],
            title,
            "Wald tests of the kernel estimate's derivatives at level 0.05, with Hochberg's rule.",
            plan.notice if name == "lymphocytes" else "Simulated: 10,000 events",
        )
        for name, title in titles.items()
    }
