#pragma once

// Chooses the Highway targets. Only its headers are used: loading libhwy would take longer than
// a small job does, so target.cpp detects the CPU features itself.
#if GRIDREACH_HAVE_HIGHWAY
#define HWY_IS_DEBUG_BUILD 0  // Its assertions need libhwy.
#if defined(__x86_64__)
#define HWY_WANT_AVX3_DL
#define HWY_COMPILE_ALL_ATTAINABLE
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3_DL | HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR))
#endif
#else
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_COMPILE_ONLY_STATIC
#endif
#include <hwy/detect_targets.h>
#endif
