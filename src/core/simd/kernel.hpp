// Compiles the including file once for each instruction set, so it has no include guard.
//
//   #define GRIDREACH_KERNEL_FILE "core/simd/example_simd.cpp"
//   #include "core/simd/kernel.hpp"  // After all other includes.
//
//   HWY_BEFORE_NAMESPACE();
//   namespace gridreach::simd::HWY_NAMESPACE {
//   void kernel(...) {
//   #if GRIDREACH_VECTORS
//     whole vectors, with hn::
//   #endif
//     a plain loop for the tail, which does everything where there are no vectors
//   }
//   }
//   HWY_AFTER_NAMESPACE();
//
//   #if HWY_ONCE
//   namespace gridreach::simd {
//   void kernel(...) { GRIDREACH_DISPATCH(kernel)(...); }
//   }
//   #endif

#include "core/simd/config.hpp"
#include "core/simd/target.hpp"

#if GRIDREACH_HAVE_HIGHWAY

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE GRIDREACH_KERNEL_FILE
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#undef GRIDREACH_VECTORS
#define GRIDREACH_VECTORS (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)

#if defined(__x86_64__)
#define GRIDREACH_DISPATCH(kernel)                                                   \
  ::gridreach::simd::choose_kernel<decltype(&HWY_STATIC_DISPATCH(kernel))>(          \
      {HWY_CHOOSE_AVX3_DL(kernel), HWY_CHOOSE_AVX3(kernel), HWY_CHOOSE_AVX2(kernel), \
       HWY_CHOOSE_SSE4(kernel), HWY_CHOOSE_FALLBACK(kernel)})
#else
// Only the static target is compiled. On Arm its name depends on the version of Highway.
#define GRIDREACH_DISPATCH(kernel) HWY_STATIC_DISPATCH(kernel)
#endif

#else

#define HWY_NAMESPACE plain
namespace hwy::plain {}
#define HWY_BEFORE_NAMESPACE() static_assert(true)
#define HWY_AFTER_NAMESPACE() static_assert(true)
#define HWY_INLINE inline __attribute__((always_inline))
#define HWY_ONCE 1
#define GRIDREACH_VECTORS 0
#define GRIDREACH_DISPATCH(kernel) plain::kernel

#endif
