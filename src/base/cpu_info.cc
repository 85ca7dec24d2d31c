#include "base/cpu_info.h"

#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#include <xmmintrin.h>
#elif defined(__linux__)
#include <sys/auxv.h>
#endif

namespace rp {
namespace {

#if defined(__x86_64__)

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

CpuFeatures detect_features() {
  constexpr unsigned kYmmState = 0x06;
  constexpr unsigned kZmmState = 0xe6;
  constexpr unsigned kTileState = 3U << 17;
  constexpr unsigned kAmxTileAndInt8 = 3U << 24;
  constexpr unsigned kAvxVnni = 1U << 4;
  CpuFeatures features;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  if (__get_cpuid(0x80000006, &eax, &ebx, &ecx, &edx) != 0 && ecx >> 16 != 0)
    features.l2_bytes = size_t{ecx >> 16} << 10;
  if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) == 0 || !has_all(ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) {
    return features;
  }
  unsigned saved_state = 0;
  __asm__("xgetbv" : "=a"(saved_state), "=d"(edx) : "c"(0));
  if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) == 0) return features;
  features.avx2 = has_all(saved_state, kYmmState) && has_all(ebx, bit_AVX2);
  features.avx512_vnni = features.avx2 && has_all(saved_state, kZmmState) && has_all(ecx, bit_AVX512VNNI) &&
                         has_all(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  features.avx512_vbmi = features.avx512_vnni && has_all(ecx, bit_AVX512VBMI);
  features.amx_int8 = features.avx512_vnni && has_all(saved_state, kTileState) && has_all(edx, kAmxTileAndInt8);
  features.avx_vnni = features.avx2 && __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) != 0 && has_all(eax, kAvxVnni);
  return features;
}

constexpr uint64_t kFlushBits = 0x8040;  // MXCSR's flush-to-zero and denormals-are-zero.
constexpr uint64_t kModeBits = 0xffc0;   // Those, the rounding and the masks of the traps.
constexpr uint64_t kStandardMode = 0x1f80;
uint64_t read_float_mode() { return _mm_getcsr(); }
void write_float_mode(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }

#elif defined(__aarch64__)

CpuFeatures detect_features() {
  CpuFeatures features{.neon = true};
#if defined(__linux__)
  constexpr unsigned long kDotProduct = 1UL << 20;
  constexpr unsigned long kI8mm = 1UL << 13;
  features.dot_product = (getauxval(AT_HWCAP) & kDotProduct) != 0;
  features.i8mm = features.dot_product && (getauxval(AT_HWCAP2) & kI8mm) != 0;
#endif
  return features;
}

constexpr uint64_t kFlushBits = 1U << 24;
constexpr uint64_t kModeBits = 0x07c89f00;  // Flushing, rounding, NaNs, the format of halves and the traps.
constexpr uint64_t kStandardMode = 0;
uint64_t read_float_mode() {
  uint64_t mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void write_float_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }

#elif defined(__arm__) && defined(__ARM_FP) && defined(__linux__)

CpuFeatures detect_features() {
  constexpr unsigned long kNeon = 1UL << 12;
  return {.neon = (getauxval(AT_HWCAP) & kNeon) != 0};
}

constexpr uint64_t kFlushBits = 1U << 24;
constexpr uint64_t kModeBits = 0x07c89f00;  // Flushing, rounding, NaNs, the format of halves and the traps.
constexpr uint64_t kStandardMode = 0;
uint64_t read_float_mode() {
  uint32_t mode = 0;
  __asm__ volatile("vmrs %0, fpscr" : "=r"(mode));
  return mode;
}
void write_float_mode(uint64_t mode) { __asm__ volatile("vmsr fpscr, %0" : : "r"(static_cast<uint32_t>(mode))); }

#else

CpuFeatures detect_features() { return {}; }

constexpr uint64_t kFlushBits = 0;
constexpr uint64_t kModeBits = 0;
constexpr uint64_t kStandardMode = 0;
uint64_t read_float_mode() { return 0; }
void write_float_mode(uint64_t /*mode*/) {}

#endif

}  // namespace

const CpuFeatures& cpu_features() {
  static const CpuFeatures features = detect_features();
  return features;
}

bool request_amx() {
#if defined(__x86_64__) && defined(__linux__)
  constexpr int kRequestPermission = 0x1023;
  constexpr int kTileData = 18;
  static const bool granted = cpu_features().amx_int8 && syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
  return granted;
#else
  return false;
#endif
}

StandardFloatMode::StandardFloatMode() : saved_(read_float_mode()) {
  if ((saved_ & kModeBits) != kStandardMode) write_float_mode((saved_ & ~kModeBits) | kStandardMode);
}
StandardFloatMode::~StandardFloatMode() {
  if ((saved_ & kModeBits) != kStandardMode) write_float_mode(saved_);
}

FlushSubnormals::FlushSubnormals() : saved_(read_float_mode()) { write_float_mode(saved_ | kFlushBits); }

FlushSubnormals::~FlushSubnormals() { write_float_mode(saved_); }

}  // namespace rp
