"""The manual of settings and their JSON schema, made from the settings themselves.

`python -m levelgate.settings.reference` rewrites both in a checkout.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import yaml

from levelgate.settings.load import sections_in
from levelgate.settings.methods import Methods, Pooling
from levelgate.settings.preparation import Preparation
from levelgate.settings.section import Section
from levelgate.settings.workflow import Analysis, Cohort, Run, Settings

_PARTS: dict[str, type[Section]] = {
    "The cohort": Cohort,
    "Each sample": Preparation,
    "Which events": Pooling,
    "Scoring": Analysis,
    "Each method": Methods,
    "The run": Run,
}
_INTRODUCTION = """# Settings

Give settings in a YAML file (`--configfile my.yaml`) or on the command line
(`--config repeats=20 'kmeans={k: 30}'`). A dotted key here is nested there. Paths count from the
folder in which the workflow runs. An unknown key is refused. [Your own cohort](../docs/cohort.md)
describes the sample sheet.

```yaml
name: crohn
samples: sheet.csv
positive: CD
channels: [FL1-H, FL3-H, FSC-H, SSC-H]
transform: {kind: arcsinh, cofactor: 1}
```
"""


def _rows(section: type[Section], prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        if not isinstance(field.default, Section):
            default = (
                ""
                if field.is_required() or field.default in (None, [], {})
                else f"`{json.dumps(field.default)}`"
            )
            meaning = " ".join((field.description or "").split())
            if get_origin(field.annotation) is Literal:
                meaning += f" One of: {', '.join(get_args(field.annotation))}."
            yield f"| `{prefix}{name}` | {default.replace(chr(34), '')} | {meaning} |"
        if get_origin(field.annotation) is not dict:
            for inner in sections_in(field.annotation):
                yield from _rows(inner, f"{prefix}{name}.")


def files() -> dict[str, str]:
    """The content of each generated file, by its path in the repository."""
    tables = (
        "\n".join(
            [f"## {title}\n", "| Key | Default | Meaning |", "|---|---|---|", *_rows(part), ""]
        )
        for title, part in _PARTS.items()
    )
    schema = yaml.safe_dump(Settings.model_json_schema(), sort_keys=False, allow_unicode=True)
    return {
        "config/README.md": "\n".join([_INTRODUCTION, *tables]),
        "workflow/schemas/config.schema.yaml": f"# Made by `python -m {__spec__.name}`.\n{schema}",
    }


if __name__ == "__main__":
    for path, text in files().items():
        Path(path).write_text(text, "utf-8")
