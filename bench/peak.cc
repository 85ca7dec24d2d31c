#include "peak.h"

#include <algorithm>
#include <chrono>

namespace rp::bench {
namespace {

constexpr int kSums = 12;
constexpr int64_t kRounds = 200'000;

#if defined(__x86_64__)

// `instructions` once for each of kSums registers, which it names as \i. Registers 13 to 15 are its own.
#define RP_SPIN(name, instructions)                                                                               \
  void name() {                                                                                                   \
    int64_t rounds = kRounds;                                                                                     \
    __asm__ volatile(                                                                                             \
        ".irp i,0,1,2,3,4,5,6,7,8,9,10,11,13,14,15\n pxor %%xmm\\i, %%xmm\\i\n .endr\n"                           \
        "1: .irp i,0,1,2,3,4,5,6,7,8,9,10,11\n" instructions "\n .endr\n dec %0\n jnz 1b"                         \
        : "+r"(rounds)                                                                                            \
        :                                                                                                         \
        : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", \
          "xmm13", "xmm14", "xmm15");                                                                             \
  }

RP_SPIN(floats_512, "vfmadd231ps %%zmm14, %%zmm15, %%zmm\\i")
RP_SPIN(bytes_512, "vpdpbusd %%zmm14, %%zmm15, %%zmm\\i")
RP_SPIN(floats_256, "vfmadd231ps %%ymm14, %%ymm15, %%ymm\\i")
RP_SPIN(bytes_256, "vpmaddwd %%ymm14, %%ymm15, %%ymm13\n vpaddd %%ymm13, %%ymm\\i, %%ymm\\i")
RP_SPIN(bytes_256_vnni, "%{vex%} vpdpbusd %%ymm14, %%ymm15, %%ymm\\i")
RP_SPIN(floats_128, "movaps %%xmm14, %%xmm13\n mulps %%xmm15, %%xmm13\n addps %%xmm13, %%xmm\\i")
RP_SPIN(bytes_128, "movdqa %%xmm14, %%xmm13\n pmaddwd %%xmm15, %%xmm13\n paddd %%xmm13, %%xmm\\i")

void spin(const cpu::Tier& tier, bool bytes) {
  if (tier.lanes == 4) return bytes ? bytes_128() : floats_128();
  if (tier.lanes == 16) {
    bytes ? bytes_512() : floats_512();
  } else {
    !bytes ? floats_256() : tier.bytes.packed_rows == 4 ? bytes_256_vnni() : bytes_256();
  }
  __asm__ volatile("vzeroupper");
}

#elif defined(__aarch64__)

// `instructions` once for each of kSums registers, which it names as \i.
#define RP_SPIN(name, instructions)                                                                              \
  void name() {                                                                                                  \
    int64_t rounds = kRounds;                                                                                    \
    __asm__ volatile(                                                                                            \
        ".arch armv8.2-a+dotprod\n .irp i,16,17,18,19,20,21,22,23,24,25,26,27,0\n movi v\\i\\().4s, 0\n .endr\n" \
        "1: .irp i,16,17,18,19,20,21,22,23,24,25,26,27\n" instructions "\n .endr\n subs %0, %0, 1\n bne 1b"      \
        : "+r"(rounds)                                                                                           \
        :                                                                                                        \
        : "cc", "v0", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27");       \
  }

RP_SPIN(floats, "fmla v\\i\\().4s, v0.4s, v0.4s")
RP_SPIN(shorts, "smlal v\\i\\().4s, v0.4h, v0.4h\n smlal2 v\\i\\().4s, v0.8h, v0.8h")
RP_SPIN(dots, "sdot v\\i\\().4s, v0.16b, v0.16b")

void spin(const cpu::Tier& tier, bool bytes) { !bytes ? floats() : tier.bytes.packed_rows == 2 ? shorts() : dots(); }

#else
#error "The peak of this architecture can't be measured; configure with -DREDPOLL_BENCHMARKS=OFF."
#endif

}  // namespace

double measure_peak(const cpu::Tier& tier, bool bytes) {
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int attempt = 0; attempt < 50; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    spin(tier, bytes);
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  return static_cast<double>(kRounds * kSums * tier.lanes * (bytes ? tier.bytes.packed_rows : 1)) / best.count();
}

}  // namespace rp::bench
