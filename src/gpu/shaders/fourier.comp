// The discrete Fourier transform along the middle axis of [outer, length, inner]. A thread sums one frequency
// directly, which takes one dispatch and no scratch memory. Complex tensors are seen as pairs of floats.
#include "tensor.glsl"

#define X T1
#define ROOTS T2  // Of unity.
#define REAL_INPUT V4
#define RESULTS S0
#define LENGTH S1
#define INNER S2
#define FREQUENCIES S3

vec2 load_pair(Tensor t, int index) { return vec2(load_stored(t, 2 * index), load_stored(t, 2 * index + 1)); }

void main() {
  if (THREAD_ID >= RESULTS) return;
  int frequency = THREAD_ID / INNER % FREQUENCIES;
  int start = THREAD_ID / (INNER * FREQUENCIES) * LENGTH * INNER + THREAD_ID % INNER;
  vec2 sum = vec2(0.0);
  int turn = 0;
  for (int i = 0; i < LENGTH; ++i) {
    vec2 x = REAL_INPUT != 0 ? vec2(load_stored(X, start + i * INNER), 0.0) : load_pair(X, start + i * INNER);
    vec2 root = load_pair(ROOTS, turn);
    sum += vec2(x.x * root.x - x.y * root.y, x.x * root.y + x.y * root.x);
    turn = (turn + frequency) & (LENGTH - 1);
  }
  store_stored(OUTPUT, 2 * THREAD_ID, sum.x);
  store_stored(OUTPUT, 2 * THREAD_ID + 1, sum.y);
}
