"""Benchmarks against other tools. Run them with `./dev bench`."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("GRIDREACH_BUILD", ROOT / "build" / "dev")).resolve()
PACKAGE = Path(os.environ.get("GRIDREACH_PACKAGE", BUILD / "python")).resolve()

sys.path.insert(0, str(PACKAGE))
os.environ["PYTHONPATH"] = os.pathsep.join([str(PACKAGE), str(ROOT)])

# Libraries read these when they are first imported.
os.environ.update(
    GDAL_NUM_THREADS="1",
    OMP_NUM_THREADS="1",
    OPENBLAS_NUM_THREADS="1",
    OPENCV_FOR_THREADS_NUM="1",
    VIPS_CONCURRENCY="1",
)
