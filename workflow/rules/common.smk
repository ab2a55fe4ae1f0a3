import sys
from pathlib import Path

from levelgate.pipeline.forks import fork_scripts

fork_scripts(workflow)  # First, so that its server starts beside the imports below.

from levelgate.errors import InputError
from levelgate.pipeline import results
from levelgate.pipeline.display import say
from levelgate.pipeline.environment import RUN_ID
from levelgate.pipeline.notes import figure_notes
from levelgate.pipeline.plan import Plan, declarable
from levelgate.pipeline.provenance import Provenance
from levelgate.pipeline.resources import scaled


def refusing(action, *arguments):
    """Run `action`. Bad input ends the run with its message, and no traceback."""
    try:
        return action(*arguments)
    except (InputError, OSError) as error:
        sys.exit(f"{type(error).__name__}: {error}")


plan = refusing(Plan, config, workflow.is_main_process)
settings, needs = plan.settings, plan.needs()
# The schema sees the settings once they have their types: nested --config values arrive as text.
given = settings.model_dump(mode="json", exclude_unset=True)
validate(given, "../schemas/config.schema.yaml", set_default=False)

results.join_run(plan, workflow.is_main_process)
provenance = Provenance(workflow, plan.folder)
if workflow.is_main_process:
    provenance.replace_metadata()

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1]
ENVIRONMENT = str(ROOT / "envs/levelgate.yaml")
CLASSIFIER = settings.classifier_method
HAS_TESTS, HAS_CLASSIFIER = not plan.design.why_no_tests, not plan.why_no_classifier
HAS_BATCHES = plan.has_batches
USED_METHODS = [*(settings.scored_methods if HAS_CLASSIFIER else []), settings.population_method]
NOTES = figure_notes(plan)
AWAITED = 1  # The priority of the rules in the longest chain, so that the others fill the gaps.
STUDIES = ["events", "smoothing", "rules", "estimators", "nelder_mead"]
EXAMPLES = ["mixture", "t8_2d", "t8_3d"]


envvars:
    RUN_ID,


pathvars:
    results=str(plan.folder),
    work="<results>/intermediate",
    logs="<results>/logs",


wildcard_constraints:
    tube=r"[\w-]+",
    chunk="[0-9a-f]+",
    method=r"\w+",
    repeat="[0-9]+",
    study="|".join(STUDIES),
    example="|".join(EXAMPLES),


def table(name):
    return f"<results>/tables/{name}.tsv"


def figure(name, category, caption=None):
    """A rule's outputs for one figure. Its caption is in workflow/report/."""
    path, caption = f"<results>/figures/{name}", f"../report/{caption or name}.rst"
    return {"pdf": f"{path}.pdf", "png": report(f"{path}.png", caption=caption, category=category)}


def per_tube(pattern, **wildcards):
    return expand(pattern, tube=plan.tubes, allow_missing=True, **wildcards)


def per_chunk(pattern, tubes):
    return [path for tube in tubes for path in expand(pattern, tube=tube, chunk=plan.chunks[tube])]


def of_method(pattern, method):
    return expand(pattern, method=method, allow_missing=True)[0]


def pictures_of(plots):
    """Each PNG of these rules, with its caption and category."""
    return {
        path: plot.rule.output.png.flags["report"]
        for plot in plots
        for path in per_tube(plot.output.png)
    }


def sample_files(rows):
    """Only a change of content counts, so the user's files are `ancient` and have checksums."""
    return plan.paths(rows) if plan.is_simulated else ancient(plan.paths(rows))


def clean_events(tubes, *methods, lof=False):
    """The inputs of `cohort.tube.open_tubes`, with LOF scores if one of the methods needs them."""
    needs_lof = lof or settings.lof_k_for(*methods)
    return {
        "calibrations": expand(rules.calibrate.output.calibration, tube=tubes),
        "notes": per_chunk(rules.prepare.output.notes, tubes),
        "events": per_chunk(rules.prepare.output.events, tubes),
        "lof": per_chunk(rules.score_outliers.output.lof, tubes) if needs_lof else [],
    }


def protocol(repeats):
    """The fields of `experiments.protocol.Protocol`."""
    return lambda wildcards: {
        "classes": plan.classes_to_train(),
        "svm": settings.svm,
        "repeats": repeats or settings.repeats,
        "lof_k": settings.lof_k,
        "most_events": settings.max_fit_events,
        "seed": settings.seed,
    }


onstart:
    refusing(results.claim_results, plan)
    refusing(provenance.remove_outdated, [*plan.inputs.paths(), *plan.edited_names()])


onerror:
    say(results.why_it_stopped(plan))


onsuccess:
    made = {str(path) for job in workflow.dag.jobs for path in job.output}
    headline, page = rules.headline.output.headline, rules.write_report.output.page
    say(results.closing_message(plan, made, headline, page))
