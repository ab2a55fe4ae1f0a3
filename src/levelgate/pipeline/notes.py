"""What each figure says under its title: that its data are simulated, or its size reduced."""

from levelgate.methods.lstc import THESIS_MINOBS
from levelgate.pipeline.plan import Plan
from levelgate.settings.workflow import Thesis

_MIXTURE = "Simulated 5-D Gaussian mixture"


def figure_notes(plan: Plan) -> dict[str, str]:
    asked, lstc = plan.settings.thesis, plan.settings.options("lstc")
    few_subjects, departures = plan.few_subjects, []
    if lstc.minobs != THESIS_MINOBS:
        departures.append(f"has minobs {lstc.minobs or 'set by the number of events'}")
    if lstc.count_all:
        departures.append("counts all events")
    of_lstc = f"lstc {', and '.join(departures)}" if departures else ""

    def reduced(key: str, words: str) -> str:
        return f"Reduced: {words}" if getattr(asked, key) != getattr(Thesis(), key) else ""

    notes = {
        "scores": [plan.notice, few_subjects],
        "fig1": [
            f"{_MIXTURE}, {asked.splitter_events:,} events, minobs 20",
            reduced("splitter_events", "the thesis has 40,000"),
        ],
        "fig2": [
            f"{_MIXTURE}, {asked.mise_replications} replications, minobs 10",
            reduced("mise_sizes", "the thesis goes to 40,000 events"),
        ],
        "fig4": [
            plan.notice,
            reduced("sweep_repeats", f"{asked.sweep_repeats} splits for each point"),
            few_subjects,
        ],
        "fig5": [plan.notice, of_lstc, few_subjects],
    }
    return {name: ". ".join(one.rstrip(".") for one in own if one) for name, own in notes.items()}
