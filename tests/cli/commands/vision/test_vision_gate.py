"""Baselines, annotations, totals and the palette command."""

import json
import re
import shlex
from pathlib import Path

import pytest
from pictures import BLUE, GREEN, RED, flag, noise


@pytest.fixture(autouse=True)
def inputs(run):
    Path("figures").mkdir()
    flag().save("figures/bad.png")
    flag(RED, BLUE).save("figures/good.png")


def test_a_pass_is_one_line_and_a_run_ends_with_totals(run):
    assert len(run("vision", "figures/good.png").out.splitlines()) == 1
    noise().save("figures/noise.png")
    last = run("vision", "figures", "missing.png", code=2).out.splitlines()[-1]
    assert last == "4 images: 1 passed, 1 inconclusive, 1 failed, 1 with errors"


def test_a_baseline_fails_only_on_new_findings(run):
    run("vision", "figures", "--write-baseline", "accepted.json")
    stored = json.loads(Path("accepted.json").read_text())
    assert (stored["version"], stored["findings"][0]["file"]) == (1, "figures/bad.png")
    assert "accepted: 1 finding" in run("vision", "figures", "--baseline", "accepted.json").out
    run("vision", "./bad.png", "--baseline", "../accepted.json", cwd="figures")

    flag(RED, (45, 161, 44)).resize((384, 256), 0).save("figures/bad.png")
    run("vision", "figures", "--baseline", "accepted.json")
    flag().save("figures/copy.png")
    run("vision", "figures/copy.png", "--baseline", "accepted.json", code=1)
    flag((255, 127, 14), GREEN).save("figures/bad.png")
    run("vision", "figures/bad.png", "--baseline", "accepted.json", code=1)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"version": 2, "findings": []}',
        '{"version": 1, "findings": {}}',
        '{"version": 1, "findings": [{"file": "a", "viewer": "deutan", "colors": ["red", "x"]}]}',
    ],
)
def test_a_broken_baseline_is_an_error(run, text):
    Path("broken.json").write_text(text)
    assert "broken.json" in run("vision", "figures/good.png", "--baseline=broken.json", code=2).err


def test_a_run_with_errors_writes_no_baseline(run):
    run("vision", "figures", "missing.png", "--write-baseline", "accepted.json", code=2)
    assert not Path("accepted.json").exists()


def test_annotations_escape_file_names(run):
    name = "::a,b%\n.png"
    flag().save(name)
    lines = run("vision", name, "figures/good.png", "--annotations", "github", code=1).out
    (annotation,) = (line for line in lines.splitlines() if line.startswith("::"))
    assert annotation.startswith("::error file=%3A%3Aa%2Cb%25%0A.png,title=")
    assert "#2CA02C and red #D62728" in annotation


def test_the_pre_commit_hook_runs(run):
    text = (Path(__file__).parents[4] / ".pre-commit-hooks.yaml").read_text()
    hook = dict(re.findall(r"(\w+): (.*)", text))
    assert re.search(hook["files"], "a/b.JPG")
    run(*shlex.split(hook["entry"])[1:], "figures/bad.png", code=1)


def test_the_palette_command(run):
    found = run("palette", "D62728", "#2ca02c", "--json", code=1).json
    assert found["viewers"]["deutan"]["pairs"][0]["colors"] == ["#2CA02C", "#D62728"]
    run("palette", *(found["replacements"].get(old, old) for old in ("#D62728", "#2CA02C")))
    run("palette", "0B8043", "A52714")
    run("palette", "0B8043", "A52714", "--use", "lines", code=1)
    assert "grean" in run("palette", "red", "grean", code=2).err
    assert "two colors" in run("palette", "red", code=2).err
