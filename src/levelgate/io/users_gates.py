"""A user's own gate, from Gating-ML 2.0 or a FlowJo workspace. FlowKit reads and applies it."""

import hashlib
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from levelgate.errors import InputError, listing
from levelgate.io.fcs_writer import spillover_keyword
from levelgate.io.sample import Sample
from levelgate.io.source import Source


@contextmanager
def _flowkit(problem: str) -> Iterator[Any]:
    """FlowKit raises errors of many types for a file that it cannot use."""
    import flowkit

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield flowkit
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{problem} ({type(error).__name__}: {error}). Check the gate.") from None


@dataclass
class UsersGate:
    path: str
    name: str | None
    checksum: str
    uses_files_matrix: bool
    # By file name: the sample's name in the workspace, and its gates. "" holds for any file.
    strategies: dict[str, tuple[str, Any]]

    def strategy(self, source: Source) -> tuple[str, Any, str, tuple[str, ...]]:
        """A file's name in the workspace, its gates, and the chosen one's name and path."""
        own = Path(source.member or source.path).name
        if not (entry := self.strategies.get(own) or self.strategies.get("")):
            raise InputError(f"{self.path}: has no gates for {own}. Add it to the workspace.")
        gates = {
            "/".join((*above[1:], name)): (name, above) for name, above in entry[1].get_gate_ids()
        }
        found = [path for path in gates if not self.name or f"/{path}".endswith(f"/{self.name}")]
        if len(found) != 1:
            raise InputError(f"{self.path}: set the gate's `name` to one of: {listing(gates)}.")
        return *entry, *gates[found[0]]

    def select(self, sample: Sample) -> np.ndarray:
        """Which events are inside, under the gate's own compensation and transforms."""
        header = sample.header
        known_as, strategy, name, above = self.strategy(header.source)
        with _flowkit(f"{self.path}: cannot be applied to {header.source}") as flowkit:
            events = flowkit.Sample(
                np.nan_to_num(sample.values, posinf=0, neginf=0),
                sample_id=known_as,
                channel_labels=header.names,
                use_flowjo_labels=_is_workspace(self.path),
            )
            if self.uses_files_matrix and (matrix := sample.spillover) is not None:
                events.fluoro_indices = [header.names.index(one) for one in matrix.columns]
                events.metadata["spillover"] = spillover_keyword(matrix)
            return strategy.gate_sample(events).get_gate_membership(name, above)


def _is_workspace(path: str) -> bool:
    return Path(path).suffix.lower() == ".wsp"


def users_gate(path: str, name: str | None) -> UsersGate:
    with Source(path).open() as file:
        return _parsed(path, name, file.read())


@lru_cache
def _parsed(path: str, name: str | None, content: bytes) -> UsersGate:
    with _flowkit(f"{path}: is neither Gating-ML 2.0 nor a FlowJo 10 workspace") as flowkit:
        if _is_workspace(path):
            samples = flowkit.parse_wsp(path)["samples"]
            strategies = {
                file: (known_as, about["gating_strategy"])
                for known_as, about in samples.items()
                for file in (known_as, unquote(Path(about["sample_uri"] or "").name))
                if file
            }
            if len(samples) == 1:  # A template.
                strategies[""] = next(iter(strategies.values()))
        else:
            strategies = {"": ("sample", flowkit.parse_gating_xml(path))}
    uses_files_matrix = bool(re.search(rb"compensation-ref=.FCS['\"]", content))
    return UsersGate(path, name, hashlib.sha256(content).hexdigest(), uses_files_matrix, strategies)
