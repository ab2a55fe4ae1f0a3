"""The table of one study."""

from pathlib import Path
from typing import Any

from levelgate.experiments.protocol import Protocol
from levelgate.experiments.studies import Studies
from levelgate.io.tsv import write_table
from levelgate.stages.matched import MatchedTube


def run_study(
    study: str, tubes: list[MatchedTube], protocol: Protocol, options: dict[str, Any], table: Path
) -> None:
    studies = Studies([(tube.store, tube.members) for tube in tubes], protocol, **options)
    write_table(getattr(studies, study)(), table)
