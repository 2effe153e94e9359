"""Selects what is tested.

GRIDREACH_BUILD names the build tree, by default build/dev. GRIDREACH_PACKAGE names the directory
that holds the Python package, by default that tree's. `./dev test` names the installed wheel.
"""

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("GRIDREACH_BUILD", ROOT / "build" / "dev")).resolve()
PACKAGE = Path(os.environ.get("GRIDREACH_PACKAGE", BUILD / "python")).resolve()
SHARED_DATA = ROOT.parent / "shared" / "data"

sys.path.insert(0, str(PACKAGE))
os.environ["PYTHONPATH"] = str(PACKAGE)
os.environ["PATH"] = os.pathsep.join([str(BUILD / "bin"), os.environ["PATH"]])


def pytest_addoption(parser):
    parser.addoption("--huge", action="store_true", help="also run the tests marked huge")


def pytest_runtest_setup(item):
    if item.get_closest_marker("huge") and not item.config.getoption("--huge"):
        pytest.skip("takes minutes or many gigabytes: run it with --huge")


@pytest.fixture(scope="session")
def package_directory():
    return PACKAGE


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture(scope="session")
def shared_data():
    """The directory of outside data, which is not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the outside data in ../shared/data")
    return SHARED_DATA
