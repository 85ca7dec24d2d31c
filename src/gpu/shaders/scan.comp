// Running sums along the middle axis of [outer, length, inner]. A thread does one line.
#include "tensor.glsl"
#include "int64.glsl"

#define X T1
#define LINES S0
#define LENGTH S1
#define INNER S2
#define EXCLUSIVE S3
#define REVERSE S4

void main() {
  if (THREAD_ID >= LINES) return;
  float real = 0.0;
  uvec2 whole = uvec2(0u);
  for (int i = 0; i < LENGTH; ++i) {
    int index = (THREAD_ID / INNER * LENGTH + (REVERSE != 0 ? LENGTH - 1 - i : i)) * INNER + THREAD_ID % INNER;
    if (IS_REAL(X)) {
      float before = real;
      real += load(X, index);
      store(OUTPUT, index, EXCLUSIVE != 0 ? before : real);
    } else {
      uvec2 before = whole;
      whole = add64(whole, load_integer(X, index));
      store_integer(OUTPUT, index, EXCLUSIVE != 0 ? before : whole);
    }
  }
}
