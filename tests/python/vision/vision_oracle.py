"""The rule for confusable colors, in NumPy and scikit-image, without gridreach."""

from itertools import combinations

import numpy as np
from matplotlib.colors import to_rgb
from skimage.color import deltaE_ciede2000, xyz2lab

XYZ_FROM_RGB = np.array(
    [
        [0.412456, 0.3575761, 0.1804375],
        [0.212672, 0.7151522, 0.072175],
        [0.019333, 0.119192, 0.9503041],
    ]
)
LMS_FROM_XYZ = np.array(
    [[0.15514, 0.54312, -0.03286], [-0.15514, 0.45684, 0.03286], [0, 0, 0.01608]]
)
LMS_FROM_RGB = LMS_FROM_XYZ @ [
    [0.409568, 0.355041, 0.179167],
    [0.213389, 0.706743, 0.079868],
    [0.0186297, 0.11462, 0.912367],
]
BLUE = LMS_FROM_XYZ @ [0.13287, 0.11284, 0.9422]
YELLOW = LMS_FROM_XYZ @ [0.84394, 0.91558, 0.00197]
JUDGED = ("protan", "deutan")


def lab(color, viewer=None):
    """CIELAB of a matplotlib color, with normal vision or as protan or deutan."""
    levels = np.array(to_rgb(color))
    light = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    if viewer:
        lost = JUDGED.index(viewer)
        kept = 1 - lost
        cones, white = LMS_FROM_RGB @ light, LMS_FROM_RGB.sum(axis=1)
        bluish = cones[2] * white[kept] > white[2] * cones[kept]
        normal = np.cross(white, BLUE if bluish else YELLOW)
        cones[lost] -= normal @ cones / normal[lost]
        light = np.linalg.solve(LMS_FROM_RGB, cones).clip(0, 1)
    return xyz2lab(XYZ_FROM_RGB @ light)


def differences(colors, viewer=None):
    """CIEDE2000 for each pair, in the order of `combinations`."""
    labs = np.array([lab(color, viewer) for color in colors])
    first, second = np.triu_indices(len(colors), 1)
    return deltaE_ciede2000(labs[first], labs[second])


def confusable_pairs(colors, viewer, *, stretch=1.0, gradient=False):
    """Index pairs that the viewer confuses, with each threshold eased by a factor."""
    n, d = differences(colors), differences(colors, viewer)
    collapses = 4 * d < n * stretch
    lost = collapses & (n * stretch >= (10 if gradient else 5)) & (d < 10 * stretch)
    lost |= collapses & ((n - d) * stretch > 57)
    if not gradient:
        lost |= (n * stretch >= 8) & (d < 3 * stretch)
    return {
        pair for pair, hit in zip(combinations(range(len(colors)), 2), lost, strict=True) if hit
    }


def clear_confusions(colors):
    """The confusable pairs of each judged viewer; None if one lies within 10% of a threshold."""
    found = {viewer: confusable_pairs(colors, viewer, stretch=0.9) for viewer in JUDGED}
    clear = all(confusable_pairs(colors, v, stretch=1.1) == found[v] for v in JUDGED)
    return found if clear else None
