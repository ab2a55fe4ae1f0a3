"""Who is in the simulated cohort, and what their files are called."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from levelgate.settings.workflow import Simulation
from levelgate.simulate.parameters import fitted

POSITIVE = "aml"
SUBJECTS_IN_A_FOLDER = 48


@dataclass(frozen=True)
class Subject:
    number: int
    blast_share: float
    batch: int

    @property
    def condition(self) -> str:
        return POSITIVE if self.blast_share else "normal"

    @property
    def folder(self) -> str:
        return f"part{(self.number - 1) // SUBJECTS_IN_A_FOLDER + 1}"

    def file(self, tube: str) -> str:
        """Numbered as in the release."""
        return f"{8 * (self.number - 1) + int(tube):04}.fcs"


def diagnosed_shares(patients: int, power: float) -> np.ndarray:
    """Shares of blasts, from the 20% at which AML is diagnosed up to 95%."""
    return 0.2 + 0.75 * np.linspace(0, 1, patients) ** power


def subjects(simulation: Simulation, seed: int) -> list[Subject]:
    """43 in 359 have AML."""
    rng = np.random.default_rng([seed, 0])
    patients = round(simulation.subjects * 43 / 359)
    shares = np.zeros(simulation.subjects)
    if simulation.blasts:
        least, greatest = simulation.blasts
        shares[:patients] = np.geomspace(least, greatest, patients)
    else:
        shares[:patients] = diagnosed_shares(patients, fitted().leukaemia.share_power)
    return [
        Subject(number, float(share), number % 2 if simulation.batch_shift else 0)
        for number, share in enumerate(rng.permutation(shares), 1)
    ]


def sheet(simulation: Simulation, seed: int) -> list[dict[str, Any]]:
    """The rows of a sheet like a user's, with each subject's true share of blasts as well."""
    rows = []
    for one, tube in product(subjects(simulation, seed), simulation.tubes):
        row = {"file": f"{one.folder}/{one.file(tube)}", "subject": str(one.number)}
        row |= {"condition": one.condition, "tube": tube}
        if simulation.batch_shift:
            row["batch"] = "AB"[one.batch]
        rows.append(row | {"simulated_blast_share": one.blast_share})
    return rows
