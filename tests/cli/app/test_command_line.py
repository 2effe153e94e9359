import re
import shlex
import shutil
import subprocess

import pytest
from grids import PAINTING

COMMANDS = ["count", "label", "measure", "contacts", "sieve", "puzzle"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_man_page_has_every_flag(run, command):
    text = run(command, "--help").out
    assert f"Examples:\n  gridreach {command} " in text
    assert f"\n  {command} " in run("--help").out
    manual = run("--man").out.replace("\\-", "-")
    section = manual.split(f".SS {command}\n")[1].split(".SS ")[0] + manual.split("COMMON")[1]
    assert all(flag in section for flag in re.findall(r"--[a-z-]+", text))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cuont", "'cuont' is not a command"),
        ("count", "GRID is required"),
        ("count a.txt b.txt", "unexpected argument 'b.txt'"),
        ("count - --colour", "unknown option '--colour'"),
        ("count - --conectivity 8", "did you mean --connectivity?"),
        ("count - --json=no", "--json takes no value"),
        ("label - -overwrite", "did you mean --overwrite?"),
        ("count - --connectivity 5", "--connectivity: "),
        ("count - --connectivity four", "--connectivity: 'four' is not a number"),
        ("count - --connectivity", "--connectivity needs its N"),
        ("count - --nodata --json", "--nodata needs its VALUE"),
        ("count - --nodata R --nodata G", "--nodata is given more than once"),
        ("count - --threads -1", "--threads: must not be negative"),
        ("count - --max-memory lots", "--max-memory: 'lots' is not a size"),
        ("count - --same RG", "--same: name two values"),
        ("count - --same R,green", "--same: 'green' is not one ASCII character"),
        ("count - --same R,G --tolerance 1", "same"),
        ("count - --wrap z", "--wrap: 'z' is not an axis"),
        ("count - --layer 2", "has no layers"),
        ("count missing.txt", "missing.txt: No such file"),
        ("count .", "is a directory"),
        ("label -", "--output is required"),
        ("label - -o labels.doc", "must end in .tif"),
        ("sieve - -o out.txt", "--min-size or --largest"),
        ("sieve - -o out.txt --min-size -1", "--min-size: "),
        ("puzzle sudoku", "'sudoku' is not colorblind or postman"),
    ],
)
def test_wrong_usage_names_its_cause(rejected, arguments, message):
    assert message in rejected(*arguments.split(), stdin=PAINTING)


def test_no_command_shows_the_help_as_an_error(rejected):
    assert "Commands:" in rejected()


def test_control_codes_in_names_never_reach_the_terminal(rejected):
    message = rejected("count", "a\x1b[2J\x9b\u202eé.txt")
    assert "a\\x1b[2J\\xc2\\x9b\\xe2\\x80\\xaeé.txt" in message


COMPLETIONS = pytest.mark.parametrize(
    ("line", "expected"),
    [("me", "measure"), ("sieve --min", "--min-size"), ("puzzle po", "postman")],
)


@COMPLETIONS
def test_bash_completes(run, line, expected):
    script = run("--completion", "bash").out + (
        f"COMP_WORDS=(gridreach {line}); COMP_CWORD={len(line.split())}\n"
        '_gridreach gridreach "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'
    )
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == [expected]


@COMPLETIONS
def test_fish_completes(run, line, expected):
    script = run("--completion", "fish").out + f"complete -C {shlex.quote('gridreach ' + line)}"
    output = subprocess.check_output(["fish", "--no-config", "-c", script], text=True)
    assert expected in [row.split("\t")[0] for row in output.splitlines()]


@COMPLETIONS
def test_zsh_completes(run, tmp_path, line, expected):
    """Types the line and a tab into an interactive zsh, and reads the completed word."""
    (tmp_path / "_gridreach").write_text(run("--completion", "zsh").out)
    script = f"""
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D'
        zpty -w shell 'gridreach() print -r "<$@[-1]>" DO""NE'
        zpty -w shell $'gridreach {line}\\t'
        zpty -r shell output '*DONE*' && print -r -- $output
    """
    assert f"<{expected}>" in subprocess.check_output(["zsh", "-fc", script], text=True, timeout=30)


@pytest.mark.parametrize(
    "arguments", ["-qoout.npy -", "- --output=out.npy", "--wrap -o out.npy -- -", "- -q -o out.npy"]
)
def test_option_syntax(run, tmp_path, arguments):
    run("label", *arguments.split(), stdin=PAINTING)
    assert (tmp_path / "out.npy").exists()


def test_modules_are_found_from_a_moved_prefix_and_loaded_only_when_needed(executable, tmp_path):
    (tmp_path / "bin").mkdir()
    moved = shutil.copy(executable, tmp_path / "bin")
    (tmp_path / "grid.txt").write_text(PAINTING)

    def label(output):
        command = [moved, "label", "grid.txt", "-o", output]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert label("labels.npy").returncode == 0
    assert "cannot load the geo module" in label("labels.tif").stderr
    shutil.copytree(executable.parents[1] / "lib/gridreach", tmp_path / "lib/gridreach")
    assert label("labels.tif").returncode == 0
