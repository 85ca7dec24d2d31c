// Takes [outer, length, inner] to [outer, inner]. SLICES threads of a group share each result.
#include "tensor.glsl"
#include "int64.glsl"

#define X T1
#define MODE V4
#define SUM 0
#define MEAN 1
#define PRODUCT 2
#define MAXIMUM 3
#define ARG_MAX 5
#define SLICES V5
#define LANES (THREADS / SLICES)
#define RESULTS S0
#define LENGTH S1
#define INNER S2

// A partial result is an integer or the bits of a float, then its position, which is -1 while it is empty.
uvec4 combine(uvec4 a, uvec4 b) {
  if (int(b.z) < 0) return a;
  if (int(a.z) < 0) return b;
  float x = uintBitsToFloat(a.x);
  float y = uintBitsToFloat(b.x);
  if (MODE <= PRODUCT) {
    if (IS_REAL(X)) return uvec4(floatBitsToUint(MODE == PRODUCT ? x * y : x + y), a.yzw);
    return uvec4(MODE == PRODUCT ? multiply64(a.xy, b.xy) : add64(a.xy, b.xy), a.zw);
  }
  bool rises = IS_REAL(X) ? x < y : less64(a.xy, b.xy);
  bool falls = IS_REAL(X) ? y < x : less64(b.xy, a.xy);
  if (!rises && !falls) return a.z < b.z ? a : b;
  return rises == (MODE == MAXIMUM || MODE == ARG_MAX) ? b : a;
}

uvec4 partial(int index, int position) {
  if (!IS_REAL(X)) return uvec4(load_integer(X, index), uint(position), 0u);
  uint bits = floatBitsToUint(load(X, index));
  bool loses = MODE > PRODUCT && (bits & 0x7fffffffu) > 0x7f800000u;
  if (loses) bits = MODE == MAXIMUM || MODE == ARG_MAX ? 0xff800000u : 0x7f800000u;
  return uvec4(bits, 0u, uint(position), 0u);
}

void main() {
  // Neighbouring threads read neighbouring elements.
  int slice = INNER == 1 ? LOCAL_ID % SLICES : LOCAL_ID / LANES;
  int result = GROUP_ID * LANES + (INNER == 1 ? LOCAL_ID / SLICES : LOCAL_ID % LANES);
  uvec4 total = uvec4(0xffffffffu);
  if (result < RESULTS) {
    int start = DIV(result, INNER) * LENGTH * INNER + MOD(result, INNER);
    for (int i = slice; i < LENGTH; i += SLICES) total = combine(total, partial(start + i * INNER, i));
  }
  UNROLL for (int rest = SLICES / 2; rest > 0; rest /= 2) {
    if (slice >= rest && slice < 2 * rest) SHARED(LOCAL_ID) = total;
    SYNCHRONIZE;
    if (slice < rest) total = combine(total, SHARED(LOCAL_ID + (INNER == 1 ? rest : rest * LANES)));
  }
  if (result >= RESULTS || slice != 0) return;
  if (MODE >= ARG_MAX) {
    store_integer(OUTPUT, result, uvec2(total.z, 0u));
  } else if (IS_REAL(X)) {
    store(OUTPUT, result, uintBitsToFloat(total.x) / (MODE == MEAN ? float(LENGTH) : 1.0));
  } else {
    store_integer(OUTPUT, result, MODE == MEAN ? divide64(total.xy, uvec2(uint(LENGTH), 0u)) : total.xy);
  }
}
