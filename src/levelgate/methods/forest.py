"""The shares of thousands of small gates, drawn on the pooled events without labels."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from levelgate.arrays import thinned
from levelgate.gates.grid import Grid, as_gates, count
from levelgate.gates.neighbourhoods import neighbourhood_gates
from levelgate.gates.quantiles import FINE, quadrants, single_cuts
from levelgate.methods.base import Method
from levelgate.settings.analysis import OnAllEvents
from levelgate.svm.log_odds import LOG_ODDS

_QUADRANTS = 0.25  # Of the gates. The others are drawn round neighbourhoods, four to each.


class ForestOptions(OnAllEvents):
    gates: int = Field(default=4000, ge=100, le=100_000)
    """Roughly how many gates of several markers to draw in each tube."""

    @model_validator(mode="before")
    @classmethod
    def _has_no_partitions(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.keys() & {"partitions", "cells"}:
            raise ValueError("remove `partitions` and `cells`; `gates` now sets its size")
        return given


@dataclass
class GateForest(Method):
    Options = ForestOptions
    title = "Forest of gates (forest)"
    colour = "#D55E00"
    scaling = LOG_ODDS
    enough_events = 300_000

    grid: Grid
    gates: np.ndarray

    @classmethod
    def describe(cls, options: ForestOptions) -> str:
        return f"the log odds of the shares of some {options.gates:,} gates of up to four markers"

    @classmethod
    def fit(cls, X: np.ndarray, options: ForestOptions, seed: int) -> Self:
        rng, grid = np.random.default_rng(seed), Grid.of(X)
        codes, n_quadrants = grid.codes(X), int(_QUADRANTS * options.gates)
        gates = [
            as_gates(np.zeros((1, 1))),  # All events, so that even constant channels give a gate.
            as_gates(single_cuts(codes, FINE)[:, None]),
            thinned(quadrants(codes, rng), n_quadrants, rng),
            neighbourhood_gates(X, codes, (options.gates - n_quadrants) // 4, rng),
        ]
        return cls(grid, np.concatenate(gates))

    def transform(self, X: np.ndarray) -> np.ndarray:
        return count(self.grid.codes(X), self.gates) / max(len(X), 1)


METHOD = GateForest
