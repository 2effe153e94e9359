"""What a file under cases/ needs.

def label_noise(setting):
    grid = setting.rng.integers(1, 4, (2048, 2048), dtype=np.uint8)
    return Trial(
        ours=lambda: gridreach.label(grid, threads=1)[1],
        peers={"cc3d": lambda: cc3d.connected_components(grid, 4, return_N=True)[1]},
        bandwidth_bound=make_bandwidth_bound(grid, np.uint32),
        cells=grid.size,
    )

def cases():
    yield Case("label, noise", "2048², 4 neighbors", label_noise, target_ratio=5)
"""

from bench.harness.case import Case, Setting, Skip, Timed, Trial, shared
from bench.harness.memory import make_bandwidth_bound
from bench.harness.programs import GRIDREACH, Driver, Process, compiled, driver, installed

__all__ = [
    "GRIDREACH",
    "Case",
    "Driver",
    "Process",
    "Setting",
    "Skip",
    "Timed",
    "Trial",
    "compiled",
    "driver",
    "installed",
    "make_bandwidth_bound",
    "shared",
]
