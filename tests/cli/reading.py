"""Observes what the command reads from a file."""

import numpy as np


def read_cells(run, *arguments, **options):
    """A sieve that removes nothing copies the cells."""
    run("sieve", *arguments, "--min-size", 1, "-o", "cells.npy", "--overwrite", **options)
    return np.load("cells.npy")


def read_labels(run, *arguments, **options):
    run("label", *arguments, "-o", "labels.npy", "--overwrite", **options)
    return np.load("labels.npy")


def list_classes(run, *arguments, **options):
    classes = run("count", *arguments, "--json", **options).json["classes"]
    return [entry["value"] for entry in classes]


def sum_areas(run, *arguments):
    return sum(row["area"] for row in run("measure", *arguments, "--json").json["rows"])


def make_noise(shape, dtype=np.uint8, high=200):
    return np.random.default_rng(0).integers(0, high, shape).astype(dtype)
