"""FRAGSTATS' metrics by brute force, cell by cell, for square cells."""

import itertools
import math
from collections import Counter

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, distance

ORTHOGONAL = [(0, 1), (1, 0), (0, -1), (-1, 0)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
SUMMARIZED = ["area", "gyrate", "shape", "frac", "para", "circle", "contig", "core", "cai", "enn"]
BACKGROUND, OUTSIDE = "background", "outside"


def divide(a, b):
    return a / b if b else math.nan


def count_min_faces(cell_count):
    side = math.isqrt(cell_count)
    return 4 * side + (cell_count > side**2) * 2 + (cell_count > side * (side + 1)) * 2


def compute_circle_area(cells):
    """Tries the circle through every two and every three corners of the convex hull."""
    corners = np.array([(r + i, c + j) for r, c in cells for i in (0, 1) for j in (0, 1)], float)
    points = corners[ConvexHull(corners).vertices]
    centers = [(a + b) / 2 for a, b in itertools.combinations(points, 2)]
    for a, b, c in itertools.combinations(points, 3):
        centers.append(np.linalg.solve([b - a, c - a], [(b @ b - a @ a) / 2, (c @ c - a @ a) / 2]))
    return math.pi * distance.cdist(centers, points).max(axis=1).min() ** 2


def measure_patches(grid, is_present, size, connectivity, edge_depth):
    structure = ndimage.generate_binary_structure(2, connectivity // 4)
    patches = []
    for value in np.unique(grid[is_present]):
        labels, count = ndimage.label((grid == value) & is_present, structure)
        for label in range(1, count + 1):
            mask = labels == label
            points = np.argwhere(mask)
            cells = set(map(tuple, points.tolist()))
            orthogonal, diagonal = (
                sum((r + i, c + j) in cells for r, c in cells for i, j in steps)
                for steps in (ORTHOGONAL, DIAGONAL)
            )
            n, faces = len(cells), 4 * len(cells) - orthogonal
            core = ndimage.binary_erosion(mask, iterations=edge_depth)
            cores = np.bincount(ndimage.label(core, structure)[0].ravel())[1:] * size**2 / 1e4
            others = np.argwhere((labels > 0) & ~mask)
            gyrate = np.linalg.norm(points - points.mean(axis=0), axis=1).mean() if n > 1 else 0.5
            patch = {
                "first": min(cells),
                "value": value,
                "cells": n,
                "faces": faces,
                "cores": cores,
            }
            patch |= {
                "area": n * size**2 / 1e4,
                "perim": faces * size,
                "gyrate": gyrate * size,
                "para": faces / (n * size) * 1e4,
                "shape": faces / count_min_faces(n),
                "frac": 2 * math.log(faces * size / 4) / math.log(n * size**2),
                "circle": 1 - n / compute_circle_area(cells) if n > 1 else 0,
                "contig": ((n + 2 * orthogonal + diagonal) / n - 1) / 12,
                "core": cores.sum(),
                "ncore": len(cores),
                "cai": 100 * core.sum() / n,
                "enn": distance.cdist(points, others).min() * size if len(others) else math.nan,
            }
            patches.append(patch)
    return sorted(patches, key=lambda patch: patch["first"])


def summarize_patches(patches, hectares, cell_count):
    """The metrics that have one formula for a class and for the landscape."""
    column = {name: np.array([p[name] for p in patches]) for name in [*SUMMARIZED, "perim"]}
    faces, cells = (np.array([p[name] for p in patches]) for name in ("faces", "cells"))
    samples = {name: column[name][~np.isnan(column[name])] for name in SUMMARIZED}
    samples["dcore"] = np.concatenate([p["cores"] for p in patches])
    row = {}
    for name, values in samples.items():
        mean, deviation = (values.mean(), values.std()) if len(values) else (math.nan, math.nan)
        row |= {f"{name}_mn": mean, f"{name}_sd": deviation}
        row[f"{name}_cv"] = 100 * divide(deviation, mean)
    squares = (column["area"] ** 2).sum()
    row["pafrac"] = math.nan
    if len(patches) >= 10 and np.ptp(faces) > 0:
        row["pafrac"] = 2 / np.polyfit(np.log(column["perim"]), np.log(column["area"]), 1)[0]
    return row | {
        "np": len(patches),
        "pd": 100 * len(patches) / hectares,
        "lpi": 100 * column["area"].max() / hectares,
        "tca": column["core"].sum(),
        "ndca": len(samples["dcore"]),
        "dcad": 100 * len(samples["dcore"]) / hectares,
        "pladj": 100 * (1 - faces.sum() / (4 * cells.sum())),
        "cohesion": 100
        * divide(1 - faces.sum() / (faces * cells**0.5).sum(), 1 - cell_count**-0.5),
        "division": 1 - squares / hectares**2,
        "mesh": squares / hectares,
        "split": hectares**2 / squares,
    }


def compute_entropy(weights):
    return -sum(w / sum(weights) * math.log(w / sum(weights)) for w in weights if w)


def measure_levels(grid, is_missing, background, size, connectivity, edge_depth):
    """Returns a list of rows for each level."""
    is_present = ~is_missing & (grid != background)
    patches = measure_patches(grid, is_present, size, connectivity, edge_depth)
    kinds = {
        (r, c): int(grid[r, c]) if is_present[r, c] else BACKGROUND
        for r, c in np.argwhere(~is_missing).tolist()
    }
    pairs = Counter(
        (kind, kinds.get((r + i, c + j), OUTSIDE))
        for (r, c), kind in kinds.items()
        for i, j in ORTHOGONAL
    )
    counts = dict(sorted(Counter(grid[is_present].tolist()).items()))
    total, present, m = len(kinds), int(is_present.sum()), len(counts)
    hectares = total * size**2 / 1e4
    boundary = sum(count for (_, b), count in pairs.items() if b == OUTSIDE)

    classes = []
    for value, n in counts.items():
        row = summarize_patches([p for p in patches if p["value"] == value], hectares, present)
        edges = [pairs[value, other] for other in counts if other != value]
        faces, min_faces, share = 4 * n - pairs[value, value], count_min_faces(n), n / total
        like = divide(pairs[value, value], 4 * n - min_faces)
        if share <= 0.5:
            max_faces = 4 * n
        elif n <= (total + boundary - 4) / 2:
            max_faces = 3 * total - 2 * n + 3 * (total % 2)
        else:
            max_faces = boundary + 4 * (total - n)
        row |= {
            "value": value,
            "ca": n * size**2 / 1e4,
            "pland": 100 * share,
            "te": sum(edges) * size,
            "ed": sum(edges) * size / hectares,
            "lsi": faces / min_faces,
            "cpland": 100 * row["tca"] / hectares,
            "clumpy": divide(like - share, share if like < share < 0.5 else 1 - share),
            "iji": 100 * compute_entropy(edges) / math.log(m - 1)
            if m > 2 and any(edges)
            else math.nan,
            "ai": 100 * like,
            "nlsi": divide(faces - min_faces, max_faces - min_faces) if n < total else math.nan,
        }
        classes.append(row)

    shares = {value: n / present for value, n in counts.items()}
    edges = [pairs[pair] for pair in itertools.combinations(counts, 2)]
    unlike = sum(n for (a, b), n in pairs.items() if a != b and b != OUTSIDE) / 2
    joint = [
        shares[a] * pairs[a, b] / sum(pairs[a, c] for c in counts)
        for a, b in itertools.product(counts, counts)
        if pairs[a, b]
    ]
    shannon, simpson = compute_entropy(shares.values()), sum(p**2 for p in shares.values())
    landscape = summarize_patches(patches, hectares, present) | {
        "ta": hectares,
        "te": sum(edges) * size,
        "ed": sum(edges) * size / hectares,
        "lsi": (unlike + boundary) / count_min_faces(total),
        "contag": 100 * (1 + divide(sum(p * math.log(p) for p in joint), 2 * math.log(m))),
        "iji": 100 * compute_entropy(edges) / math.log(len(edges))
        if m > 2 and any(edges)
        else math.nan,
        "pr": m,
        "prd": 100 * m / hectares,
        "shdi": shannon,
        "sidi": 1 - simpson,
        "msidi": -math.log(simpson),
        "shei": shannon / math.log(m) if m > 1 else 0,
        "siei": (1 - simpson) / (1 - 1 / m) if m > 1 else 0,
        "msiei": -math.log(simpson) / math.log(m) if m > 1 else 0,
        "ai": np.nansum([row["ai"] * shares[row["value"]] for row in classes]),
    }
    for label, patch in enumerate(patches, 1):
        patch["label"] = label
    return {"patch": patches, "class": classes, "landscape": [landscape]}
