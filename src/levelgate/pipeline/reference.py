"""The manual of settings and their JSON schema, made from the settings themselves.

`python -m levelgate.pipeline.reference` rewrites both in a checkout.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import yaml

from levelgate.pipeline.settings import MethodSettings, Scoring, Settings
from levelgate.settings.analysis import Pooling
from levelgate.settings.load import sections_in
from levelgate.settings.preparation import Preparation
from levelgate.settings.section import Section
from levelgate.settings.workflow import CohortSettings, Naming, RunSettings

_PARTS: dict[str, type[Section]] = {
    "The cohort": CohortSettings,
    "Each sample": Preparation,
    "Which events": Pooling,
    "Populations": Naming,
    "Scoring": Scoring,
    "Each method": MethodSettings,
    "The run": RunSettings,
}


def _rows(section: type[Section], prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        if not isinstance(field.default, Section):
            has_default = not field.is_required() and field.default not in (None, [], {})
            default = f"`{json.dumps(field.default)}`" if has_default else ""
            meaning = " ".join((field.description or "").split())
            if get_origin(field.annotation) is Literal:
                meaning += f" One of: {', '.join(get_args(field.annotation))}."
            yield f"| `{prefix}{name}` | {default.replace(chr(34), '')} | {meaning} |"
        if get_origin(field.annotation) is not dict:
            for inner in sections_in(field.annotation):
                yield from _rows(inner, f"{prefix}{name}.")


def files(root: Path) -> dict[str, str]:
    """The content of each generated file, by its path in the repository."""
    introduction = (root / "config/README.md").read_text("utf-8").partition("\n## ")[0]
    manual = [introduction]
    for title, part in _PARTS.items():
        manual += [
            f"## {title}\n",
            "| Key | Default | Meaning |",
            "|---|---|---|",
            *_rows(part),
            "",
        ]
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    whole = dialect | Settings.model_json_schema()
    schema = yaml.safe_dump(whole, sort_keys=False, allow_unicode=True)
    return {
        "config/README.md": "\n".join(manual),
        "workflow/schemas/config.schema.yaml": f"# Made by `python -m {__spec__.name}`.\n{schema}",
    }


if __name__ == "__main__":
    for path, text in files(Path()).items():
        Path(path).write_text(text, "utf-8")
