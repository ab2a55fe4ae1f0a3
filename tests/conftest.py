import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests already run on every core.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every job would compile the package anew.

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def lacking(what):
    """Skip, except where everything is meant to be installed."""
    (pytest.fail if os.environ.get("LEVELGATE_REQUIRE_ALL") else pytest.skip)(what)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference outputs, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared"
    folder = Path(os.environ.get("LEVELGATE_SHARED", default)).resolve()
    if not (folder / "reference").is_dir():
        lacking(f"no real data or reference outputs at {folder}: set LEVELGATE_SHARED")
    return folder


@pytest.fixture(scope="session")
def browser():
    from selenium import webdriver

    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        lacking("chromium and chromedriver are not on the path")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    flags = "headless enable-unsafe-swiftshader window-size=1100,900 disable-quic no-first-run "
    flags += "disable-background-networking disable-component-update disable-sync"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield running
