"""Validating settings, with errors that a person can act on."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from levelgate.errors import Problems, suggestion
from levelgate.settings.section import Section


def validated[Kind: Section](
    kind: type[Kind], config: Mapping[str, Any], problems: Problems
) -> Kind:
    """The valid settings. Each faulty one is added to `problems` and left at its default."""
    given = {str(key): value for key, value in config.items() if value is not None}
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        # A value that fits no member of a union fails once for each member.
        faults = {_path(fault): fault for fault in reversed(error.errors())}
        for path, fault in reversed(faults.items()):
            if not any(other != path == other[: len(path)] for other in faults):
                problems.add(_explain(kind, path, fault))
        bad = {path[0] for path in faults}
        return kind.model_validate({key: given[key] for key in given.keys() - bad})


def sections_in(annotation: Any) -> Iterator[type[Section]]:
    """The groups of settings that a field's type holds."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def _path(fault: ErrorDetails) -> tuple[str, ...]:
    """The keys that lead to a fault, less the names that pydantic gives to a union's members."""
    steps = (str(step + 1) if isinstance(step, int) else step for step in fault["loc"])
    return tuple(
        step for step in steps if "[" not in step and step not in ("bool", "str", "CensoredTime")
    )


def _explain(section: type[Section], path: tuple[str, ...], fault: ErrorDetails) -> str:
    key = ".".join(path)
    if fault["type"] == "missing":
        return f"The setting `{key}` is missing. Add it."
    if fault["type"] != "extra_forbidden":
        reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
        if fault["type"] == "model_type":
            reason = "it takes keys of its own, as in `{key: value}`; see config/README.md"
        elif fault["type"] == "string_pattern_mismatch":
            reason = "use letters, digits, spaces, dots and hyphens"
        stop = "" if reason.endswith("?") else "."
        return f"The setting `{key}` is {fault['input']!r}: {reason[0].lower()}{reason[1:]}{stop}"
    if "." in path[-1]:
        group, _, rest = path[-1].partition(".")
        return f"Write the setting `{key}` in nested form: `{group}: {{{rest}: …}}`."
    for step in path[:-1]:
        if step in section.model_fields:
            section = next(sections_in(section.model_fields[step].annotation), section)
    return f"There is no setting `{key}`. {suggestion(path[-1], list(section.model_fields))}"
