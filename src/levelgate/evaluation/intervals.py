"""Intervals for scores that were measured on the same splits."""

import numpy as np


def paired_interval(differences: np.ndarray, *, shared: bool = True) -> tuple[float, float, float]:
    """The mean of paired differences, with its 95% interval.

    Half splits share subjects, so their variance is multiplied by 1/J + 1, not by 1/J (Nadeau and
    Bengio, 2003): more repeats cannot make up for few subjects.
    """
    from scipy.special import stdtrit

    n, mean = len(differences), float(np.mean(differences))
    if n < 2:
        return mean, np.nan, np.nan
    factor = 1 / n + 1 if shared else 1 / n
    reach = stdtrit(n - 1, 0.975) * np.sqrt(np.var(differences, ddof=1) * factor)
    return mean, mean - reach, mean + reach
