"""Reading every file's header and first events before any long job starts."""

from collections.abc import Mapping, Sequence

from levelgate.cohort.channel_table import channel_lines
from levelgate.cohort.copies import Sketch, refuse_copies
from levelgate.cohort.members import Cohort
from levelgate.errors import Problems, listing, suggestion
from levelgate.io.channels import Channel, matches
from levelgate.io.read import read_header
from levelgate.io.sample import Header
from levelgate.io.sheet import Row
from levelgate.preprocess.calibration import outline
from levelgate.preprocess.panel import column_of, describe_other_markers, other_markers, spellings
from levelgate.preprocess.recipe import Recipe, Unmixing
from levelgate.settings.preparation import Preparation


class Inspection:
    """Adds to `problems` each file that does not fit its tube's recipe, given or yet to be made."""

    def __init__(
        self,
        rows: Sequence[Row],
        settings: Preparation,
        recipes: Mapping[str, Recipe],
        problems: Problems,
    ) -> None:
        self.settings, self.problems = settings, problems
        self.recipes = dict(recipes)
        self.lines: list[str] = []  # How each tube will be read.
        self._first_headers: dict[str, Header] = {}
        self._sketches: dict[str, Sketch] = {}
        self._channels: dict[Channel, None] = {}
        self._cohort = Cohort(rows)
        for tube in self._cohort.by_tube:
            self._inspect_tube(tube)

    def _header(self, row: Row) -> Header | None:
        with self.problems.gather():
            header = read_header(row.source, self.settings.dataset)
            _ = header.first_events
            self._channels |= dict.fromkeys(header.channels)
            return header
        return None

    def _inspect_tube(self, tube: str) -> None:
        some = {row: self._header(row) for row in self._cohort.calibration_rows(tube)}
        if (
            readable := [header for header in some.values() if header]
        ) and tube not in self.recipes:
            self._first_headers[tube] = readable[0]
            with self.problems.gather():
                self.recipes[tube] = outline(self.settings, tube, readable)
        recipe, origins = self.recipes.get(tube), []
        for row in self._cohort.by_tube[tube]:
            header = some[row] if row in some else self._header(row)
            if header and recipe:
                with self.problems.gather():
                    origins.append(self._inspect_file(row, header, recipe).origin)
        if recipe and origins:
            self.lines.append(f"Tube {tube}, {len(origins)} files:")
            self.lines += [f"  {line}" for line in channel_lines(recipe, origins)]

    def _inspect_file(self, row: Row, header: Header, recipe: Recipe) -> Unmixing:
        plan = recipe.plan(header)
        for gate in recipe.gates:
            if gate.settings.kind == "file":
                gate.users_gate().strategy(header.source)
        self._sketches[row.file] = Sketch.of(header.first_events[:, plan.columns])
        return plan

    def check_cohort(self) -> None:
        """The further checks of a cohort that is to be analysed, and not just scored."""
        refuse_copies(self._sketches, self.problems)
        for recipe in self.recipes.values():
            for gate in recipe.gates:
                with self.problems.gather():
                    gate.require_unchanged_file()
        seen = list(self._channels)
        for name in self.settings.transform.channels if seen else []:
            if not any(matches(seen, one) for one in spellings(name, self.settings.aliases)):
                known = suggestion(name, list(dict.fromkeys(channel.name for channel in seen)))
                self.problems.add(
                    f"The setting `transform.channels` names '{name}', which no file has. {known}"
                )
        subjects = {
            tube: {row.subject for row in own} for tube, own in self._cohort.by_tube.items()
        }
        first, *others = [tube for tube in self._first_headers if tube in self.recipes] or [""]
        for tube in (one for one in others if not subjects[one] & subjects[first]):
            header, recipe = self._first_headers[tube], self.recipes[first]
            difference = panel_difference(header, recipe, self.settings)
            self.problems.add(f"Tubes {first} and {tube} have no subject in common. {difference}")


def panel_difference(header: Header, recipe: Recipe, settings: Preparation) -> str:
    """Why a file is not of a recipe's tube and, if little differs, what would make it so."""
    pairs = other_markers(header, recipe.chosen, settings.aliases)
    lacking = [c.name for c in recipe.chosen if column_of(header, c.name, settings.aliases) is None]
    stained = sum(not channel.is_scatter for channel in recipe.chosen)
    if 2 * (len(pairs) + len(lacking)) > stained:
        return "If they are two panels of the same people, correct the subjects."
    then = "Then give all these files one `tube`."
    if pairs:
        differences, cure = describe_other_markers(pairs)
        return f"In {header.source}, {differences}. {cure} {then}"
    if lacking:
        return (
            f"{header.source} lacks {listing(lacking)}. If only names differ, set `aliases`. {then}"
        )
    return f"If they are one panel, set `channels` to those that all files have. {then}"
