// Matrix products, and convolutions as products whose rows are output pixels.
//
// A thread keeps a tile of TILE_ROWS x 4 sums in registers and reads straight from the buffers, since phones gain
// nothing from staging in shared memory. Where the tiles are too few to fill the device, SLICES threads of a group
// share the depth of each.
#include "linear.glsl"

#define MATRIX_TABLE T6  // For each matrix or group: where its x, weights, output and channels start.
#define TILE_ROWS V7
#define COLUMN_THREADS V8
#define SLICES V9
#define ROW_THREADS (THREADS / (COLUMN_THREADS * SLICES))
#define GEOMETRY V10
#define PLAIN_ROWS 0
#define TRANSPOSED_WINDOW 2
#define PACKED V11  // The weights are [taps, depth, columns], with the last two padded to multiples of 4.
#define DEPTH S19
#define COLUMNS S20
#define OUT_CHANNELS S21
#define MATRICES S22
#define TAP_STRIDE S23
#define DEPTH_STRIDE S24
#define COLUMN_STRIDE S25

// The input that reaches a position through a tap of a transposed convolution, or -1.
int transposed_source(int position, int stride) {
  return position >= 0 && position / stride * stride == position ? position / stride : -1;
}

int row_start(ivec4 place, int ty, int tx) {
  if (GEOMETRY == PLAIN_ROWS) return place.x * IN_CHANNELS;
  if (GEOMETRY != TRANSPOSED_WINDOW) return tap_start(place, ty, tx);
  return pixel_start(place.z, transposed_source(place.y + BEFORE_Y - ty * DILATION_Y, STRIDE_Y),
                     transposed_source(place.x + BEFORE_X - tx * DILATION_X, STRIDE_X));
}

vec4 load_weights(int start, int k, int count) {
  if (PACKED != 0) return decode(WEIGHTS, load_bits4(WEIGHTS, start + k * DEPTH_STRIDE, 4));
  vec4 weights = decode(WEIGHTS, gather_bits(WEIGHTS, start + min(k, DEPTH - 1) * DEPTH_STRIDE, COLUMN_STRIDE, count));
  return k < DEPTH ? weights : vec4(0.0);
}

vec4 load_x(int index, int count) {
  vec4 x = center(X, decode(X, load_bits4(X, index, count)));
  return HAS(X, ALIGNED) ? x : choose(lessThan(ivec4(0, 1, 2, 3), ivec4(count)), x, vec4(0.0));
}

void main() {
  int column_groups = (COLUMNS + 4 * COLUMN_THREADS - 1) / (4 * COLUMN_THREADS);
  int row_groups = (PIXELS + TILE_ROWS * ROW_THREADS - 1) / (TILE_ROWS * ROW_THREADS);
  int column = (GROUP_ID % column_groups * COLUMN_THREADS + LOCAL_ID % COLUMN_THREADS) * 4;
  int slice = LOCAL_ID / COLUMN_THREADS % SLICES;
  int first_row = (GROUP_ID / column_groups % row_groups * ROW_THREADS + LOCAL_ID / (COLUMN_THREADS * SLICES)) * TILE_ROWS;
  int matrix = GROUP_ID / (column_groups * row_groups);
  bool has_tile = column < COLUMNS && first_row < PIXELS && matrix < MATRICES;
  int count = min(COLUMNS - column, 4);
  ivec4 starts = F6 != 0 && has_tile ? signed4(load_bits4(MATRIX_TABLE, 4 * matrix, 4)) : ivec4(0);

  vec4 sums[TILE_ROWS];
  ivec4 places[TILE_ROWS];
  UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
    int row = min(first_row + r, PIXELS - 1);
    sums[r] = vec4(0.0);
    places[r] = GEOMETRY == PLAIN_ROWS ? ivec4(row) : locate(row);
  }
  if (has_tile) {
    vec4 zeros = weight_zeros(starts.w + column, count);
    int taps = GEOMETRY == PLAIN_ROWS ? 1 : TAPS_Y * TAPS_X;
    for (int tap = 0; tap < taps; ++tap) {
      int rows[TILE_ROWS];
      UNROLL for (int r = 0; r < TILE_ROWS; ++r) rows[r] = row_start(places[r], tap / TAPS_X, tap % TAPS_X);
      int weights = starts.y + tap * TAP_STRIDE + column * (PACKED != 0 ? 1 : COLUMN_STRIDE);
      for (int k = 4 * slice; k < DEPTH; k += 4 * SLICES) {
        vec4 w[4];
        UNROLL for (int i = 0; i < 4; ++i) {
          w[i] = load_weights(weights, k + i, count);
          if (F5 != 0) w[i] -= zeros;
        }
        UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
          vec4 x = load_x(starts.x + max(rows[r], 0) + k, min(DEPTH - k, 4));
          if (GEOMETRY != PLAIN_ROWS && rows[r] < 0) x = vec4(0.0);
          sums[r] = sums[r] + x.x * w[0] + x.y * w[1] + x.z * w[2] + x.w * w[3];
        }
      }
    }
  }
  if (SLICES > 1) {
    UNROLL for (int r = 0; r < TILE_ROWS; ++r) SHARED(r * THREADS + LOCAL_ID) = bits_of4(sums[r]);
    SYNCHRONIZE;
  }
  if (!has_tile) return;
  for (int r = slice; r < TILE_ROWS; r += SLICES) {
    vec4 sum = vec4(0.0);
    if (SLICES > 1) {
      for (int s = 0; s < SLICES; ++s) sum += floats_of4(SHARED(r * THREADS + LOCAL_ID + (s - slice) * COLUMN_THREADS));
    } else {
      // Indexing by r would take the sums out of registers wherever this loop stays rolled.
      UNROLL for (int i = 0; i < TILE_ROWS; ++i) sum = i == r ? sums[i] : sum;
    }
    if (first_row + r < PIXELS) finish(sum, starts.z + (first_row + r) * OUT_CHANNELS + column, starts.w + column, count);
  }
}
