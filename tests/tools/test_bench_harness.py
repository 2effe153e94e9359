"""The benchmark harness reports what happened."""

import time

import numpy as np
import pytest

from bench.harness import Case, Process, Timed, Trial, tables
from bench.harness.timing import WrongAnswer, run_case


def row_of(trial, name="input", target_ratio=2):
    return run_case(
        Case("work", name, lambda _: trial, target_ratio), seed=0, budget=0.001, with_memory=False
    )


def taking(seconds, answer=1):
    return lambda: Timed(seconds, answer)


def test_the_fastest_peer_counts():
    row = row_of(Trial(taking(1), {"slow": taking(9), "fast": taking(3)}))
    assert (row["peer"], row["ratio"]) == ("fast", 3)


def test_a_plain_call_is_timed():
    assert row_of(Trial(lambda: time.sleep(0.01), {"peer": taking(1, None)}))["seconds"] >= 0.01


@pytest.mark.parametrize(
    "trial",
    [
        Trial(taking(1), {"right": taking(1), "wrong": taking(1, answer=2)}),
        Trial(taking(1), check=lambda answer: answer == 2),
        Trial(Process("echo", 1), {"peer": Process("echo", 2)}),
    ],
)
def test_a_wrong_answer_has_no_time(trial):
    with pytest.raises(WrongAnswer):
        row_of(trial)


def test_a_trial_must_be_checked():
    with pytest.raises(ValueError, match="check"):
        Trial(taking(1), {"baseline": taking(1)}, agree=None)


def test_peak_memory_counts_what_is_freed_again():
    trial = Trial(lambda: np.ones(2**23).any(), check=bool, cells=2**23, max_bytes_per_cell=4)
    row = row_of(trial)
    assert 7 < row["bytes_per_cell"] < 9
    assert tables.is_miss(row)


def test_misses_come_first():
    trial = Trial(taking(1), {"peer": taking(4)})
    rows = [row_of(trial, "easy", target_ratio=2), row_of(trial, "hard", target_ratio=8)]
    assert "8x missed" in tables.terminal_report(rows).splitlines()[1]
