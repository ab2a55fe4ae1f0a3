"""Randomness that belongs to one sample."""

import zlib
from pathlib import PureWindowsPath

import numpy as np


def sample_rng(seed: int, file: str, purpose: int) -> np.random.Generator:
    """Depends on the file's name alone, not on its folder or its job."""
    return np.random.default_rng([seed, zlib.crc32(PureWindowsPath(file).stem.encode()), purpose])
