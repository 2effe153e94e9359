"""Runs one case and returns its row of the results."""

import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from bench.harness.case import Setting, Timed
from bench.harness.memory import peak_bytes

MAX_ROUNDS = 1000
#: In a virtual machine, the first use of fresh memory can take ten times as long as later ones.
WARM_UP_SECONDS = 2.5
#: Shorter calls are timed in batches, so that the clock's own cost does not show.
BATCH_SECONDS = 2e-4


class WrongAnswer(Exception):
    """A time means nothing unless the answer is right."""


class Stopwatch:
    """Keeps one implementation's best time."""

    def __init__(self, implementation, reset):
        self.implementation = implementation
        self.reset = reset
        self.batch = 1
        self.best = float("inf")
        self.spent = 0.0
        self.rounds = 0

    def run(self):
        if self.reset:
            self.reset()
        implementation, calls = self.implementation, range(self.batch)
        start = time.perf_counter()
        for _ in calls:
            answer = implementation()
        elapsed = time.perf_counter() - start
        self.spent += elapsed
        self.rounds += 1
        if isinstance(answer, Timed):
            self.best = min(self.best, answer.seconds)
            return answer.answer
        self.best = min(self.best, elapsed / self.batch)
        if not self.reset:
            self.batch = max(1, int(BATCH_SECONDS / self.best))
        return answer

    def wants_more(self, budget):
        # Only work that takes seconds is judged by its first run, which may include a warm-up.
        return self.rounds < MAX_ROUNDS and self.spent < (
            WARM_UP_SECONDS if self.rounds < 3 else budget
        )


def check_answers(trial, ours, peers):
    answer = ours.run()
    if trial.check and not trial.check(answer):
        raise WrongAnswer("our answer fails its check")
    for name, peer in peers.items():
        theirs = peer.run()
        if trial.agree and not trial.agree(answer, theirs):
            raise WrongAnswer(f"we answer {answer!r:.200}, but {name} answers {theirs!r:.200}")


def run_trial(trial, budget, with_memory):
    ours = Stopwatch(trial.ours, trial.reset)
    peers = {name: Stopwatch(peer, trial.reset) for name, peer in trial.peers.items()}
    limit = Stopwatch(trial.bandwidth_bound, None) if trial.bandwidth_bound else None
    check_answers(trial, ours, peers)
    watches = [ours, *peers.values(), *([limit] if limit else [])]
    while watches := [watch for watch in watches if watch.wants_more(budget)]:
        for watch in watches:
            watch.run()

    bytes_per_cell = None
    if trial.cells and (with_memory or trial.max_bytes_per_cell is not None):
        if trial.reset:
            trial.reset()
        bytes_per_cell = max(0, peak_bytes(trial.ours) - trial.free_bytes) / trial.cells
    peer = min(peers, key=lambda name: peers[name].best, default=None)
    return {
        "cells": int(trial.cells),
        "seconds": ours.best,
        "peers": {name: watch.best for name, watch in peers.items()},
        "peer": peer,
        "ratio": peers[peer].best / ours.best if peers else None,
        "share_of_bound": limit.best / ours.best if limit else None,
        "bytes_per_cell": bytes_per_cell,
        "max_bytes_per_cell": trial.max_bytes_per_cell,
    }


def run_case(case, seed, budget, with_memory):
    """Times the implementations in turn, each for about `budget` seconds, and keeps their best."""
    with ExitStack() as stack:
        # A Dask cluster leaves settings for malloc behind, which would slow every later process.
        stack.enter_context(mock.patch.dict(os.environ))
        directory = Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="gridreach-bench-"))
        )
        figures = run_trial(case.make(Setting(seed, directory, stack)), budget, with_memory)
    labels = {"work": case.work, "input": case.input, "interface": case.interface}
    return {**labels, "target_ratio": case.target_ratio, **figures}
