#pragma once

#include "gridreach/axes.hpp"
#include "gridreach/band.hpp"
#include "gridreach/colors.hpp"
#include "gridreach/error.hpp"
#include "gridreach/graph.hpp"
#include "gridreach/grid.hpp"
#include "gridreach/measure.hpp"
#include "gridreach/regions.hpp"
#include "gridreach/route.hpp"
#include "gridreach/runtime.hpp"
#include "gridreach/stream.hpp"
#include "gridreach/vision.hpp"
