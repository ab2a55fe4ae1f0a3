"""From the sheet and the settings `outcome`, `positive`, `reference` and `adjust` to the design."""

import re
from collections import defaultdict
from itertools import combinations

from natsort import natsorted

from levelgate.cohort import cells
from levelgate.cohort.conditions import condition_key, is_baseline, spellings
from levelgate.cohort.controls import control_column
from levelgate.cohort.design import Column, Comparison, StudyDesign
from levelgate.cohort.headers import header_key
from levelgate.cohort.samples import Key, SampleTable
from levelgate.cohort.sheet import Sheet
from levelgate.errors import InputError, Problems, listing
from levelgate.settings.workflow import CensoredTime, CohortSettings

MAX_GROUPS = 20  # Where every pair is compared.
# Numbers under these headers are names.
_CODES = re.compile(
    r"(?:.*(?:batch|plate|site|centre|center|hospital|cage|litter|family|cohort|experiment"
    r"|operator|instrument|barcode|date|group|condition|diagnosis|label|ethnicity|genotype|strain)"
    r"|run|pen|lot|lab|arm|race|exp|pool|block|tube)(?:id|number|no|num|nr|code)?|.*code"
)


def read_design(sheet: Sheet, settings: CohortSettings) -> StudyDesign:
    reader, problems = _Reader(sheet), Problems()
    events = None
    groups: list[str] = []
    comparisons: list[Comparison] = []
    if isinstance(settings.outcome, CensoredTime):
        outcome, events = reader.censored_time(settings)
    else:
        outcome = reader.outcome(settings)
    if not outcome.is_numeric:
        with problems.gather():
            groups, comparisons = _comparisons(outcome, reader.subjects, settings)
    with problems.gather():
        covariates = reader.covariates(settings)
    problems.refuse()
    notes = reader.notes(outcome, covariates)
    subjects, controls = reader.subjects | reader.controls, list(reader.controls)
    return StudyDesign(subjects, outcome, events, groups, comparisons, covariates, notes, controls)


class _Reader:
    def __init__(self, sheet: Sheet) -> None:
        self.headers, self.excluded = sheet.headers, sheet.excluded
        every = SampleTable(sheet.rows).rows
        self.rows = [row for row in every if not row.control]
        self.controls = {row.file: row.subject for row in every if row.control}
        self.subjects = {row.file: row.subject for row in self.rows}
        self.explained: list[str] = []  # The columns of the outcome.

    def _cells(self, column: str) -> dict[str, str]:
        """A value that one file of a subject and visit has holds for the others too."""
        spelt = spellings(row.cell(column) for row in self.rows)
        stated: dict[Key, set[str]] = defaultdict(set)
        for row in self.rows:
            stated[row.key] |= {spelt[row.cell(column)]} - {""}
        shared = {key: min(own) for key, own in stated.items() if len(own) == 1}
        found = {row.file: spelt[row.cell(column)] or shared.get(row.key) for row in self.rows}
        return {file: cell for file, cell in found.items() if cell}

    def _column(self, column: str, may_be_numeric: bool) -> Column:
        name, text = self.headers.header(column), self._cells(column)
        if may_be_numeric and len(set(text.values())) > 2 and (read := cells.numbers(name, text)):
            return Column(name, read, is_numeric=True)
        return Column(name, text, is_numeric=False)

    def outcome(self, settings: CohortSettings) -> Column:
        if settings.outcome == "condition" and "condition" not in self.headers.places:
            return Column("condition", {}, is_numeric=False)
        column = self.headers.require(str(settings.outcome), "outcome")
        self.explained = [column]
        names_groups = settings.positive is not None or settings.reference is not None
        is_coded = bool(_CODES.fullmatch(header_key(self.headers.header(column))))
        has_many_values = len(set(self._cells(column).values())) > max(len(self.subjects) / 2, 7)
        return self._column(column, not names_groups and (has_many_values or not is_coded))

    def censored_time(self, settings: CohortSettings) -> tuple[Column, Column]:
        assert isinstance(settings.outcome, CensoredTime)
        if settings.positive is not None or settings.reference is not None:
            raise InputError(
                "A censored `outcome` has no groups. Remove `positive` and `reference`."
            )
        self.explained = [
            self.headers.require(settings.outcome.time, "outcome.time"),
            self.headers.require(settings.outcome.event, "outcome.event"),
        ]
        time, event = map(self.headers.header, self.explained)
        times = cells.numbers(time, self._cells(self.explained[0]))
        if not times or min(times.values()) < 0:
            raise InputError(
                f"The column '{time}' must hold each subject's time to the event or to the last "
                "visit, as a number from 0 in one unit. Dates will not do."
            )
        seen = cells.events(event, self._cells(self.explained[1]))
        stated = defaultdict(set)
        for file in times.keys() & seen.keys():
            stated[self.subjects[file]].add((times[file], seen[file]))
        if torn := natsorted(subject for subject, own in stated.items() if len(own) > 1):
            raise InputError(
                f"The rows of subject {listing(torn, 12)} differ in '{time}' or '{event}'. Give "
                "each subject one time, or `exclude` its later visits."
            )
        both = {file: min(stated[one]) for file, one in self.subjects.items() if one in stated}
        return (
            Column(time, {file: pair[0] for file, pair in both.items()}, is_numeric=True),
            Column(event, {file: pair[1] for file, pair in both.items()}, is_numeric=True),
        )

    def covariates(self, settings: CohortSettings) -> list[Column]:
        if settings.adjust is None:
            columns = [one for one in ["batch"] if one in self.headers.places]
            columns = [one for one in columns if one not in self.explained]
        else:
            columns = [self.headers.require(name, "adjust") for name in settings.adjust]
        if both := [self.headers.header(one) for one in columns if one in self.explained]:
            raise InputError(
                f"The setting `adjust` names '{both[0]}', the outcome. Remove it there."
            )
        # Every test allows for the subject already.
        read = [self._covariate(one) for one in dict.fromkeys(columns) if one != "subject"]
        return [one for one in read if len(one.values) < len(self.rows) or _varies(one)]

    def _covariate(self, column: str) -> Column:
        name = self.headers.header(column)
        if column == "batch":  # Samples without one are a batch of their own.
            return Column(name, {row.file: row.batch for row in self.rows}, is_numeric=False)
        return self._column(column, not _CODES.fullmatch(header_key(name)))

    def notes(self, outcome: Column, covariates: list[Column]) -> list[str]:
        notes = []
        if self.excluded:
            notes.append(f"Excluded in the sheet: {listing(natsorted(self.excluded))}.")
        if (
            control_column(self.headers) not in (None, *self.explained)
            and "batch" not in self.headers.places
        ):
            notes.append("The sheet has no `batch` column, so its `control` column marks nothing.")
        if not outcome.values:
            return notes
        spelt = spellings(self.subjects.values())
        if twins := sorted({one for one, first in spelt.items() if first not in ("", one)}):
            notes.append(
                f"Subjects that differ only in case or spaces stay apart: {listing(twins, 12)}."
            )
        if "subject" not in self.headers.places:
            notes.append("The sheet has no `subject` column, so each file counts as a subject.")
        for column in outcome, *covariates:
            among = self.subjects if column is outcome else outcome.values
            if lacking := [file for file in among if file not in column.values]:
                name = " or ".join(map(self.headers.header, self.explained))
                name = name if column is outcome else column.name
                notes.append(f"Left out of the tests, for lack of {name}: {listing(lacking)}.")
        batches = {row.file: row.batch for row in self.rows if row.file in outcome.values}
        if len(set(batches.values())) > 1 and "batch" not in self.explained:
            if self.headers.header("batch") not in [one.name for one in covariates]:
                notes.append("The sheet has batches, which `adjust` leaves out.")
            elif lacking := [file for file, batch in batches.items() if not batch]:
                notes.append(f"Taken as one batch, for lack of any: {listing(lacking)}.")
        return notes


def _varies(column: Column) -> bool:
    return len(set(column.values.values())) > 1


def _group(asked: str | bool | None, setting: str, groups: list[str], column: str) -> str | None:
    if asked is None:
        return None
    # YAML reads a bare yes or no as a truth value.
    words = {True: ["true", "yes"], False: ["false", "no"]}
    meant = words[asked] if isinstance(asked, bool) else [condition_key(asked)]
    if named := [one for one in groups if condition_key(one) in meant]:
        return named[0]
    cure = f"Set it to one of: {listing(groups)}" if groups else f"Fill in the sheet's {column}"
    raise InputError(f"The setting `{setting}` is '{asked}', which nobody has. {cure}.")


def _comparisons(
    outcome: Column, subjects: dict[str, str], settings: CohortSettings
) -> tuple[list[str], list[Comparison]]:
    """The groups, with the baseline first, and which of them are compared."""
    groups = natsorted(sorted(map(str, set(outcome.values.values()))), key=str.casefold)
    positive = _group(settings.positive, "positive", groups, outcome.name)
    reference = _group(settings.reference, "reference", groups, outcome.name)
    if positive and positive == reference:
        raise InputError(f"`positive` and `reference` are both '{positive}'. Remove one.")
    groups.sort(key=lambda group: (group != reference, group == positive, not is_baseline(group)))
    if len(groups) < 2:
        return groups, []
    if reference:
        return groups, [Comparison(group, [reference]) for group in groups[1:]]
    if positive:
        return groups, [Comparison(positive, groups[:-1])]
    if len({(subjects[file], group) for file, group in outcome.values.items()}) == len(groups) > 2:
        return groups, []
    if len(groups) > MAX_GROUPS:
        raise InputError(
            f"The column '{outcome.name}' holds {len(groups)} groups, and every pair is compared "
            f"only up to {MAX_GROUPS}. Set `reference` or `positive`, or another `outcome`."
        )
    return groups, [Comparison(later, [earlier]) for earlier, later in combinations(groups, 2)]
