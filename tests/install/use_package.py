"""Uses an installed package, with only NumPy beside it: python use_package.py simd|plain"""

import importlib.metadata
import sys
import warnings
from pathlib import Path

import numpy as np

with warnings.catch_warnings(record=True) as caught:
    import gridreach

assert any("libhwy-dev" in str(warning.message) for warning in caught) == (sys.argv[1] == "plain")
directory = Path(gridreach.__file__).parent
assert directory.is_relative_to(sys.prefix)
assert all((directory / name).exists() for name in ("py.typed", "_core.pyi", "dask/__init__.py"))
assert gridreach.__version__ == importlib.metadata.version("gridreach")
assert (gridreach.build_info()["simd"] == "none") == (sys.argv[1] == "plain")

board = np.indices((100, 100)).sum(axis=0) % 2
assert gridreach.label(board)[1] == 10_000
assert gridreach.measure(board, connectivity=8)["size"].tolist() == [5_000, 5_000]
assert gridreach.narrowest_band([[1, 9, 2], [5, 4, 5]], [(0, 0), (0, 2)]).width == 3

red_and_green = np.array([(214, 39, 40), (44, 160, 44)], np.uint8)[np.indices((80, 80))[0] // 40]
assert gridreach.check_vision(red_and_green).verdict == "merge"
print(gridreach.build_info())
