"""Reading every file's header before any long job starts."""

from collections.abc import Mapping, Sequence

from levelgate.cohort.members import Cohort
from levelgate.errors import Problems, suggestion
from levelgate.io.channels import Channel, matches
from levelgate.io.read import read_header
from levelgate.io.sample import Header
from levelgate.io.sheet import Row
from levelgate.io.users_gates import users_gate
from levelgate.preprocess.calibration import outline
from levelgate.preprocess.panel import spellings
from levelgate.preprocess.recipe import Recipe
from levelgate.settings.preparation import Preparation


def inspect_files(
    rows: Sequence[Row], settings: Preparation, recipes: Mapping[str, Recipe], problems: Problems
) -> None:
    """Add to `problems` each file that does not fit its tube's recipe, given or yet to be made."""
    cohort = Cohort(rows)
    seen: list[Channel] = []
    for tube, own in cohort.by_tube.items():
        headers = {}
        for row in own:
            with problems.gather():
                headers[row] = read_header(row.source, settings.dataset)
                seen += headers[row].channels
        some = [headers[row] for row in cohort.calibration_rows(tube) if row in headers]
        if some or tube in recipes:
            with problems.gather():
                recipe = recipes.get(tube) or outline(settings, tube, some)
                for header in headers.values():
                    with problems.gather():
                        _inspect(header, recipe)
    seen = list(dict.fromkeys(seen))
    for name in settings.transform.channels if seen else []:
        if not any(matches(seen, spelling) for spelling in spellings(name, settings.aliases)):
            known = suggestion(name, list(dict.fromkeys(channel.name for channel in seen)))
            problems.add(
                f"The setting `transform.channels` names '{name}', which no file has. {known}"
            )


def _inspect(header: Header, recipe: Recipe) -> None:
    recipe.plan(header)
    for gate in recipe.gates:
        if gate.settings.path:
            users_gate(gate.settings.path, gate.settings.name).strategy(header.source)
