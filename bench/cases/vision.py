"""Simulation and the color check, against one simulation by DaltonLens-Python."""

import json
import sys
from functools import partial

import numpy as np
from daltonlens import simulate as daltonlens
from PIL import Image

import gridreach
from bench import ROOT, images
from bench.harness import (
    GRIDREACH,
    Case,
    Driver,
    Process,
    Trial,
    driver,
    make_bandwidth_bound,
    shared,
)

LARGE, SMALL, TINY = (3000, 4000), (480, 640), (12, 12)
SIZES = {LARGE: "12 megapixels", SMALL: "640 x 480", TINY: "12²"}
#: Each image, and the verdicts that are right for it.
IMAGES = {
    "chart": (images.chart, {"merge"}),
    "JPEG chart": (images.jpeg_chart, {"merge"}),
    "land cover": (images.land_cover, {"merge"}),
    # Small dots are targets, which form regions that can merge only where they pile up.
    "scatter plot": (images.scatter, {"merge", "confusable"}),
    "3,000 districts": (images.districts, {"merge"}),
    "speckle": (images.speckle, {"merge"}),
    "gradient": (images.gradient, {"confusable"}),
    "noise": (images.noise, {"inconclusive"}),
}
SIMULATOR = daltonlens.Simulator_Brettel1997()


def peer(image):
    call = partial(SIMULATOR.simulate_cvd, image, daltonlens.Deficiency.DEUTAN, 1)
    call()  # Its first touch of over a gigabyte can take several times as long.
    return {"DaltonLens": call}


def close(ours, theirs):
    # Its release on PyPI rounds down, and derives the cones from a slightly different XYZ.
    return np.abs(np.subtract(ours, theirs, dtype=np.int16)).mean() < 1


def make(setting, name, shape):
    draw, verdicts = IMAGES[name]
    return draw(setting.rng, shape), verdicts


def simulate(name, shape, setting, order="C"):
    image = np.asarray(make(setting, name, shape)[0], order=order)
    return Trial(
        ours=lambda: gridreach.simulate(image, "deutan", threads=1),
        peers=peer(image),
        agree=close,
        bandwidth_bound=make_bandwidth_bound(image, np.uint8),
        cells=image.size // 3,
    )


def check_trial(image, verdicts, threads, peers):
    pixels = image.size // 3
    return Trial(
        ours=lambda: gridreach.check_vision(image, threads=threads).verdict,
        peers=peers,
        agree=None,
        check=lambda found: found in verdicts,
        bandwidth_bound=make_bandwidth_bound(image),
        cells=pixels,
        max_bytes_per_cell=16 if pixels > 1e6 else None,
    )


def check(name, shape, setting):
    image, verdicts = make(setting, name, shape)
    return check_trial(image, verdicts, 1, peer(image))


def check_published(name, _setting):
    image = np.asarray(Image.open(shared(f"data/pictures/{name}")).convert("RGB"))
    return check_trial(image, {"merge"}, 1, peer(image))


def check_threads(name, shape, threads, setting):
    image, verdicts = make(setting, name, shape)
    alone = {"one thread": lambda: gridreach.check_vision(image, threads=1)}
    return check_trial(image, verdicts, threads, alone)


def in_cpp(job, name, setting):
    image, verdicts = make(setting, name, LARGE)
    image.tofile(setting.directory / "image.rgb")
    expected = verdicts if job == "check" else {gridreach.simulate(image, "deutan").sum(dtype=int)}
    return Trial(
        ours=Driver(driver("vision"), job, setting.directory / "image.rgb", *LARGE),
        peers=peer(image),
        agree=None,
        check=lambda answer: answer in expected,
        cells=image.size // 3,
    )


def command(job, shape, setting):
    image, verdicts = make(setting, "chart", shape)
    source, ours, theirs = (setting.directory / f"{name}.png" for name in ("in", "ours", "theirs"))
    Image.fromarray(image).save(source)
    script = Process(sys.executable, ROOT / "bench/peers/daltonlens_script.py", source, theirs)
    words = (GRIDREACH, job, source, "--threads", 1)
    trial = partial(Trial, peers={"Pillow and DaltonLens": script}, cells=image.size // 3)
    if job == "vision":
        process = Process(*words, "--json", answer=json.loads, exit_codes=(1,))
        return trial(process, agree=None, check=lambda found: found["verdict"] in verdicts)
    return trial(
        Process(*words, "--viewer", "deutan", "-o", ours, "--overwrite"),
        agree=lambda *_: close(np.asarray(Image.open(ours)), np.asarray(Image.open(theirs))),
    )


def check_micrograph(setting):
    image = images.micrograph(setting.rng, LARGE)

    def simulate_both():
        return [gridreach.simulate(image, viewer, threads=1) for viewer in ("protan", "deutan")]

    return check_trial(image, {"confusable"}, 1, {"simulate for two viewers": simulate_both})


def check_frames(extension, setting):
    """Compares a file with one that has an eighth of its frames."""
    frames = [Image.fromarray(images.land_cover(setting.rng, (48, 64))) for _ in range(8)]

    def make_process(count):
        path = setting.directory / f"{count}.{extension}"
        frames[0].save(path, save_all=True, append_images=(frames * (count // 8))[1:])
        arguments = (GRIDREACH, "vision", path, "--threads", 1, "--json")
        return Process(*arguments, answer=lambda out: len(out.splitlines()), exit_codes=(1,))

    peers = {"104 frames": make_process(104)}
    return Trial(make_process(832), peers, agree=lambda ours, theirs: ours == 8 * theirs)


def cases():
    def titled(name, shape):
        return f"{name}, {SIZES[shape]}"

    for name in ("noise", "chart"):
        yield Case("simulate", titled(name, LARGE), partial(simulate, name, LARGE), target_ratio=40)
    by_columns = partial(simulate, "noise", LARGE, order="F")
    yield Case("simulate", titled("noise, Fortran order", LARGE), by_columns, slow=True)
    for shape in (SMALL, TINY):
        yield Case("simulate, small", titled("noise", shape), partial(simulate, "noise", shape))

    for index, name in enumerate(IMAGES):
        large, small = (partial(check, name, shape) for shape in (LARGE, SMALL))
        yield Case("vision", titled(name, LARGE), large, target_ratio=5, slow=index > 2)
        yield Case("vision, small", titled(name, SMALL), small, slow=index > 2)
    for name in ("rg_landcover.png", "rg_us_states.png"):
        yield Case("vision, published images", name, partial(check_published, name), slow=True)

    yield Case("vision, continuous tone", titled("micrograph", LARGE), check_micrograph, 1 / 3)
    for extension in ("gif", "tif"):
        frames = partial(check_frames, extension)
        yield Case("vision, frames", f"832 frames of {extension}", frames, 1 / 8, "command")

    for name in list(IMAGES)[:3]:
        two = partial(check_threads, name, LARGE, 2)
        yield Case("vision, two threads", titled(name, LARGE), two, target_ratio=1.6)
    default = partial(check_threads, "chart", SMALL, None)
    yield Case("vision, default threads", titled("chart", SMALL), default, target_ratio=0.95)

    for work, job, name, target_ratio in (
        ("simulate", "simulate", "noise", 40),
        ("vision", "check", "chart", 5),
    ):
        yield Case(
            work, titled(name, LARGE), partial(in_cpp, job, name), target_ratio, "C++", slow=True
        )
        for shape in (LARGE, SMALL):
            process = partial(command, work, shape)
            yield Case(work, titled("PNG chart", shape), process, 2, "command", shape == LARGE)
