"""A file from which its batch is aligned."""

from dataclasses import dataclass

from levelgate.io.source import Source


@dataclass(frozen=True)
class Guide:
    file: str
    source: Source  # With its batch.
    material: str
