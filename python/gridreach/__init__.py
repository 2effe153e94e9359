"""Connected-component labeling of grids.

Inputs are never modified. Every function releases the GIL, and Ctrl-C interrupts it.
"""

import importlib
from types import ModuleType

from gridreach._band import (
    Band,
    Bottleneck,
    Route,
    Unreachable,
    find_bottleneck,
    narrowest_band,
    reachable,
    route,
)
from gridreach._landscape import measure_landscape
from gridreach._measure import measure
from gridreach._regionprops import regionprops_table
from gridreach._regions import contacts, count, label
from gridreach._runtime import build_info, use_simd_target
from gridreach._sieve import fill_holes, sieve
from gridreach._stream import RegionStream
from gridreach._vision import (
    ConfusablePair,
    PaletteReport,
    Place,
    ViewerReport,
    VisionReport,
    check_palette,
    check_vision,
    simulate,
)

__version__ = build_info()["version"]

__all__ = [
    "Band",
    "Bottleneck",
    "ConfusablePair",
    "PaletteReport",
    "Place",
    "RegionStream",
    "Route",
    "Unreachable",
    "ViewerReport",
    "VisionReport",
    "build_info",
    "check_palette",
    "check_vision",
    "contacts",
    "count",
    "fill_holes",
    "find_bottleneck",
    "label",
    "measure",
    "measure_landscape",
    "narrowest_band",
    "reachable",
    "regionprops_table",
    "route",
    "sieve",
    "simulate",
    "use_simd_target",
]


def __getattr__(name: str) -> ModuleType:
    """Import `gridreach.dask` on first use, as Dask is optional."""
    if name == "dask":
        return importlib.import_module("gridreach.dask")
    raise AttributeError(f"module 'gridreach' has no attribute {name!r}")
