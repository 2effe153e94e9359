"""Fuzzes the project's own parsers under ASan and UBSan: run.py [--seconds N] [TARGET...]."""

import argparse
import resource
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build" / "fuzz"


def npy(version, header, cells):
    length = len(header).to_bytes(2 if version == 1 else 4, "little")
    return b"\x93NUMPY" + bytes([version, 0]) + length + header.encode() + bytes(cells)


SEEDS = {
    "ascii_grid": [
        "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9\n1 2 3\n4,5 nan 6",
        "NROWS 1\r\nNCOLS 2\r\nxllcenter 1 yllcenter 2 dx 3 dy 4 nodata_value null\r\nnull 2\r\n",
    ],
    "flag_values": ["512M", "1.5 GiB", "#2CA02C", "#2ca02c80", '=A1,"é"\x1b[0m\u202e'],
    "npy": [
        npy(1, "{'descr': '<u2', 'fortran_order': False, 'shape': (2, 3), }\n", 12),
        npy(3, "{'descr': '>f2', 'fortran_order': True, 'shape': (1L, 2L, 2L)}\n", 8),
        npy(2, "{'descr': '|O', 'fortran_order': False, 'shape': (0,)}\n", 0),
    ],
    "puzzles": [
        "3\nRRB\nGGB\nBBR\n",
        "\ufeff2\r\nRG\r\nBB\r\n",
        '2;\n"r";"g"\nb;b',
        "2\nP.\n.K\n5 1\n3 -2147483648\n",
    ],
    "stops": [
        'name,lon,lat\n"Mill, old",10.5,46.9\nFarm,-71.2,44\n',
        "Round 2;;\r\n;;\r\nY;X;Name\r\n5200000,5;600000,25;Église\r\n",
        "row\tcol\n1\t2\n\n3\t4",
        "latitude longitude\n44°30'N 71.5W\n",
        "-71.5,44.25,Depot",
        'WKT,name\n"SRID=4326;POINT Z (1 2 3)",Mill\n# a comment\n',
    ],
    "text_grid": [
        "3\nRRB\nGGB\nBBR\n",
        "2 3\n1 2 3\n4.5 nan 18446744073709551615\n",
        'sep=;\r\nTitle;;\r\n;;\r\n"1,5";2;NA\r\n1,234;-3;4\r\n',
        ",0,1\n0,5,6\n1,7,8\n",
        "lat,lon,z\n1,5,7\n1,6,8\n2,5,9\n",
        '"V1" "V2"\n"1" "a\\"b" NA\n"2" "c" "c"\n',
        ",,\n,1.0,\n,,\n",
        '"","V1"\n"1",3\n',
        "open water\tforest\nforest\tforest\n",
        "\ufeff█░\r░█\r",
    ],
}


def fuzz(target, seconds):
    corpus = BUILD / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target]):
        (corpus / f"seed{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    options = [f"-max_total_time={seconds}", "-max_len=512", "-timeout=60", "-malloc_limit_mb=64"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        [BUILD / target, corpus, *options],
        cwd=BUILD,
        capture_output=True,
        text=True,
        errors="replace",
    )
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    ending = done.stderr.splitlines()[-1 if done.returncode == 0 else -40 :]
    print(f"{target}, {used:.0f} s of CPU time:", "\n".join(ending), flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("targets", nargs="*", default=list(SEEDS))
    arguments = parser.parse_args()
    configure = ["cmake", "-S", HERE, "-B", BUILD, "-GNinja", "-DCMAKE_CXX_COMPILER=clang++-22"]
    subprocess.run(configure, check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", BUILD], check=True)
    passed = [fuzz(target, arguments.seconds) for target in arguments.targets]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
