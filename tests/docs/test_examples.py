"""Runs every example in the README, the docs and the docstrings.

A page's blocks run in order, in one directory that starts with the inputs from examples/.
"""

import contextlib
import doctest
import importlib
import inspect
import itertools
import pkgutil
import re
import runpy
import shutil
import subprocess
import textwrap
from pathlib import Path

import numpy as np
import pytest

import gridreach

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
ERROR_MESSAGE = re.compile(r"gridreach: .*\n")
LINK = re.compile(r"\]\((?!\w+:|#)([^)#]+)")
NOT_RUN = {"sh", "text", "json", "csv", "cmake", "toml", "yaml"}
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_doctest(text, names, location):
    test = doctest.DocTestParser().get_doctest(text, names, location, location, 0)
    report = []
    result = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not result.failed, "".join(report)
    names.update(test.globs)


def run_shell(command):
    """Return the process, with its output as a terminal would show it."""
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(["bash", "-c", command], stdin=subprocess.DEVNULL, timeout=120, **output)


def run_console(text, location):
    """Each command must exit with the code that a following `echo $?` shows.

    Without one, it must exit with 0, or with 2 if the output shown is a single message.
    """
    commands = COMMAND.findall(text)
    assert commands, f"{location}: a console block needs a line that starts with '$ '"
    for (command, expected), following in itertools.pairwise([*commands, ("", "")]):
        if command == "echo $?":
            continue
        process = run_shell(command)
        report = f"{location}\n$ {command}\nexpected:\n{expected}got:\n{process.stdout}"
        assert doctest.OutputChecker().check_output(expected, process.stdout, FLAGS), report
        default_code = 2 if ERROR_MESSAGE.fullmatch(expected) else 0
        expected_code = int(following[1]) if following[0] == "echo $?" else default_code
        assert process.returncode == expected_code, f"{report}exit code {process.returncode}"


def run_cpp(text, build_dir):
    Path("example.cpp").write_text(text)
    flags = ["-std=c++23", "-Wall", "-Werror", "-pthread", f"-I{ROOT / 'include'}"]
    library = build_dir / "src" / "libgridreach.a"
    subprocess.run(["c++", *flags, "example.cpp", library, "-o", "example"], check=True)
    subprocess.run(["./example"], check=True, timeout=120)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("inputs")
    runpy.run_path(ROOT / "examples" / "make_inputs.py")["make_inputs"](directory)
    return directory


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, inputs, build_dir, tmp_path, monkeypatch):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    source = page.read_text()
    names = {"__name__": "example"}
    for block in BLOCK.finditer(source):
        language, text = block[2], textwrap.dedent(block[3])
        line = source.count("\n", 0, block.start()) + 1
        location = f"{page.name}:{line}"
        if language == "python":
            exec(compile("\n" * line + text, page, "exec"), names)
        elif language == "pycon":
            run_doctest(text, names, location)
        elif language == "console":
            run_console(text, location)
        elif language == "cpp":
            run_cpp(text, build_dir)
        else:
            assert language in NOT_RUN, f"{location}: name the block's language"


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("$ echo a\na\n", True),
        ("$ echo a; false\na\n", False),
        ("$ echo a; false\na\n$ echo $?\n1\n", True),
        ("$ echo a\na\n$ echo $?\n1\n", False),
        ("$ echo gridreach: a; exit 2\ngridreach: a\n", True),
        ("$ echo gridreach: a; exit 139\ngridreach: a\n", False),
    ],
)
def test_exit_codes_are_checked(text, is_valid):
    with contextlib.nullcontext() if is_valid else pytest.raises(AssertionError, match="exit code"):
        run_console(text, "example")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = LINK.findall(BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "name", [found.name for found in pkgutil.walk_packages(gridreach.__path__, "gridreach.")]
)
def test_docstrings(name):
    for test in doctest.DocTestFinder().find(importlib.import_module(name)):
        run_doctest(inspect.cleandoc(test.docstring), {"np": np, "gridreach": gridreach}, test.name)
