"""Implementations that are other programs."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from bench import BUILD
from bench.harness.case import Skip, Timed

GRIDREACH = BUILD / "bin" / "gridreach"


def driver(name):
    """The program built from bench/drivers/<name>.cpp."""
    return BUILD / "bench" / name


def installed(name):
    """A peer's program on the PATH."""
    found = shutil.which(name)
    if found is None:
        raise Skip(f"needs the program {name}")
    return Path(found)


def compiled(source):
    """The program built from one outside C++ file."""
    program = BUILD / "bench" / f"outside_{source.stem}"
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        program.parent.mkdir(exist_ok=True)
        subprocess.run(["c++", "-std=c++23", "-O3", source, "-o", program], check=True)
    return program


class Process:
    """A whole process, from start to exit. `answer` reads its standard output, untimed."""

    def __init__(self, *command, stdin=None, answer=str.strip, exit_codes=(0,)):
        self.command = [str(word) for word in command]
        self.stdin = Path(stdin or os.devnull)
        self.answer = answer
        self.exit_codes = exit_codes

    def __call__(self):
        seconds, output = self.run(self.command)
        return Timed(seconds, self.answer(output))

    def run(self, command):
        with self.stdin.open("rb") as stdin:
            start = time.perf_counter()
            done = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
            seconds = time.perf_counter() - start
        if done.returncode not in self.exit_codes:
            raise RuntimeError(f"{command} ended with {done.returncode}: {done.stderr}")
        return seconds, done.stdout

    def peak_bytes(self):
        # A child of this process would inherit its high-water target; GNU time's is tiny.
        with tempfile.NamedTemporaryFile("r") as log:
            self.run([installed("time"), "--format=%M", f"--output={log.name}", *self.command])
            return int(log.read().split()[-1]) * 1024


class Driver(Process):
    """A program that times its own work and prints {"seconds": 0.01, "answer": ...}."""

    def __init__(self, *command, stdin=None):
        super().__init__(*command, stdin=stdin, answer=json.loads)

    def __call__(self):
        return Timed(**super().__call__().answer)
