"""Reading a TIFF stack of many small pages, as whole processes on one thread."""

import sys
from functools import partial

import tifffile

from bench.cases.command import PEERS, command, cover, first_number
from bench.harness import Case, Process, Trial


def count_stack(page_count, compression, setting):
    path = setting.directory / "stack.tif"
    cells = cover(setting.rng, (page_count, 64, 64))
    tifffile.imwrite(path, cells, compression=compression)
    script = Process(sys.executable, PEERS / "tifffile_script.py", path, answer=first_number)
    return Trial(command("count", path), {"a tifffile and cc3d script": script}, cells=cells.size)


def cases():
    for name, compression in [("uncompressed", None), ("Deflate", "zlib")]:
        yield Case(
            "count, TIFF stack",
            f"3,000 pages of 64², {name}",
            partial(count_stack, 3000, compression),
            interface="command",
            target_ratio=2,
        )
