"""The memory and time that jobs declare. `python -m benchmarks memory` checks the memory."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Size = Callable[[Any], float]


def scaled(base: float, plus: float = 0, per: Size | None = None) -> Any:
    """`base`, and `plus` for each unit of a size that `per` gives. It doubles with each retry."""

    def amount(wildcards: Any, attempt: int) -> int:
        size = per(wildcards) if per else 0
        return int(base + plus * size + 1) * 2 ** (attempt - 1)

    return amount


def snakemake_megabytes(files: int) -> float:
    """Under Slurm a job also holds two Snakemake processes, each of which has read the sheet."""
    return 400 + files / 100


@dataclass
class Needs:
    """What the jobs of a study of this size declare."""

    files: int
    tubes: int
    visits: int
    features: float  # Of one visit in one tube, under the method that has the most.
    contrasts: int

    def memory(self, base: float, plus: float = 0, per: Size | None = None) -> Any:
        """As `scaled`, in megabytes, for what the rule's script needs by itself."""
        return scaled(snakemake_megabytes(self.files) + base, plus, per)

    @property
    def feature_megabytes(self) -> float:
        """The features of all tubes, with the copies that joining, splitting and scaling make."""
        return 6 * 8e-6 * self.visits * self.tubes * self.features

    def holdouts(self, splits: int) -> dict[str, Any]:
        """An SVM's kernel grows as the square of the visits."""
        pairs = self.visits**2
        megabytes = 400 + self.feature_megabytes + pairs / 10_000
        return {
            "mem_mb": self.memory(megabytes),
            "runtime": scaled(10 + splits * (pairs / 1e7 + self.contrasts / 600)),
        }

    @property
    def small_job(self) -> dict[str, Any]:
        return {"mem_mb": self.memory(300 + self.files / 30), "runtime": scaled(10)}

    @property
    def drawing(self) -> dict[str, Any]:
        """A figure may have a panel for each tube, and a dot for each file."""
        megabytes = 600 + 25 * self.tubes + self.files / 100
        return {"mem_mb": self.memory(megabytes), "runtime": scaled(10 + self.tubes / 10)}
