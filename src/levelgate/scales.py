"""A channel's transform with every parameter fixed, and how the parameters are estimated."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from flowutils import transforms

from levelgate.octaves import Tabulated
from levelgate.settings.preparation import Scale

MASS_COFACTOR = 5.0


@dataclass(frozen=True)
class Transform:
    kind: str = "none"
    parameters: dict[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        values = ", ".join(f"{name} {value:.7g}" for name, value in self.parameters.items())
        return f"{self.kind} ({values})" if values else self.kind

    def __call__(self, linear: np.ndarray) -> np.ndarray:
        given = self.parameters
        match self.kind:
            case "logicle":
                return _logicle(given["top"], given["decades"], given["width"])(linear)
            case "arcsinh":
                return _arcsinh(given["cofactor"])(linear)
            case "log":
                return np.log10(np.maximum(linear, given["floor"]))
            case "box-cox":  # Bickel and Doksum's form, which takes negative values.
                power = given["power"]
                return (np.sign(linear) * np.abs(linear) ** power - 1) / power
        return linear

    def inverse(self, values: np.ndarray) -> np.ndarray:
        given = self.parameters
        match self.kind:
            case "logicle":
                shape = given["top"], given["decades"], given["width"]
                return transforms.logicle_inverse(values[:, None], [0], *shape)[:, 0]
            case "arcsinh":
                return np.sinh(values) * given["cofactor"]
            case "log":
                return 10**values
            case "box-cox":
                raised = values * given["power"] + 1
                return np.sign(raised) * np.abs(raised) ** (1 / given["power"])
        return values


@lru_cache(maxsize=256)
def _logicle(top: float, decades: float, width: float) -> Tabulated:
    shape = top, decades, width

    def excess(values: np.ndarray, linear: np.ndarray) -> np.ndarray:
        return transforms.logicle_inverse(values.reshape(-1, 1), [0], *shape)[:, 0] - linear

    def exact(linear: np.ndarray) -> np.ndarray:
        within = np.clip(linear, -1e6 * top, 1e6 * top)  # Its solver's reach.
        values = transforms.logicle(within[:, None], [0], *shape)[:, 0]
        # That solver gives -1 for the odd value, mostly under a large width.
        if (is_wrong := np.abs(excess(values, within)) > 1e-6 * (np.abs(within) + top / 1e6)).any():
            from scipy.optimize.elementwise import find_root

            ends = -2 - 7 / decades, 2 + 7 / decades
            values[is_wrong] = find_root(excess, ends, args=(within[is_wrong],)).x
        return values

    return Tabulated(exact, top / 10**decades, 1e3 * top)


@lru_cache(maxsize=256)
def _arcsinh(cofactor: float) -> Tabulated:
    return Tabulated(lambda linear: np.arcsinh(linear / cofactor), cofactor / 2, 1e9 * cofactor)


def fit_transform(kind: str, scale: Scale, linear: np.ndarray, top: float | None) -> Transform:
    """A transform of this kind, with what `scale` leaves open estimated from the values."""
    match kind:
        case "logicle":
            largest = max(float(linear.max(initial=0)), 1)
            top = scale.top or top or float(2 ** np.ceil(np.log2(largest)))
            width = (
                _logicle_width(linear, top, scale.decades) if scale.width is None else scale.width
            )
            return Transform(kind, {"top": top, "width": width, "decades": scale.decades})
        case "arcsinh":
            return Transform(kind, {"cofactor": scale.cofactor or 150.0})
        case "log":
            return Transform(kind, {"floor": scale.floor})
        case "box-cox":
            return Transform(kind, {"power": scale.power or _box_cox_power(linear)})
    return Transform()


def _logicle_width(linear: np.ndarray, top: float, decades: float) -> float:
    """Parks, Roederer and Moore's rule: linear out to the fifth percentile of the negatives."""
    negative = linear[linear < 0]
    if not len(negative):
        return 0.0
    width = (decades - np.log10(top) + np.log10(-np.quantile(negative, 0.05))) / 2
    return round(float(np.clip(width, 0, decades / 2)), 4) if width < decades / 2 else decades / 2


def _box_cox_power(linear: np.ndarray) -> float:
    from scipy.stats import boxcox_llf

    positive = linear[linear > 0]
    if len(np.unique(positive)) < 2:
        return 1.0
    return max((step / 20 for step in range(2, 21)), key=lambda power: boxcox_llf(power, positive))
