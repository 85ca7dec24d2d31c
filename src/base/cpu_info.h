// What this processor can do.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rp {

// Each feature is true only if the operating system saves its registers too.
struct CpuFeatures {
  bool avx2 = false;  // With FMA and F16C.
  bool avx_vnni = false;
  bool avx512_vnni = false;  // With F, BW, DQ and VL.
  bool avx512_vbmi = false;
  bool amx_int8 = false;  // Which still needs request_amx().
  bool neon = false;
  bool dot_product = false;
  bool i8mm = false;
  size_t l2_bytes = size_t{256} << 10;
};

const CpuFeatures& cpu_features();

// Asks the system to let this process use AMX, which makes its signal frames larger. Returns whether it may.
bool request_amx();

// Rounds to nearest, keeps subnormals and traps nothing while it lives, whatever the caller had set.
class StandardFloatMode {
 public:
  StandardFloatMode();
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;
  ~StandardFloatMode();

 private:
  uint64_t saved_ = 0;
};

// Treats subnormal floats as zero while it lives, as TensorFlow Lite does: they can slow a kernel a hundredfold.
class FlushSubnormals {
 public:
  FlushSubnormals();
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals();

 private:
  uint64_t saved_ = 0;
};

}  // namespace rp
