#include "cpu/kernels/fixed_math.h"
#include "cpu/kernels/math.h"
#include "cpu/kernels/planes.h"

namespace rp::cpu::RP_TIER {
namespace {

RP_INLINE F32 flag(I32 mask) { return mask ? splat(1.0F) : F32{}; }

template <Opcode kOp>
RP_INLINE F32 compute(const MapTask& t, F32 a, [[maybe_unused]] F32 b, [[maybe_unused]] F32 c) {
  using enum Opcode;
  if constexpr (kOp == kClamp) return clamp(a, splat(t.min), splat(t.max));
  if constexpr (kOp == kQuantize)
    return clamp(round(a == a ? a * (1 / t.p[0]) : F32{}), splat(t.min), splat(t.max)) * t.p[0];
  if constexpr (kOp == kAbs) return abs(a);
  if constexpr (kOp == kNeg) return -a;
  if constexpr (kOp == kSign) return flag(a > 0) - flag(a < 0);
  if constexpr (kOp == kNot) return flag(a == 0);
  if constexpr (kOp == kFloor) return floor(a);
  if constexpr (kOp == kCeil) return -floor(-a);
  if constexpr (kOp == kRound) return round(a);
  if constexpr (kOp == kSqrt) return sqrt(a);
  if constexpr (kOp == kRsqrt) return 1.0F / sqrt(a);
  if constexpr (kOp == kExp) return exp(a);
  if constexpr (kOp == kLog) return log(a);
  if constexpr (kOp == kSin || kOp == kCos) return sine<kOp == kCos>(a);
  if constexpr (kOp == kTanh) return tanh(a);
  if constexpr (kOp == kLogistic) return logistic(a);
  if constexpr (kOp == kElu) return a < 0 ? expm1_of_negative(min(a, F32{})) : a;
  if constexpr (kOp == kGelu) return gelu(a);
  if constexpr (kOp == kGeluTanh) return gelu_tanh(a);
  if constexpr (kOp == kHardSwish) return a * clamp(fma(a, splat(1.0F / 6), splat(0.5F)), F32{}, splat(1.0F));
  if constexpr (kOp == kAdd) return a + b;
  if constexpr (kOp == kSub) return a - b;
  if constexpr (kOp == kMul) return a * b;
  if constexpr (kOp == kDiv) return a / b;
  if constexpr (kOp == kFloorDiv) return floor(a / b);
  if constexpr (kOp == kPow) return pow(a, b);
  if constexpr (kOp == kAtan2) return atan2(a, b);
  if constexpr (kOp == kMin) return min(a, b);
  if constexpr (kOp == kMax) return max(a, b);
  if constexpr (kOp == kSquaredDifference) return (a - b) * (a - b);
  if constexpr (kOp == kPrelu) return a < 0 ? a * b : a;
  if constexpr (kOp == kEqual) return flag(a == b);
  if constexpr (kOp == kNotEqual) return flag(a != b);
  if constexpr (kOp == kLess) return flag(a < b);
  if constexpr (kOp == kLessEqual) return flag(a <= b);
  if constexpr (kOp == kSelect) return a != 0 ? b : c;
}

template <int kArity, class Compute>
RP_INLINE void map_floats(const MapTask& task, Compute function) {
  const MapTask t = task;  // A copy that no store can alias.
  for (size_t row = 0; row < t.rows; ++row) {
    Cursor<F32> inputs[kArity];
    F32 spread[kArity] = {};
    RP_UNROLL
    for (int i = 0; i < kArity; ++i) inputs[i].start(t.inputs[i], row, spread[i]);
    std::byte* output = t.output + row * t.output_stride;
    for_each_vector(t.length, [&](size_t index, size_t count) RP_LAMBDA {
      F32 values[3] = {};
      RP_UNROLL
      for (int i = 0; i < kArity; ++i) values[i] = inputs[i].take(4 * count);
      const F32 result = function(t, values[0], values[1], values[2]);
      store(output + 4 * index, kArity > 1 ? clamp(result, splat(t.min), splat(t.max)) : result, 4 * count);
    });
  }
}

template <Opcode kOp>
void map_opcode(const MapTask& task) {
  constexpr int kArity = arity(kOp);
  map_floats<kArity>(task, [](const MapTask& t, F32 a, F32 b, F32 c) RP_LAMBDA { return compute<kOp>(t, a, b, c); });
}

void map_swish(const MapTask& task) {
  map_floats<1>(task, [](const MapTask& /*t*/, F32 a, F32 /*b*/, F32 /*c*/) RP_LAMBDA { return swish(a); });
}

// Rounded twice, like the two operators that it stands for.
void multiply_add(const MapTask& task) {
  map_floats<3>(task, [](const MapTask& /*t*/, F32 a, F32 b, F32 c) RP_LAMBDA { return a * b + c; });
}

template <class Narrow>
void load_integers(const MapTask& task) {
  constexpr int kSize = sizeof(Narrow) / kLanes;
  convert_rows<kLanes, kSize, 4>(
      task, [](const MapTask& t, const std::byte* from, std::byte* to, size_t count) RP_LAMBDA {
        store(to, (to_float(widen(load<Narrow>(from, count * kSize))) - t.p[1]) * t.p[0], 4 * count);
      });
}

void load_half(const MapTask& task) {
  convert_rows<kLanes, 2, 4>(task,
                             [](const MapTask& /*t*/, const std::byte* from, std::byte* to, size_t count)
                                 RP_LAMBDA { store(to, widen_halves(load<NarrowI16>(from, 2 * count)), 4 * count); });
}

void load_words(const MapTask& task) {
  convert_rows<kLanes, 4, 4>(task, [](const MapTask& /*t*/, const std::byte* from, std::byte* to, size_t count)
                                       RP_LAMBDA { store(to, to_float(load<I32>(from, 4 * count)), 4 * count); });
}

void truncate(const MapTask& task) {
  convert_rows<kLanes, 4, 4>(task, [](const MapTask& t, const std::byte* from, std::byte* to, size_t count) RP_LAMBDA {
    const F32 given = load<F32>(from, 4 * count);
    const F32 x = given == given ? clamp(given, splat(t.min), splat(t.max)) : F32{};
    const I32 too_large = x >= 0x1p31F;
    store(to, too_large ? splat(INT32_MAX) : __builtin_convertvector(too_large ? F32{} : x, I32), 4 * count);
  });
}

// NaN gives the zero point. That is added after rounding, so that ties don't depend on it.
RP_INLINE I32 quantize(const MapTask& t, F32 x, float shift) {
  const F32 steps = clamp(x == x ? x * t.p[0] : F32{}, splat(t.min - t.p[1]), splat(t.max - t.p[1]));
  return to_int(steps) + static_cast<int32_t>(t.p[1] + shift);
}

template <bool kSigned>
void store_bytes(const MapTask& task) {
  convert_rows<kVectorBytes, 4, 1>(
      task, [](const MapTask& t, const std::byte* from, std::byte* to, size_t count) RP_LAMBDA {
        const auto part = [&](size_t first) RP_LAMBDA {
          if (first >= count) return I32{};
          return quantize(t, load<F32>(from + 4 * first, 4 * min<size_t>(count - first, kLanes)), kSigned ? 128 : 0);
        };
        store(to, pack_bytes(part(0), part(kLanes), part(2 * kLanes), part(3 * kLanes)) ^ (kSigned ? 0x80 : 0), count);
      });
}

void store_shorts(const MapTask& task) {
  convert_rows<kLanes, 4, 2>(task, [](const MapTask& t, const std::byte* from, std::byte* to, size_t count) RP_LAMBDA {
    store(to, pack_shorts(quantize(t, load<F32>(from, 4 * count), 0)), 2 * count);
  });
}

template <bool kFlips>
void bilinear(const MapTask& task) {
  const MapTask t = task;
  for (size_t row = 0; row < t.rows; ++row) {
    Cursor<U8> inputs[2];
    U8 spread[2] = {};
    for (int i = 0; i < 2; ++i) inputs[i].start(t.inputs[i], row, spread[i]);
    std::byte* output = t.output + row * t.output_stride;
    for_each_vector<kVectorBytes>(t.length, [&](size_t index, size_t count) RP_LAMBDA {
      I32 a[4];
      I32 b[4];
      const auto flipped = [&](U8 bytes, int operand) RP_LAMBDA { return kFlips ? bytes ^ t.flips[operand] : bytes; };
      unpack_bytes(flipped(inputs[0].take(count), 0), a);
      unpack_bytes(flipped(inputs[1].take(count), 1), b);
      RP_UNROLL
      for (int i = 0; i < 4; ++i) {
        const F32 y = to_float(b[i]);
        a[i] = to_int(fma(fma(y, splat(t.p[3]), splat(t.p[1])), to_float(a[i]), fma(y, splat(t.p[2]), splat(t.p[0]))));
      }
      const U8 bytes = clamp(repack_bytes(a), splat(static_cast<uint8_t>(t.min)), splat(static_cast<uint8_t>(t.max)));
      store(output + index, flipped(bytes, 2), count);
    });
  }
}

template <bool kTanh>
void map_fixed(const MapTask& task) {
  const auto whole_bits = static_cast<int>(task.p[0]);
  convert_rows<2 * kLanes, 2, 2>(
      task, [=](const MapTask& /*t*/, const std::byte* from, std::byte* to, size_t count) RP_LAMBDA {
        const I16 x = load<I16>(from, 2 * count);
        store(to, kTanh ? fixed_tanh(x, whole_bits) : fixed_logistic(x, whole_bits), 2 * count);
      });
}

void flip_top_bits(const MapTask& task) {
  convert_rows<kVectorBytes, 1, 1>(task, [](const MapTask& /*t*/, const std::byte* from, std::byte* to, size_t count)
                                             RP_LAMBDA { store(to, load<U8>(from, count) ^ 0x80, count); });
}

void look_up_bytes(const MapTask& task) {
  const ByteTable table(task.table);
  convert_rows<kVectorBytes, 1, 1>(task, [&](const MapTask& /*t*/, const std::byte* from, std::byte* to, size_t count)
                                             RP_LAMBDA { store(to, table(load<U8>(from, count)), count); });
}

#if defined(RP_TIER_avx512)
void look_up_bytes_vbmi(const MapTask& task) {
  const ByteTable table(task.table);
  convert_rows<kVectorBytes, 1, 1>(task, [&](const MapTask& /*t*/, const std::byte* from, std::byte* to, size_t count)
                                             RP_LAMBDA { store(to, table.with_vbmi(load<U8>(from, count)), count); });
}
#else
constexpr MapKernels::Function look_up_bytes_vbmi = nullptr;
#endif

constexpr bool kKeepsTables = kKeeps<Part::kFormulas, Part::kUint8>;
constexpr bool kKeepsBytes = kKeeps<Part::kFormulas> && kKeepsAny<Part::kUint8, Part::kIntegers, Part::kDynamicRange>;

// Some also serve others.
template <Opcode kOp>
constexpr bool kKeepsMap = kKeeps<kOp> || ((kOp == Opcode::kMul || kOp == Opcode::kDiv) && kKeeps<Opcode::kPow>) ||
                           (kOp == Opcode::kNotEqual && kKeeps<Part::kIntegers>) ||
                           (kOp == Opcode::kQuantize && kKeeps<Part::kDynamicRange>);

template <Opcode... kOps>
constexpr MapKernels with_opcodes(MapKernels kernels) {
  ((kernels.by_opcode[static_cast<int>(kOps)] = only_if(kKeeps<Part::kFormulas> && kKeepsMap<kOps>, &map_opcode<kOps>)),
   ...);
  return kernels;
}

}  // namespace

using enum Opcode;

constinit const MapKernels kMapKernels =
    with_opcodes<kClamp, kQuantize, kAbs, kNeg, kSign, kSin, kCos, kFloorDiv, kPow, kAtan2, kNot, kFloor, kCeil, kRound,
                 kSqrt, kRsqrt, kExp, kLog, kTanh, kLogistic, kElu, kGelu, kGeluTanh, kHardSwish, kAdd, kSub, kMul,
                 kDiv, kMin, kMax, kSquaredDifference, kPrelu, kEqual, kNotEqual, kLess, kLessEqual, kSelect>({
        .swish = only_if(kKeeps<kMul, kLogistic>, &map_swish),
        .multiply_add = only_if(kKeeps<kMul, kAdd>, &multiply_add),
        .load_uint8 = only_if(kKeepsBytes, &load_integers<NarrowU8>),
        .load_int8 = only_if(kKeeps<Part::kFormulas, Part::kInt8>, &load_integers<NarrowI8>),
        .load_int16 = only_if(kKeeps<Part::kInt16>, &load_integers<NarrowI16>),
        .load_int32 = only_if(kKeeps<Part::kIntegers>, &load_words),
        .load_half = only_if(kKeeps<Part::kFloat16>, &load_half),
        .store_uint8 = only_if(kKeepsBytes, &store_bytes<false>),
        .store_int8 = only_if(kKeeps<Part::kFormulas, Part::kInt8>, &store_bytes<true>),
        .store_int16 = only_if(kKeeps<Part::kInt16>, &store_shorts),
        .truncate = only_if(kKeeps<Part::kIntegers>, &truncate),
        .flip_top_bits = only_if(kKeeps<Part::kUint8>, &flip_top_bits),
        .bilinear = only_if(kKeeps<Part::kBilinear>, &bilinear<false>),
        .bilinear_with_flips = only_if(kKeeps<Part::kBilinear, Part::kInt8>, &bilinear<true>),
        .look_up = only_if(kKeepsTables, &look_up_bytes),
        .look_up_vbmi = only_if(kKeepsTables, look_up_bytes_vbmi),
        .fixed_logistic = only_if(kKeeps<Part::kIntegerLstm>, &map_fixed<false>),
        .fixed_tanh = only_if(kKeeps<Part::kIntegerLstm>, &map_fixed<true>),
    });

}  // namespace rp::cpu::RP_TIER
