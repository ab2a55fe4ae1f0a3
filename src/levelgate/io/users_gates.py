"""A user's own gate, from Gating-ML 2.0 or a FlowJo workspace. FlowKit reads and applies it."""

import hashlib
import io
import re
import warnings
from collections.abc import Iterator, Sequence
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

_NOT_GATES = "is neither Gating-ML 2.0 nor a FlowJo 10 workspace"
_NEEDED = {"name", "uri", "sampleID", "owningGroup"}  # Attributes. The others may be free text.
_SAMPLE_PARTS = {"DataSet", "spilloverMatrix", "Transformations", "Keywords", "SampleNode"}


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
class _Gated:
    """The gates of one sample of a workspace, or those of a Gating-ML file."""

    key: str  # By which FlowKit knows the sample.
    paths: list[tuple[str, ...]]  # What its file may be called, with as many folders as are known.
    strategy: Any


@dataclass
class UsersGate:
    path: str
    name: str | None
    samples: list[_Gated]
    gate_names: dict[str, str]  # Where gates have opaque ids, as Cytobank's do.
    uses_files_matrix: bool

    def strategy(self, source: Source) -> tuple[str, Any, str, tuple[str, ...]]:
        """A file's key in the workspace, its gates, and the chosen one's id and path."""
        gated = self._gates_of(source)
        gates = {
            "/".join(self.gate_names.get(step, step) for step in (*above[1:], gate)): (gate, above)
            # Cytobank gives a population, which comes later, the name of its last gate.
            for gate, above in sorted(gated.strategy.get_gate_ids(), key=_is_population)
        }
        found = [
            path
            for path, (gate, above) in gates.items()
            if not self.name
            or f"/{path}".endswith(f"/{self.name}")
            or "/".join((*above, gate)).endswith(f"/{self.name}")
        ]
        if len(found) != 1:
            raise InputError(f"{self.path}: set the gate's `name` to one of: {listing(gates)}.")
        return gated.key, gated.strategy, *gates[found[0]]

    def _gates_of(self, source: Source) -> _Gated:
        """A lone sample is a template. Otherwise the file's name decides, then its folders."""
        if len(self.samples) == 1:
            return self.samples[0]
        own = (Path(source.path).absolute() / (source.member or "")).parts
        hidden = tuple(map(_hidden, own))
        fits = [max(_shared_ending(hidden, path) for path in one.paths) for one in self.samples]
        if not any(fits):
            raise InputError(f"{self.path}: has no gates for {source}. Add it to the workspace.")
        if fits.count(max(fits)) > 1:
            raise InputError(
                f"{self.path}: has several samples called {own[-1]}, and the folders of {source} "
                "do not tell which it is. Keep the files in folders named as in the workspace."
            )
        return self.samples[fits.index(max(fits))]

    def select(self, sample: Sample) -> np.ndarray:
        """Which events are inside, under the gate's own compensation and transforms."""
        header = sample.header
        known_as, strategy, name, above = self.strategy(header.source)
        with _flowkit(f"{self.path}: cannot be applied to {header.source}") as flowkit:
            events = _for_flowkit(flowkit, sample, known_as, _is_workspace(self.path))
            if self.uses_files_matrix and (matrix := sample.spillover) is not None:
                events.fluoro_indices = [header.names.index(one) for one in matrix.columns]
                events.metadata["spillover"] = spillover_keyword(matrix)
            return strategy.gate_sample(events).get_gate_membership(name, above)


def _for_flowkit(flowkit: Any, sample: Sample, name: str, flowjo_labels: bool = False) -> Any:
    values, labels = np.nan_to_num(sample.values, posinf=0, neginf=0), sample.header.names
    return flowkit.Sample(
        values, sample_id=name, channel_labels=labels, use_flowjo_labels=flowjo_labels
    )


def memberships(path: Path, sample: Sample, gates: Sequence[str]) -> list[np.ndarray]:
    """Which events FlowKit finds in each of these gates of a Gating-ML file."""
    with _flowkit(f"{path}: cannot be applied to {sample.header.source}") as flowkit:
        strategy = flowkit.parse_gating_xml(str(path))
        gated = strategy.gate_sample(_for_flowkit(flowkit, sample, "sample"))
        return [gated.get_gate_membership(gate) for gate in gates]


def _is_population(gate: tuple[str, tuple[str, ...]]) -> bool:
    return gate[0].startswith("GateSet")


def _shared_ending(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    return int(np.cumprod([a == b for a, b in pairs]).sum())


def _hidden(name: str) -> str:
    """A file's or folder's name may be a patient's, so only its digest is stored."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]


def _is_workspace(path: str) -> bool:
    return Path(path).suffix.lower() == ".wsp"


def stored_gates(path: str) -> str:
    """A gate file as a model holds it: its gates, and nothing about the people behind them."""
    with Source(path).open() as file:
        return _stripped(path, file.read())


@lru_cache
def _stripped(path: str, content: bytes) -> str:
    from lxml import etree

    with _flowkit(f"{path}: {_NOT_GATES}"):
        root = etree.fromstring(content, etree.XMLParser(remove_comments=True))
        if _is_workspace(path):
            _strip_workspace(root)
        elif any("eventsInside" in gate.attrib for gate in root):
            raise InputError(
                f"{path}: is FlowJo's own form of Gating-ML, which gives the gates no names, and "
                "does not say on which compensation they were drawn. Give the workspace (.wsp)."
            )
        for notes in root.findall("{*}custom_info"):  # Of the experiment, not of a gate.
            root.remove(notes)
        for notes in root.iterfind(".//{*}custom_info"):
            name = notes.findtext(".//{*}name") or ""
            notes.clear()
            etree.SubElement(notes, "name").text = name
        return etree.tostring(root, encoding="unicode")


def _strip_workspace(root: Any) -> None:
    """Leave each sample's gates, with as much of its path as tells it from the others."""
    from lxml import etree

    version = root.attrib["flowJoVersion"]
    root.attrib.clear()
    root.set("flowJoVersion", version)
    root[:] = [root.find("{*}Groups"), root.find("{*}SampleList")]
    root[0].clear()
    samples = root[1].findall("{*}Sample")
    paths = [_path_in(sample) for sample in samples]
    for sample, path in zip(samples, paths, strict=True):
        sample[:] = [part for part in sample if part.tag.rpartition("}")[2] in _SAMPLE_PARTS]
        sample.find("{*}Keywords").clear()
        shared = [_shared_ending(path, other) for other in paths if other is not path]
        ending = path[-1 - max(shared, default=0) :]
        sample.find("{*}DataSet").set("uri", "/".join(map(_hidden, ending)))
        node = sample.find("{*}SampleNode")
        node.set("name", _hidden(node.get("name", "")))
        node[:] = node.findall("{*}Subpopulations")
        for part in sample.iter("{*}Sample", "{*}DataSet", "{*}SampleNode", "{*}Population"):
            kept = {key: value for key, value in part.attrib.items() if key in _NEEDED}
            part.attrib.clear()
            part.attrib.update(kept)
    etree.strip_elements(root, "{*}Graph", "{*}Statistic")
    etree.strip_attributes(root, "annotation")


def _path_in(sample: Any) -> tuple[str, ...]:
    return tuple(re.split(r"[/\\]", unquote(sample.find("{*}DataSet").get("uri", ""))))


@lru_cache
def users_gate(path: str, content: str, name: str | None) -> UsersGate:
    """The gate called `name` among the `stored_gates` of the file at `path`."""
    from lxml import etree

    with _flowkit(f"{path}: {_NOT_GATES}") as flowkit:
        root = etree.fromstring(content)
        if _is_workspace(path):
            paths = {}
            # FlowKit knows a sample by its name alone, which two samples may share.
            for number, sample in enumerate(root.iterfind("{*}SampleList/{*}Sample")):
                node = sample.find("{*}SampleNode")
                paths[f"sample{number}"] = [_path_in(sample), (node.get("name"),)]
                node.set("name", f"sample{number}")
            parsed = flowkit.parse_wsp(io.BytesIO(etree.tostring(root)))["samples"]
            samples = [_Gated(key, paths[key], parsed[key]["gating_strategy"]) for key in parsed]
        else:
            samples = [_Gated("sample", [], flowkit.parse_gating_xml(io.BytesIO(content.encode())))]
    gate_names = {
        value: gate.findtext("{*}custom_info/name")
        for gate in root
        for key, value in gate.attrib.items()
        if key.endswith("}id") and gate.findtext("{*}custom_info/name")
    }
    return UsersGate(path, name, samples, gate_names, 'compensation-ref="FCS"' in content)
