"""Reading every file's header before any long job starts."""

from collections.abc import Mapping, Sequence

from levelgate.cohort.members import Cohort
from levelgate.errors import Problems, suggestion
from levelgate.io.channels import Channel, matches
from levelgate.io.read import read_header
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
        with problems.gather():
            recipe = recipes.get(tube) or (some and outline(settings, tube, some))
            for header in headers.values() if recipe else []:
                with problems.gather():
                    recipe.plan(header)
                    for gate in (one.settings for one in recipe.gates if one.settings.path):
                        users_gate(gate.path, gate.name).strategy(header.source)
    seen = list(dict.fromkeys(seen))
    for name in settings.transform.channels if seen else []:
        if not any(matches(seen, spelling) for spelling in spellings(name, settings.aliases)):
            known = suggestion(name, list(dict.fromkeys(channel.name for channel in seen)))
            problems.add(f"The setting `transform.channels` names '{name}', which no file has. {known}")
