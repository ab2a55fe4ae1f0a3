"""The arrays of an alignment, which a calibration stores as the lists of plain JSON."""

from typing import Annotated

import numpy as np
from pydantic import BeforeValidator

Floats = Annotated[np.ndarray, BeforeValidator(lambda given: np.asarray(given, float))]
