"""A subject's bone marrow or blood: its populations, their shares and their markers.

Levels are on the linear 20-bit scale of the AML release, and were set by eye beside its files.
"""

from dataclasses import dataclass, field, replace

import numpy as np


@dataclass(frozen=True)
class Population:
    name: str
    share: float
    levels: dict[str, float]  # FS, SS, and the markers that it bears.
    matures_to: dict[str, float] = field(default_factory=dict)  # Levels at the far end, if any.
    glow: float = 150  # Autofluorescence and unspecific staining.
    spread: float = 1  # Multiplies the variation between its events.


def _levels(text: str) -> dict[str, float]:
    """Levels written as "FS 370, CD3 24", in thousands."""
    return {name: 1000 * float(value) for name, value in map(str.split, text.split(", "))}


_LYMPHOID = "FS 360, SS 3.6, CD45 42"
_T = f"{_LYMPHOID}, CD3 24, CD5 20, CD7 22, CD2 7, CD38 2"
_B = f"{_LYMPHOID}, CD45 34, CD19 12, CD20 20, HLA-DR 60, CD38 2"
_MONOCYTE = (
    "FS 720, SS 9.5, CD45 36, CD14 80, CD11c 18, CD64 14, CD33 22, CD13 40, HLA-DR 30, CD4 2.5, "
    "CD38 8, CD15 3, Kappa 30, Lambda 30"
)
_PROGENITOR = "FS 560, SS 5, CD45 6.5, CD34 18, CD117 5, HLA-DR 50, CD38 20, CD13 10, CD33 4"
_MYELOCYTE = (
    "FS 800, SS 26, CD45 3.8, CD15 30, CD13 0.8, CD16 0.1, CD11c 0.4, CD64 3.2, CD33 5, CD38 2.5, "
    "CD10 0.1, Kappa 4, Lambda 4"
)
_NEUTROPHIL = (
    "FS 720, SS 24, CD45 13, CD15 34, CD13 35, CD16 170, CD11c 10, CD64 0.5, CD33 2, CD38 0.6, "
    "CD10 10, Kappa 10, Lambda 10"
)

NORMAL = [
    Population("CD4 T cells", 0.07, _levels(f"{_T}, CD4 10")),
    Population("CD8 T cells", 0.04, _levels(f"{_T}, CD8 120")),
    Population("kappa B cells", 0.012, _levels(f"{_B}, Kappa 40")),
    Population("lambda B cells", 0.008, _levels(f"{_B}, Lambda 40")),
    Population("NK cells", 0.015, _levels(f"{_LYMPHOID}, CD7 40, CD2 5, CD16 20, CD56 8, CD38 8")),
    Population("monocytes", 0.045, _levels(_MONOCYTE), glow=400, spread=1.2),
    Population("granulocytes", 0.68, _levels(_MYELOCYTE), _levels(_NEUTROPHIL), glow=650),
    Population("progenitors", 0.006, _levels(_PROGENITOR), glow=250, spread=1.3),
    Population("debris", 0.11, _levels("FS 230, SS 3.2, CD45 0.25, CD38 0.5"), spread=1.7),
    Population(
        "dead cells", 0.008, _levels("FS 500, SS 14, CD45 8, 7AAD 25"), glow=3000, spread=2.5
    ),
]

_BLASTS = [
    _PROGENITOR,
    "FS 620, SS 6.5, CD45 7, CD34 12, CD117 7, HLA-DR 25, CD38 8, CD13 25, CD33 9, CD15 2",
    "FS 740, SS 8, CD45 16, HLA-DR 45, CD64 10, CD33 25, CD11c 7, CD4 2, CD13 8, CD38 12, CD15 5",
    "FS 760, SS 15, CD45 6, CD117 4, CD33 28, CD13 14, CD64 3, CD38 6",
]


def blasts(share: float, rng: np.random.Generator) -> Population:
    """A leukaemia of one of four kinds, with its own levels and perhaps a stray marker."""
    levels = _levels(_BLASTS[rng.choice(4, p=[0.4, 0.3, 0.2, 0.1])])
    for marker in ("CD7", "CD56", "CD19"):
        if rng.random() < 0.2:
            levels[marker] = 6000
    levels = _jittered(levels, 0.5, rng)
    return Population("blasts", share, levels, glow=300, spread=1.3)


def marrow(blast_share: float, rng: np.random.Generator) -> list[Population]:
    """The normal populations as they are in one subject, with any blasts crowding them out."""
    shares = np.array([one.share for one in NORMAL]) * rng.lognormal(0, 0.55, len(NORMAL))
    shares *= (1 - blast_share) / shares.sum()
    normal = [
        replace(one, share=share, levels=_jittered(one.levels, 0.2, rng))
        for one, share in zip(NORMAL, shares, strict=True)
    ]
    return [*normal, blasts(blast_share, rng)]


def _jittered(
    levels: dict[str, float], spread: float, rng: np.random.Generator
) -> dict[str, float]:
    steadiness = {"FS": 0.2, "SS": 0.4, "CD45": 0.6}
    return {
        name: level * rng.lognormal(0, spread * steadiness.get(name, 1))
        for name, level in levels.items()
    }
