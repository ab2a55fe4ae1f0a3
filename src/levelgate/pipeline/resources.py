"""The memory and time that jobs declare."""

from collections.abc import Callable
from typing import Any


def scaled(base: float, plus: float = 0, per: Callable[[Any], float] | None = None) -> Any:
    """`base`, and `plus` for each unit of a size that `per` gives. It doubles with each retry."""

    def amount(wildcards: Any, attempt: int) -> int:
        size = per(wildcards) if per else 0
        return int(base + plus * size + 1) * 2 ** (attempt - 1)

    return amount


def holdouts(visits: int, splits: int) -> dict[str, Any]:
    """For so many splits of so many visits. An SVM's kernel grows as their square."""
    pairs = visits**2
    return {"mem_mb": scaled(700 + pairs / 20_000), "runtime": scaled(10 + splits * pairs / 1e7)}


SMALL_JOB = {"mem_mb": scaled(500), "runtime": scaled(10)}
DRAWING = {"mem_mb": scaled(1000), "runtime": scaled(10)}
