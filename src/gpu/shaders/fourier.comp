// A pass of Stockham's Fourier transform along the middle axis of [outer, length, inner]: it joins RADIX transforms of
// length DONE into one. A thread sums one result. Complex tensors are seen as pairs of floats.
#include "tensor.glsl"

#define X T1
#define ROOTS T2  // Of unity.
#define REAL_INPUT V4
#define RESULTS S0
#define LENGTH S1
#define INNER S2
#define FREQUENCIES S3
#define DONE S4
#define RADIX S5

vec2 load_complex(Tensor t, int index) { return vec2(load_stored(t, 2 * index), load_stored(t, 2 * index + 1)); }

void main() {
  if (THREAD_ID >= RESULTS) return;
  int place = THREAD_ID / INNER % FREQUENCIES;
  int joined = DONE * RADIX;
  int first = THREAD_ID / (INNER * FREQUENCIES) * LENGTH + place / joined * DONE + place % DONE;
  vec2 sum = vec2(0.0);
  int turn = 0;
  for (int i = 0; i < RADIX; ++i) {
    int index = (first + i * (LENGTH / RADIX)) * INNER + THREAD_ID % INNER;
    vec2 x = REAL_INPUT != 0 ? vec2(load_stored(X, index), 0.0) : load_complex(X, index);
    vec2 root = load_complex(ROOTS, turn);
    sum += vec2(x.x * root.x - x.y * root.y, x.x * root.y + x.y * root.x);
    turn = (turn + place % joined * (LENGTH / joined)) & (LENGTH - 1);
  }
  store_stored(OUTPUT, 2 * THREAD_ID, sum.x);
  store_stored(OUTPUT, 2 * THREAD_ID + 1, sum.y);
}
