// Updates slices of the output in place. Each element belongs to one thread, which takes the picks in order, so
// repeated indices give the same result on every run.
#include "tensor.glsl"
#include "int64.glsl"
#include "indices.glsl"

#define UPDATES T1
#define COMBINE V5
#define REPLACE 0
#define ADD 1
#define MULTIPLY 2
#define MAXIMUM 3
#define OWNERS S3  // The slices are dealt out among so many threads.

void update(int to, int from) {
  if (COMBINE == REPLACE) {
    store_bits(OUTPUT, to, load_bits(UPDATES, from));
  } else if (KIND(OUTPUT) <= BFLOAT) {
    float a = load_stored(OUTPUT, to);
    float b = load_stored(UPDATES, from);
    store_stored(OUTPUT, to, COMBINE == ADD ? a + b : COMBINE == MULTIPLY ? a * b : COMBINE == MAXIMUM ? max(a, b) : min(a, b));
  } else {
    uvec2 a = load_integer(OUTPUT, to);
    uvec2 b = load_integer(UPDATES, from);
    store_integer(OUTPUT, to, COMBINE == ADD        ? add64(a, b)
                              : COMBINE == MULTIPLY ? multiply64(a, b)
                              : COMBINE == MAXIMUM  ? max64(a, b)
                                                    : min64(a, b));
  }
}

void main() {
  int owner = THREAD_ID / INNER;
  int column = THREAD_ID - owner * INNER;
  if (owner >= OWNERS) return;
  for (int pick = 0; pick < PICKS; ++pick) {
    int slice = find_slice(pick);
    if (slice >= 0 && slice % OWNERS == owner) update(slice * INNER + column, pick * INNER + column);
  }
}
