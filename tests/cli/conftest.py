"""Fixtures for the command. GRIDREACH names another executable, such as an installed one."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def executable(build_dir):
    return Path(os.environ.get("GRIDREACH", build_dir / "bin/gridreach")).resolve()


@pytest.fixture
def run(executable, tmp_path, monkeypatch):
    """Run the command, and the test, in `tmp_path`; check its exit code unless `code` is None."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0, stdin=b"", **options):
        done = subprocess.run(
            [executable, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            timeout=300,
            check=False,
            **options,
        )
        result = Result(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert code is None or result.code == code, result
        return result

    return run


@pytest.fixture
def rejected(run, tmp_path):
    """Run a command that must fail with exit 2, no result and no new file; return its message."""

    def rejected(*arguments, **options):
        before = set(tmp_path.rglob("*"))
        result = run(*arguments, code=2, **options)
        assert result.out == ""
        assert set(tmp_path.rglob("*")) == before
        return result.err

    return rejected


@pytest.fixture(scope="session")
def data(shared_data):
    return shared_data
