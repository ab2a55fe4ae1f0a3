"""Running simulated subjects through a five-colour cytometer.

Arrays have a first axis of subjects, so that the calibration runs this same code on many at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from levelgate.simulate.marrow import Marrows, spreads
from levelgate.simulate.parameters import Numbers, Parameters

TOP = 2**20
DETECTORS = ["FL1", "FL2", "FL3", "FL4", "FL5"]
# Of the size that FITC, PE, ECD, PC5 and PC7 have on an FC 500.
SPILLOVER = np.array(
    [
        [1, 0.22, 0.12, 0.01, 0],
        [0.01, 1, 0.6, 0.06, 0.005],
        [0.005, 0.1, 1, 0.2, 0.025],
        [0.005, 0.03, 0.025, 1, 0.12],
        [0.01, 0.035, 0.025, 0.005, 1],
    ]
)
DEVIATES = 16  # The standard normal numbers that make one event.
_THRESHOLD = 150_000  # Of forward scatter. The instrument ignores smaller particles.
_MOST_VARIATION = 5  # Of a level's logarithm.


def _in_order(numbers: Numbers) -> list[float]:
    return [numbers[channel] for channel in ("FS", "SS", *DETECTORS) if channel in numbers]


@dataclass(frozen=True)
class Setup:
    """How the instrument stood on each subject's day."""

    gains: np.ndarray  # (subjects, 7)
    glow: np.ndarray  # (subjects, 5)
    spillover: np.ndarray  # (subjects, 5, 5). The stated matrix is never quite the true one.

    @classmethod
    def draw(cls, n: int, model: Parameters, rng: np.random.Generator) -> Setup:
        instrument = model.instrument
        gains = rng.lognormal(0, _in_order(instrument.gains), (n, 7))
        glow = rng.lognormal(0, _in_order(instrument.glow_spread), (n, 5))
        errors = rng.lognormal(0, instrument.spillover_error, (n, 5, 5))
        return cls(gains, glow, SPILLOVER * np.where(np.eye(5), 1, errors))


@dataclass(frozen=True)
class StainedTube:
    """All that decides one tube's events. Levels are (subjects, populations, 7), with the gains."""

    young: np.ndarray
    ageing: np.ndarray
    glow: np.ndarray
    maturity: np.ndarray
    spread: np.ndarray
    glow_spread: np.ndarray
    spillover: np.ndarray

    @classmethod
    def of(
        cls,
        marrows: Marrows,
        setup: Setup,
        tube: str,
        markers: Sequence[str],
        model: Parameters,
        rng: np.random.Generator,
    ) -> StainedTube:
        antigens = ["FS", "SS", *(marker.rsplit("-", 1)[0] for marker in markers)]
        is_known = np.isin(antigens, marrows.antigens)  # An isotype control binds to none.
        columns = [marrows.antigens.index(one) for one in np.where(is_known, antigens, "FS")]
        populations, instrument = marrows.populations, model.instrument
        young = np.stack([one.young[:, columns] for one in populations], axis=1)
        mature = np.stack([one.mature[:, columns] for one in populations], axis=1)
        gains = setup.gains * rng.lognormal(0, _in_order(instrument.drift), setup.gains.shape)
        background = setup.glow * gains[:, 2:] * _in_order(instrument.background[tube])
        glow = np.column_stack([one.glow for one in populations])
        arrays = (
            np.where(is_known, young + np.log(gains)[:, None], -np.inf),
            mature - young,
            glow[:, :, None] * background[:, None],
            marrows.maturity[:, None, None],
            np.array([spreads(one.shape.spread, antigens) for one in populations]),
            np.array([[one.shape.glow_spread] for one in populations]),
            setup.spillover,
        )
        return cls(*(array.astype(np.float32) for array in arrays))

    def light(self, population: np.ndarray, deviates: np.ndarray, model: Parameters) -> np.ndarray:
        """What events of these populations give off. `deviates` is (subjects, events, DEVIATES)."""
        age, size, wildness, unspecific = (deviates[..., [column]] for column in range(4))
        noise, events = deviates[..., 4:11], model.events
        odds = np.exp(self.maturity + model.maturity.within_subject * age)
        logs = self.young[:, population] + odds / (1 + odds) * self.ageing[:, population]
        # Larger cells are brighter in everything, and staining has a tail towards dim.
        variation = events.size * size + noise - events.skew * (noise**2 - 1)
        variation *= self.spread[population] * np.exp(events.tails * wildness)
        light = np.exp(logs + np.minimum(variation, _MOST_VARIATION))
        stickiness = np.exp(self.glow_spread[population] * (events.glow_size * size + unspecific))
        light[..., 2:] += self.glow[:, population] * stickiness
        return light

    def detected(self, light: np.ndarray, deviates: np.ndarray, model: Parameters) -> np.ndarray:
        """The raw values of FS, SS and the five detectors, before any saturate."""
        instrument = model.instrument
        seen = light[..., 2:] @ self.spillover
        variance = instrument.counting_noise * seen + instrument.electronic_noise**2
        seen += np.sqrt(variance) * deviates[..., 11:]
        forward = _THRESHOLD + np.abs(light[..., :1] - _THRESHOLD)
        return np.concatenate([forward, light[..., 1:2], np.maximum(seen, 0)], axis=-1)
