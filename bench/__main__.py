"""Times gridreach and its peers in turn, on one thread, and prints the worst ratios first."""

import argparse
import importlib
import importlib.metadata
import json
import os
import pkgutil
import re
import secrets
import shlex
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

import bench.cases
from bench import BUILD
from bench.harness import Skip, tables
from bench.harness.timing import run_case

PEERS = ["connected-components-3d", "daltonlens", "dask-image", "opencv-python-headless"]
PEERS += ["diplib", "fill_voids", "pylandstats", "rasterio", "scikit-image"]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", help="regular expressions that a case's name must all contain")
    add("--topic", action="append", help="only this file of bench/cases, such as regions")
    add("--list", action="store_true", help="print the cases' names and stop")
    add("--all", action="store_true", help="include the slow cases")
    add("--seed", type=int, default=secrets.randbelow(10**6), help="default: a new one")
    add("--seconds", type=float, default=0.15, help="time to spend on each implementation")
    add("--memory", action="store_true", help="measure peak memory in every case")
    add("--strict", action="store_true", help="fail if a target is missed")
    add("--simd", help="an instruction set other than the best, such as avx2")
    add("--json", type=Path, default=BUILD / "bench.json", help="where the results are saved")
    return parser.parse_args()


def chosen_cases(arguments):
    topics = arguments.topic or [found.name for found in pkgutil.iter_modules(bench.cases.__path__)]
    for topic in topics:
        for case in importlib.import_module(f"bench.cases.{topic}").cases():
            named = all(re.search(pattern, case.name, re.I) for pattern in arguments.patterns)
            if named and (arguments.all or not case.slow):
                yield case


def describe_machine():
    import gridreach

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = {d.name.lower(): d.version for d in importlib.metadata.distributions()}
    return {
        "cpu": model[1] if model else os.uname().machine,
        "cores": len(os.sched_getaffinity(0)),
        "simd": gridreach.build_info()["simd"],
        "peers": [f"{name} {versions[name]}" for name in PEERS if name in versions],
    }


def to_repeat(arguments):
    """The arguments that give the same cases and inputs again."""
    words = [*arguments.patterns, *["--all"] * arguments.all]
    words += [word for topic in arguments.topic or [] for word in ("--topic", topic)]
    words += ["--simd", arguments.simd] if arguments.simd else []
    return shlex.join(
        [*words, "--seconds", f"{arguments.seconds:g}", "--seed", str(arguments.seed)]
    )


def run(cases, arguments):
    """Returns the names of the cases that failed."""
    results = {"machine": describe_machine(), "arguments": to_repeat(arguments), "rows": []}
    skipped, failed = Counter(), []
    for number, case in enumerate(cases, 1):
        start = time.perf_counter()
        try:
            row = run_case(case, arguments.seed, arguments.seconds, arguments.memory)
        except Skip as reason:
            skipped[str(reason)] += 1
            continue
        except Exception:
            traceback.print_exc()
            failed.append(case.name)
            continue
        results["rows"].append(row)
        if arguments.strict and tables.is_miss(row):
            failed.append(case.name)
        arguments.json.write_text(json.dumps(results, indent=1))
        ratio, spent = tables.figures(row)["Ratio"], time.perf_counter() - start
        print(f"{number}/{len(cases)} {ratio:>7} {case.name} ({spent:.1f} s)", file=sys.stderr)

    print(tables.terminal_report(results["rows"]), end="\n\n")
    for reason, times in skipped.items():
        print(f"Skipped {times}: {reason}")
    print(f"Seed {arguments.seed}, {results['machine']['simd']}. Saved in {arguments.json}")
    return failed


def main():
    arguments = parse_arguments()
    if arguments.simd:
        import gridreach

        gridreach.use_simd_target(arguments.simd)
        os.environ["GRIDREACH_SIMD"] = arguments.simd
    cases = list(chosen_cases(arguments))
    if not cases:
        sys.exit("No case has such a name: see --list --all")
    if arguments.list:
        print(*(case.name for case in cases), sep="\n")
    elif failed := run(cases, arguments):
        sys.exit("\n".join(f"FAILED {name}" for name in failed))


if __name__ == "__main__":
    main()
