"""The tests import the selected package, and its extension is self-contained."""

import subprocess
import sys
from pathlib import Path

import gridreach


def test_the_selected_package_is_imported(package_directory):
    code = "import gridreach; print(gridreach.__file__)"
    child_path = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    assert Path(gridreach.__file__).parents[1] == Path(child_path).parents[1] == package_directory


def test_the_extension_loads_no_cpp_runtime():
    headers = subprocess.check_output(["readelf", "--dynamic", gridreach._core.__file__], text=True)
    assert "libc.so" in headers
    assert "libstdc++" not in headers
