"""What a DaltonLens user runs to see a image as a deutan does: IN OUT."""

import sys

import numpy as np
from daltonlens import simulate
from PIL import Image

pixels = np.asarray(Image.open(sys.argv[1]).convert("RGB"))
seen = simulate.Simulator_Brettel1997().simulate_cvd(pixels, simulate.Deficiency.DEUTAN, 1.0)
Image.fromarray(seen).save(sys.argv[2])
