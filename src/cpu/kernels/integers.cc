// Elementwise arithmetic on plain integers, which wraps.
#include <type_traits>

#include "cpu/kernels/planes.h"

namespace rp::cpu::RP_TIER {
namespace {

template <class Element, size_t kCount>
struct VectorOf {
  using Type [[gnu::vector_size(kCount * sizeof(Element))]] = Element;
};

template <class Lane>
struct Kernels {
  static constexpr size_t kCount = kVectorBytes / sizeof(Lane);
  using V = typename VectorOf<Lane, kCount>::Type;
  using Unsigned = typename VectorOf<std::make_unsigned_t<Lane>, kCount>::Type;

  template <Opcode kOp>
  RP_INLINE static V compute(V a, [[maybe_unused]] V b, [[maybe_unused]] V c) {
    using enum Opcode;
    if constexpr (kOp == kAdd) return as<V>(as<Unsigned>(a) + as<Unsigned>(b));
    if constexpr (kOp == kSub) return as<V>(as<Unsigned>(a) - as<Unsigned>(b));
    if constexpr (kOp == kMul) return as<V>(as<Unsigned>(a) * as<Unsigned>(b));
    if constexpr (kOp == kMin) return min(a, b);
    if constexpr (kOp == kMax) return max(a, b);
    if constexpr (kOp == kEqual) return as<V>(a == b) & 1;
    if constexpr (kOp == kNotEqual) return as<V>(a != b) & 1;
    if constexpr (kOp == kLess) return as<V>(a < b) & 1;
    if constexpr (kOp == kLessEqual) return as<V>(a <= b) & 1;
    if constexpr (kOp == kAnd) return a & b;
    if constexpr (kOp == kOr) return a | b;
    if constexpr (kOp == kXor) return a ^ b;
    if constexpr (kOp == kSelect) return a != 0 ? b : c;
  }

  template <Opcode kOp>
  static void map(const MapTask& task) {
    constexpr int kArity = arity(kOp);
    const MapTask t = task;  // A copy that no store can alias.
    for (size_t row = 0; row < t.rows; ++row) {
      Cursor<V> inputs[kArity];
      V spread[kArity] = {};
      RP_UNROLL
      for (int i = 0; i < kArity; ++i) inputs[i].start(t.inputs[i], row, spread[i]);
      std::byte* output = t.output + row * t.output_stride;
      for_each_vector<kVectorBytes>(t.length * sizeof(Lane), [&](size_t offset, size_t bytes) RP_LAMBDA {
        V values[3] = {};
        RP_UNROLL
        for (int i = 0; i < kArity; ++i) values[i] = inputs[i].take(bytes);
        store(output + offset, compute<kOp>(values[0], values[1], values[2]), bytes);
      });
    }
  }

  template <class From, class To>
  static void convert(const MapTask& task) {
    convert_rows<kCount, sizeof(From), sizeof(To)>(
        task, [](const MapTask& /*t*/, const std::byte* from, std::byte* to, size_t count) RP_LAMBDA {
          // GCC makes poor code of the general form for these.
          if constexpr (sizeof(From) == 4 && sizeof(To) == 1) {
            const I32 low = load<I32>(from, 4 * count) & 0xff;
            return store(to, part_of<4>(pack_bytes(low, low, low, low), 0), count);
          } else if constexpr (std::is_same_v<From, uint8_t> && sizeof(To) == 4) {
            return store(to, widen(load<NarrowU8>(from, count)), 4 * count);
          }
          if (count == kCount) {
            using Source = typename VectorOf<From, kCount>::Type;
            return store(to, __builtin_convertvector(load<Source>(from), typename VectorOf<To, kCount>::Type));
          }
          for (size_t i = 0; i < count; ++i)
            store(to + i * sizeof(To), static_cast<To>(load<From>(from + i * sizeof(From))));
        });
  }

  // Some also serve others, or clamp, copy and make flags.
  template <Opcode kOp>
  static constexpr bool kKeepsKernel = kKeeps<kOp> || kOp == Opcode::kMin || kOp == Opcode::kMax ||
                                       kOp == Opcode::kOr || kOp == Opcode::kNotEqual ||
                                       (kOp == Opcode::kSub && kKeepsAny<Opcode::kAbs, Opcode::kNeg>) ||
                                       (kOp == Opcode::kEqual && kKeeps<Opcode::kNot>);

  template <Opcode... kOps>
  static constexpr IntegerKernels::Width with_opcodes() {
    IntegerKernels::Width kernels{.load_uint8 = &convert<uint8_t, Lane>,
                                  .load_int8 = &convert<int8_t, Lane>,
                                  .load_int16 = &convert<int16_t, Lane>,
                                  .load_int32 = &convert<int32_t, Lane>,
                                  .store = {&convert<Lane, uint8_t>, &convert<Lane, int16_t>, &convert<Lane, int32_t>}};
    ((kernels.by_opcode[static_cast<int>(kOps)] = only_if(kKeepsKernel<kOps>, &map<kOps>)), ...);
    return kernels;
  }

  static constexpr IntegerKernels::Width table() {
    using enum Opcode;
    return with_opcodes<kAdd, kSub, kMul, kMin, kMax, kEqual, kNotEqual, kLess, kLessEqual, kAnd, kOr, kXor, kSelect>();
  }
};

}  // namespace

constinit const IntegerKernels kIntegerKernels =
    only_if(kKeeps<Part::kIntegers>, IntegerKernels{Kernels<int32_t>::table(), Kernels<int64_t>::table()});

}  // namespace rp::cpu::RP_TIER
