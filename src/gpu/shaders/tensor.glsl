// How shaders reach tensors. A tensor has the bytes that it has on the host, whatever its type. launch.cc writes what
// is read here.
//
// What most shaders call returns in one place only. NVIDIA's OpenGL compiler keeps the dead code after an early return,
// and a cached program takes as long to load as it is large.

// Its first element within its binding, its format, the bits of its scale, and its zero point.
#define Tensor ivec4

// A format is the bytes of an element, plus one of each of these groups.
#define FLOAT 16
#define BFLOAT 32
#define SIGNED 48
#define UNSIGNED 64
#define BOOL 80
#define IN_CONSTANTS 128
#define IN_TARGET 256
#define QUANTIZED 512
#define ALIGNED 1024  // Every access to four elements starts at a multiple of four, and needs them all.

#define BYTES(t) (t.y & 15)
#define KIND(t) (t.y & 112)
#define HAS(t, flag) ((t.y & flag) != 0)
#define SCALE(t) intBitsToFloat(t.z)

// FORMATS says what any of the shader's tensors has, as in Specialization::constants(). With that asked first, compilers
// drop most of this file before they inline it.
#define ANY(bit) ((FORMATS >> (bit) & 1) != 0)
#define HAS_BYTES(t, bytes) (ANY(bytes) && BYTES(t) == bytes)
#define HAS_KIND(t, kind) (ANY(8 + kind / 16) && KIND(t) == kind)
#define ONLY_FLOATS ((FORMATS >> 10 & 15) == 0)
#define IS_QUANTIZED(t) (ANY(14) && HAS(t, QUANTIZED))
#define IS_WHOLE_VECTOR(t, index, count) (!ANY(15) || HAS(t, ALIGNED) || (count == 4 && ((t.x + index) & 3) == 0))
#define HOLDS_ALIGNED(t, bytes) (HAS_BYTES(t, bytes) && KIND(t) == FLOAT && HAS(t, ALIGNED))  // Floats.
#define IS_REAL(t) (ONLY_FLOATS || KIND(t) <= BFLOAT || HAS(t, QUANTIZED))

#define OUTPUT T0
#define THREAD_ID (GROUP_ID * THREADS + LOCAL_ID)
// Of numbers that aren't negative. NVIDIA divides signed ones through floats, in twenty instructions instead of two.
#define DIV(a, b) int(uint(a) / uint(b))
#define MOD(a, b) int(uint(a) % uint(b))
#define INFINITE uintBitsToFloat(0x7f800000u)
#define NOT_A_NUMBER uintBitsToFloat(0x7fc00000u)

// Constant parameters take half the SPIR-V at each call.
int size(const int i) { return PARAMETER(64 + i); }

int size_or(const int i, const int baked) { return BAKED != 0 ? baked : size(i); }

Tensor tensor(const int slot, const int format, const int baked_start) {
  Tensor t = PARAMETER4(slot);
  t.y = format;
  if (BAKED != 0) t.x = baked_start;
  return t;
}

// By its bits, because compilers may assume that x == x.
bvec4 is_nan(vec4 x) { return lessThan(uvec4(0x7f800000u), bits_of4(x) & 0x7fffffffu); }

// NaN passes through.
vec4 limit(vec4 x, float least, float most) {
  return choose(is_nan(x), x, min(max(x, vec4(least)), vec4(most)));
}

// Of a fused activation, whose bounds are sizes. Many layers have none.
#define LIMIT(x, least, most) \
  (BAKED != 0 && least == -0x800000 && most == 0x7f800000 ? x : limit(x, intBitsToFloat(least), intBitsToFloat(most)))

uint load_word(Tensor t, int word) {
  return HAS(t, IN_TARGET) ? TARGET(word) : HAS(t, IN_CONSTANTS) ? CONSTANTS(word) : SOURCE(word);
}

uvec2 load_pair(Tensor t, int pair) { return HAS(t, IN_CONSTANTS) ? CONSTANTS2(pair) : SOURCE2(pair); }

// Of an element of up to four bytes.
uint load_bits(Tensor t, int index) {
  int at = t.x + index;
  return HAS_BYTES(t, 1)   ? load_word(t, at >> 2) >> uint((at & 3) * 8) & 0xffu
         : HAS_BYTES(t, 2) ? load_word(t, at >> 1) >> uint((at & 1) * 16) & 0xffffu
                           : load_word(t, at);
}

// `count` elements, from 1 to 4, that lie `stride` apart. The other components repeat the last.
uvec4 gather_bits(Tensor t, int index, int stride, int count) {
  return uvec4(load_bits(t, index), load_bits(t, index + min(1, count - 1) * stride),
               load_bits(t, index + min(2, count - 1) * stride), load_bits(t, index + (count - 1) * stride));
}

uvec4 load_bits4(Tensor t, int index, int count) {
  int at = (t.x + index) >> 2;
  return !IS_WHOLE_VECTOR(t, index, count) ? gather_bits(t, index, 1, count)
         : HAS_BYTES(t, 1)                 ? uvec4(load_word(t, at)) >> uvec4(0u, 8u, 16u, 24u) & 0xffu
         : HAS_BYTES(t, 2)                 ? load_pair(t, at).xxyy >> uvec4(0u, 16u, 0u, 16u) & 0xffffu
         : HAS(t, IN_CONSTANTS)            ? CONSTANTS4(at)
                                           : SOURCE4(at);
}

void store_bits(Tensor t, int index, uint bits) {
  if (!HAS_BYTES(t, 1) && !HAS_BYTES(t, 2)) {
    TARGET(t.x + index) = bits;
  } else {
    store_narrow(t.x + index, BYTES(t), bits);
  }
}

void scatter_bits(Tensor t, int index, int stride, int count, uvec4 bits) {
  store_bits(t, index, bits.x);
  if (count > 1) store_bits(t, index + stride, bits.y);
  if (count > 2) store_bits(t, index + 2 * stride, bits.z);
  if (count > 3) store_bits(t, index + 3 * stride, bits.w);
}

void store_bits4(Tensor t, int index, int count, uvec4 bits) {
  int at = (t.x + index) >> 2;
  if (!IS_WHOLE_VECTOR(t, index, count)) {
    scatter_bits(t, index, 1, count, bits);
  } else if (HAS_BYTES(t, 1)) {
    uvec4 placed = (bits & 0xffu) << uvec4(0u, 8u, 16u, 24u);
    TARGET(at) = placed.x | placed.y | placed.z | placed.w;
  } else if (HAS_BYTES(t, 2)) {
    uvec2 pair = (bits.xz & 0xffffu) | bits.yw << 16u;
    SET_TARGET2(at, pair);
  } else {
    SET_TARGET4(at, bits);
  }
}

vec4 decode_halves(uvec2 pair) { return vec4(unpackHalf2x16(pair.x), unpackHalf2x16(pair.y)); }

// Stored values, with quantisation ignored.
vec4 decode(Tensor t, uvec4 bits) {
  int unused = 32 - 8 * BYTES(t);
  return HAS_KIND(t, SIGNED)     ? to_floats(signed4(bits << uint(unused)) >> unused)
         : HAS_KIND(t, UNSIGNED) ? to_floats(bits)
         : HAS_KIND(t, BOOL)     ? to_floats(min(bits, uvec4(1u)))
         : HAS_KIND(t, BFLOAT)   ? floats_of4(bits << 16u)
         : HAS_BYTES(t, 2)       ? decode_halves(bits.xz | bits.yw << 16u)
                                 : floats_of4(bits);
}

uvec4 pack_halves(vec4 x) {
  return uvec2(packHalf2x16(x.xy), packHalf2x16(x.zw)).xxyy >> uvec4(0u, 16u, 0u, 16u) & 0xffffu;
}

// For a device whose packHalf2x16 may truncate.
uvec4 round_and_pack_halves(vec4 x) {
  uvec4 bits = bits_of4(x);
  vec4 rounded = choose(is_nan(x), x, floats_of4((bits + 0xfffu + (bits >> 13u & 1u)) & 0xffffe000u));
  return choose(lessThan(vec4(65504.0), abs(rounded)), (bits >> 16u & 0x8000u) | 0x7c00u, pack_halves(rounded));
}

uvec4 encode_halves(vec4 x) { return ROUNDS_HALVES != 0 ? pack_halves(x) : round_and_pack_halves(x); }

// As in a cast: an integer truncates and saturates, and NaN gives 0.
uvec4 encode_other(Tensor t, vec4 x) {
  uvec4 bits = bits_of4(x);
  if (HAS_KIND(t, BFLOAT)) return choose(is_nan(x), uvec4(0x7fc0u), (bits + 0x7fffu + (bits >> 16u & 1u)) >> 16u);
  if (HAS_KIND(t, BOOL)) return min(bits << 1u, uvec4(1u));
  x = choose(is_nan(x), vec4(0.0), x);
  uint most = 0xffffffffu >> uint(32 - 8 * BYTES(t) + (KIND(t) == SIGNED ? 1 : 0));
  float beyond = float((most >> 1u) + 1u) * 2.0;
  uvec4 inside = KIND(t) == SIGNED ? unsigned4(to_ints(max(x, vec4(-beyond)))) : to_uints(max(x, vec4(0.0)));
  return choose(lessThan(x, vec4(beyond)), inside, uvec4(most));
}

uvec4 encode(Tensor t, vec4 x) {
  return !ONLY_FLOATS && KIND(t) != FLOAT ? encode_other(t, x) : HAS_BYTES(t, 2) ? encode_halves(x) : bits_of4(x);
}

// For a tensor that is moved as it is, except between float32 and float16.
uvec4 recode(Tensor from, Tensor to, uvec4 bits) {
  if (BYTES(from) == BYTES(to)) return bits;
  if (HAS_BYTES(to, 2)) return encode_halves(floats_of4(bits));
  return bits_of4(decode_halves(bits.xz | bits.yw << 16u));
}

uvec2 negate64(uvec2 a) { return uvec2(0u - a.x, ~a.y + (a.x == 0u ? 1u : 0u)); }

// Any integer or bool, as the low and high words of 64 bits.
uvec2 load_integer(Tensor t, int index) {
  if (HAS_BYTES(t, 8)) return uvec2(load_word(t, 2 * (t.x + index)), load_word(t, 2 * (t.x + index) + 1));
  uint bits = load_bits(t, index);
  if (KIND(t) != SIGNED) return uvec2(KIND(t) == BOOL ? min(bits, 1u) : bits, 0u);
  int unused = 32 - 8 * BYTES(t);
  int value = int(bits << uint(unused)) >> unused;
  return uvec2(uint(value), uint(value >> 31));
}

float to_float64(uvec2 value, bool is_signed) {
  bool negative = is_signed && int(value.y) < 0;
  if (negative) value = negate64(value);
  return (float(value.y) * 4294967296.0 + float(value.x)) * (negative ? -1.0 : 1.0);
}

uvec2 from_float64(float x, bool is_signed) {
  if ((floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u || (!is_signed && x < 0.0)) return uvec2(0u);
  if (abs(x) >= (is_signed ? 9223372036854775808.0 : 18446744073709551616.0)) {
    return x < 0.0 ? uvec2(0u, 0x80000000u) : uvec2(0xffffffffu, is_signed ? 0x7fffffffu : 0xffffffffu);
  }
  float high = floor(abs(x) * (1.0 / 4294967296.0));
  uvec2 magnitude = uvec2(uint(abs(x) - high * 4294967296.0), uint(high));
  return x < 0.0 ? negate64(magnitude) : magnitude;
}

// Wraps.
void store_integer(Tensor t, int index, uvec2 value) {
  if (HAS_BYTES(t, 8)) {
    TARGET(2 * (t.x + index)) = value.x;
    TARGET(2 * (t.x + index) + 1) = value.y;
  } else if (KIND(t) <= BFLOAT) {
    store_bits(t, index, encode(t, vec4(to_float64(value, true))).x);
  } else {
    store_bits(t, index, KIND(t) == BOOL ? min(value.x | value.y, 1u) : value.x);
  }
}

float load_stored(Tensor t, int index) {
  if (HAS_BYTES(t, 8)) return to_float64(load_integer(t, index), KIND(t) == SIGNED);
  return decode(t, uvec4(load_bits(t, index))).x;
}

vec4 load_stored4(Tensor t, int index, int count) {
  vec4 x = vec4(0.0);
  if (HOLDS_ALIGNED(t, 2)) {
    x = decode_halves(load_pair(t, (t.x + index) >> 2));
  } else if (HAS_BYTES(t, 8)) {
    for (int i = 3; i >= 0; --i) x = vec4(load_stored(t, index + min(i, count - 1)), x.xyz);
  } else {
    x = decode(t, load_bits4(t, index, count));
  }
  return x;
}

// In steps from the zero point.
vec4 center(Tensor t, vec4 stored) { return IS_QUANTIZED(t) ? stored - float(t.w) : stored; }

vec4 dequantize(Tensor t, vec4 stored) { return IS_QUANTIZED(t) ? center(t, stored) * SCALE(t) : stored; }

vec4 quantize(Tensor t, vec4 x) {
  return IS_QUANTIZED(t) ? roundEven(choose(is_nan(x), vec4(0.0), x) / SCALE(t)) + float(t.w) : x;
}

// The real numbers that elements stand for.
float load(Tensor t, int index) { return dequantize(t, vec4(load_stored(t, index))).x; }

vec4 load4(Tensor t, int index, int count) { return dequantize(t, load_stored4(t, index, count)); }

void store_stored(Tensor t, int index, float x) {
  if (HAS_BYTES(t, 8)) {
    store_integer(t, index, from_float64(x, KIND(t) == SIGNED));
  } else {
    store_bits(t, index, encode(t, vec4(x)).x);
  }
}

void store(Tensor t, int index, float x) { store_stored(t, index, quantize(t, vec4(x)).x); }

void store4(Tensor t, int index, int count, vec4 x) {
  x = quantize(t, x);
  if (ROUNDS_HALVES != 0 && HOLDS_ALIGNED(t, 2)) {
    uvec2 pair = uvec2(packHalf2x16(x.xy), packHalf2x16(x.zw));
    SET_TARGET2((t.x + index) >> 2, pair);
  } else if (HAS_BYTES(t, 8)) {
    for (int i = 0; i < count; ++i) {
      store_stored(t, index + i, x.x);
      x = x.yzwx;
    }
  } else {
    store_bits4(t, index, count, encode(t, x));
  }
}

// Tells the host that a value in a tensor fails the run. The first report stands.
void report(uvec2 value, int bound) {
  if (CLAIM_FAULT(uint(size(79)))) {
    FAULT(1) = uint(bound);
    FAULT(2) = value.x;
    FAULT(3) = value.y;
  }
}

bool is_index(uvec2 value, int bound) { return value.y == 0u && value.x < uint(bound); }
