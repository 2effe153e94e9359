"""How a benchmark is described."""

import operator
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bench import ROOT


class Skip(Exception):
    """Raised while making a trial that cannot run here. Its text says why."""


def shared(path):
    """A file among the outside data and programs, such as "data/dem/zion.tif"."""
    found = ROOT.parent / "shared" / path
    if not found.exists():
        raise Skip("needs the outside files in ../shared")
    return found


@dataclass
class Timed:
    """Returned by an implementation that keeps its own time."""

    seconds: float
    answer: Any = None


@dataclass
class Trial:
    """One job on one input. Each call of an implementation does the job and returns its answer."""

    ours: Callable
    #: The fastest counts. Baselines, such as our own time on one thread, go here too.
    peers: dict[str, Callable] = field(default_factory=dict)
    #: Takes our answer and a peer's, untimed. With None, as for baselines, `check` must be given.
    agree: Callable[[Any, Any], bool] | None = operator.eq
    #: Takes our answer, untimed.
    check: Callable[[Any], bool] | None = None
    #: Only reads the input and writes the output: see `make_bandwidth_bound`.
    bandwidth_bound: Callable | None = None
    cells: int = 0
    #: The target for peak memory, which is measured if this is set or with --memory.
    max_bytes_per_cell: float | None = None
    #: Left out of peak memory: the output's bytes, and for a process also the input's.
    free_bytes: int = 0
    #: Runs untimed before each call, for instance to delete an output file.
    reset: Callable | None = None

    def __post_init__(self):
        if not (self.check or (self.peers and self.agree)):
            raise ValueError("a trial must compare or check its answer")


@dataclass
class Setting:
    """What a case is given to make its trial."""

    seed: int
    #: Empty, and deleted after the case.
    directory: Path
    #: Closed after the case.
    stack: ExitStack

    def __post_init__(self):
        self.rng = np.random.default_rng(self.seed)


@dataclass
class Case:
    """A row of the results. Its input is made only if it runs."""

    #: Cases of the same work and interface are summarized together.
    work: str
    input: str
    make: Callable[[Setting], Trial]
    #: The minimum ratio of the fastest peer's time to ours.
    target_ratio: float = 2
    #: "Python", "C++" or "command".
    interface: str = "Python"
    #: Takes more than about 10 s, so runs only with --all.
    slow: bool = False

    @property
    def name(self):
        return f"{self.work} / {self.input} / {self.interface}"
