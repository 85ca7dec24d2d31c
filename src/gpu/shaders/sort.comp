// The positions of the largest values of each row. A thread finds the rank of one element by counting those ahead of
// it, and gives up once it is out of the running.
#include "tensor.glsl"
#include "int64.glsl"

#define X T1
#define ROWS S0
#define LENGTH S1
#define KEPT S2

// An integer that orders as the element does, with NaN above all.
uvec2 key(int index) {
  if (KIND(X) > BFLOAT) return load_integer(X, index);
  uint bits = floatBitsToUint(load_stored(X, index));
  uvec2 magnitude = uvec2(min(bits & 0x7fffffffu, 0x7f800001u), 0u);
  return int(bits) < 0 && magnitude.x <= 0x7f800000u ? negate64(magnitude) : magnitude;
}

void main() {
  int row = THREAD_ID / LENGTH;
  int position = THREAD_ID - row * LENGTH;
  if (row >= ROWS) return;
  uvec2 own = key(THREAD_ID);
  int rank = 0;
  for (int i = 0; i < LENGTH && rank < KEPT; ++i) {
    uvec2 other = key(row * LENGTH + i);
    if (less64(own, other) || (i < position && equal64(own, other))) ++rank;
  }
  if (rank < KEPT) store_integer(OUTPUT, row * KEPT + rank, uvec2(uint(position), 0u));
}
