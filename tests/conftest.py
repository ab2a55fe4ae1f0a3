import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference outputs, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared"
    folder = Path(os.environ.get("LEVELGATE_SHARED", default)).resolve()
    if not (folder / "reference").is_dir():
        pytest.skip(f"no real data or reference outputs at {folder}: set LEVELGATE_SHARED")
    return folder
