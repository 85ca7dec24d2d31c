// [batches, outer, indexed..., inner] to [batches, outer, picks, inner]. A thread moves four elements of a slice.
#include "tensor.glsl"
#include "indices.glsl"

#define X T1
#define ROWS S3
#define OUTER S4
#define SLICES S5

void main() {
  int vectors = (INNER + 3) / 4;
  int row = THREAD_ID / vectors;
  int column = (THREAD_ID - row * vectors) * 4;
  if (row >= ROWS) return;
  int count = min(INNER - column, 4);
  int block = row / PICKS;
  int slice = find_slice(block / OUTER * PICKS + row % PICKS);
  if (slice < 0) return;
  uvec4 bits = load_bits4(X, (block * SLICES + slice) * INNER + column, count);
  store_bits4(OUTPUT, row * INNER + column, count, recode(X, OUTPUT, bits));
}
