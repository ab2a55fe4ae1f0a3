"""The adaptive partition of §6 of the thesis (after Klemelä, 2009)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from levelgate.density.growth import grow
from levelgate.estimators import checked_events


class AdaptivePartition(BaseEstimator):
    """Cuts the data's bounding box into cells, each cut the one that most improves the histogram.

    Parameters
    ----------
    minobs : A cell with at most this many events is final.
    splitter : "naive" tries every midpoint between distinct values of the whole sample. "exact"
        finds the same cut from far fewer. "nelder-mead" is the thesis's approximate search.
    itermax : Nelder-Mead's iterations for each cell and axis.
    criterion : "loglik" or "l2".
    min_gain : A cell is also final when its best cut gains less than this.

    Attributes
    ----------
    lower_, upper_ : (cells, d). A cell is (lower, upper], closed at the edge of the support.
    counts_ : (cells,) events in each cell.
    """

    def __init__(
        self,
        minobs: int = 1000,
        splitter: str = "exact",
        itermax: int = 800,
        criterion: str = "loglik",
        min_gain: float = 0.0,
    ) -> None:
        self.minobs = minobs
        self.splitter = splitter
        self.itermax = itermax
        self.criterion = criterion
        self.min_gain = min_gain

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        grown = grow(checked_events(self, X, reset=True), **self.get_params())
        self.tree_ = grown.tree
        self.lower_, self.upper_, self.counts_ = grown.cells()
        return self

    def apply(self, X: ArrayLike) -> np.ndarray:
        """The cell of each event. An event outside the support gets the nearest cell."""
        check_is_fitted(self)
        return self.tree_.apply(checked_events(self, X, reset=False))
