import sys
from pathlib import Path

from levelgate.errors import InputError
from levelgate.stages import lifecycle
from levelgate.stages.catalogue import catalogue
from levelgate.stages.plan import Plan, call, needs


def refusing(action, *arguments):
    """Run `action`. Bad input ends the run with its message, and no traceback."""
    try:
        return action(*arguments)
    except (InputError, OSError) as error:
        sys.exit(f"{type(error).__name__}: {error}")


plan = refusing(Plan, config)
settings = plan.settings
FIGURES = catalogue(plan)

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1]
ENVIRONMENT = str(ROOT / "envs/levelgate.yaml")
OUT = str(plan.folder)
WORK = plan.work
LOGS = f"{OUT}/logs"


wildcard_constraints:
    tube="[0-9a-z]+",
    batch="b[0-9a-f]+",
    method="[a-z]+",
    figure="[0-9a-z_]+",


def table(name):
    return f"{OUT}/tables/{name}.tsv"


def figures(*names):
    return [f"{OUT}/figures/{name}.{kind}" for name in names for kind in ("pdf", "png")]


def section(*names):
    return figures(*(name for name, entry in FIGURES.items() if entry.section in names))


def per_tube(pattern, **wildcards):
    return expand(pattern, tube=plan.tubes, allow_missing=True, **wildcards)


onstart:
    refusing(lifecycle.claim_results, plan)
    refusing(lifecycle.check_files, plan)


onerror:
    print(lifecycle.why_it_stopped(plan), file=sys.stderr)


onsuccess:
    made = {str(path) for job in workflow.dag.jobs for path in job.output}
    print(lifecycle.farewell(plan, made), file=sys.stderr)
