// Matrix products, and convolutions as products whose rows are output pixels. tiling.h explains the variants.
//
// A thread keeps TILE_ROWS x 4 sums in registers and reads straight from the buffers: phones gain nothing from staging in
// shared memory. On an H200, wider tiles and several steps' loads at once gained nothing over more threads.
#include "linear.glsl"

#define MATRIX_TABLE T6  // For each matrix or group: where its x, weights, output and channels start.
#define FACTORS T7       // If present, scales each channel of x.
#define TILE_ROWS V7
#define COLUMN_THREADS V8
#define SLICES V9
#define GEOMETRY V10
#define PLAIN_ROWS 0
#define TRANSPOSED_WINDOW 2
#define PACKED V11  // The weights are [taps, depth, columns], with the last two padded to multiples of 4.
#define TAP_SLICES V12
#define HAS_HEAD (V14 != 0)  // It takes the slots of the table and the factors.
#define DEPTH S19
#define COLUMNS S20
#define OUT_CHANNELS S21
#define MATRICES S22
#define TAP_STRIDE S23
#define DEPTH_STRIDE S24
#define COLUMN_STRIDE S25
#define ROW_GROUPS S26

#define ROW_THREADS (THREADS / (COLUMN_THREADS * SLICES))
#define DEPTH_SLICES (SLICES / TAP_SLICES)
#define OWN_ROWS ((TILE_ROWS + SLICES - 1) / SLICES)
#define MOST_EARLY_ROWS 2  // Each keeps four more registers through the loop.
#define ENDS_EVENLY (BAKED != 0 && (DEPTH + 3) / 4 % DEPTH_SLICES == 0)
// From one row's sums to the next in shared memory, such that neighbouring threads read different banks.
#define PITCH ((THREADS + 7) / 8 * 8 + COLUMN_THREADS % 8)
// Many slices are first added up to so many.
#define PARTS (SLICES >= max(128, 16 * TILE_ROWS) ? 16 : SLICES >= max(32, 8 * TILE_ROWS) ? 8 : SLICES)

#include "head.glsl"
#include "tail.glsl"

// The input that reaches a position through a tap of a transposed convolution, or -1.
int transposed_source(int position, int stride) {
  return position >= 0 && MOD(position, stride) == 0 ? DIV(position, stride) : -1;
}

int row_start(ivec4 place, int ty, int tx) {
  return GEOMETRY == PLAIN_ROWS ? place.x * IN_CHANNELS
         : GEOMETRY != TRANSPOSED_WINDOW
             ? tap_start(place, ty, tx)
             : pixel_start(place.z, transposed_source(place.y + BEFORE_Y - ty * DILATION_Y, STRIDE_Y),
                           transposed_source(place.x + BEFORE_X - tx * DILATION_X, STRIDE_X));
}

vec4 gather_weights(int start, int k, int column) {
  int first = start + min(k, DEPTH - 1) * DEPTH_STRIDE + column * COLUMN_STRIDE;
  return k < DEPTH ? decode(WEIGHTS, gather_bits(WEIGHTS, first, COLUMN_STRIDE, min(COLUMNS - column, 4))) : vec4(0.0);
}

vec4 load_weights(int start, int k, int column) {
  return PACKED != 0 ? load_stored4(WEIGHTS, start + k * DEPTH_STRIDE + column, 4) : gather_weights(start, k, column);
}

vec4 load_x(int start, int k) {
  int count = min(DEPTH - k, 4);
  vec4 x = center(X, load_stored4(X, start + k, count));
  if (F7 != 0) x *= load_stored4(FACTORS, k, count);
  return HAS(X, ALIGNED) ? x : choose(lessThan(ivec4(0, 1, 2, 3), ivec4(count)), x, vec4(0.0));
}

void main() {
  int column_groups = (COLUMNS + 4 * COLUMN_THREADS - 1) / (4 * COLUMN_THREADS);
  int column = (MOD(GROUP_ID, column_groups) * COLUMN_THREADS + MOD(LOCAL_ID, COLUMN_THREADS)) * 4;
  int count = min(COLUMNS - column, 4);
  int block = MOD(DIV(GROUP_ID, column_groups), ROW_GROUPS);
  int matrix = DIV(GROUP_ID, column_groups * ROW_GROUPS);
  int slice = MOD(DIV(LOCAL_ID, COLUMN_THREADS), SLICES);
  // With a tail, rows count within the group's region.
  int first_row = ((HAS_TAIL ? 0 : block * ROW_THREADS) + DIV(LOCAL_ID, COLUMN_THREADS * SLICES)) * TILE_ROWS;
  int row_count = HAS_TAIL ? REGION_HEIGHT * REGION_WIDTH : PIXELS;
  bool has_column = column < COLUMNS && matrix < MATRICES;
  bool has_tile = has_column && first_row < row_count;
  ivec4 starts = F6 != 0 && !HAS_HEAD && has_tile ? signed4(load_bits4(MATRIX_TABLE, 4 * matrix, 4)) : ivec4(0);
  int own_rows = has_tile ? min(TILE_ROWS, row_count - first_row) : 0;
  int first_index = starts.z + first_row * OUT_CHANNELS + column;

  vec4 tail_weights = HAS_TAIL ? load_tail_weights(min(column, COLUMNS - 4)) : vec4(0.0);
  vec4 bias = load_bias(has_tile ? starts.w + column : 0, max(count, 1));
  vec4 residuals[OWN_ROWS];
  UNROLL for (int own = 0; own < (OWN_ROWS <= MOST_EARLY_ROWS ? OWN_ROWS : 0); ++own) {
    int r = own * SLICES + slice;
    residuals[own] = load_residual(r < own_rows ? first_index + r * OUT_CHANNELS : 0, max(count, 1));
  }
  vec4 sums[TILE_ROWS];
  ivec4 places[TILE_ROWS];
  UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
    int row = min(first_row + r, row_count - 1);
    if (HAS_TAIL) row = region_pixel(block, row);
    places[r] = GEOMETRY == PLAIN_ROWS ? ivec4(row) : locate(row);
    sums[r] = vec4(0.0);
  }

  if (HAS_HEAD) run_head(block * ROW_THREADS * TILE_ROWS, ROW_THREADS * TILE_ROWS);
  if (has_tile) {
    vec4 zeros = weight_zeros(starts.w + column, count);
    int taps = GEOMETRY == PLAIN_ROWS ? 1 : TAPS_Y * TAPS_X;
    for (int first_tap = 0; first_tap < taps; first_tap += TAP_SLICES) {
      int tap = first_tap + (TAP_SLICES > 1 ? DIV(slice, DEPTH_SLICES) : 0);
      int rows[TILE_ROWS];
      UNROLL for (int r = 0; r < TILE_ROWS; ++r) rows[r] = row_start(places[r], DIV(tap, TAPS_X), MOD(tap, TAPS_X));
      for (int first = 0; first < DEPTH; first += 4 * DEPTH_SLICES) {
        int k = first + 4 * MOD(slice, DEPTH_SLICES);
        if (!ENDS_EVENLY && k >= DEPTH) break;
        vec4 w[4];
        UNROLL for (int i = 0; i < 4; ++i) {
          w[i] = load_weights(starts.y + tap * TAP_STRIDE, k + i, column);
          if (F5 != 0) w[i] -= zeros;
        }
        UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
          vec4 x = HAS_HEAD ? result_of_head(first_row + r - block * ROW_THREADS * TILE_ROWS, k)
                            : load_x(starts.x + max(rows[r], 0), k);
          if (GEOMETRY != PLAIN_ROWS && rows[r] < 0) x = vec4(0.0);
          sums[r] = sums[r] + x.x * w[0] + x.y * w[1] + x.z * w[2];
          if (BAKED == 0 || DEPTH >= 4) sums[r] += x.w * w[3];
        }
      }
    }
  }

  int first_slice = LOCAL_ID - slice * COLUMN_THREADS;
  if (SLICES > 1) {
    UNROLL for (int r = 0; r < TILE_ROWS; ++r) SHARED(r * PITCH + LOCAL_ID) = bits_of4(sums[r]);
    SYNCHRONIZE;
  }
  if (PARTS < SLICES) {
    int at = DIV(slice, PARTS) * PITCH + first_slice + MOD(slice, PARTS) * COLUMN_THREADS;
    int terms = DIV(SLICES - MOD(slice, PARTS) + PARTS - 1, PARTS);
    if (slice < TILE_ROWS * PARTS) {
      SHARED(at) = bits_of4(sum_shared(at, PARTS * COLUMN_THREADS, terms, (SLICES + PARTS - 1) / PARTS));
    }
    SYNCHRONIZE;
  }

  // The slices share the tile's rows. All loads come before the first store, which a compiler won't move them past.
  UNROLL for (int own = 0; own < OWN_ROWS; ++own) {
    int r = own * SLICES + slice;
    if (r >= own_rows) continue;
    if (SLICES > 1) sums[own] = sum_shared(r * PITCH + first_slice, COLUMN_THREADS, PARTS, PARTS);
    vec4 result = activate(sums[own], bias, starts.w + column, count);
    int index = first_index + r * OUT_CHANNELS;
    vec4 residual = OWN_ROWS <= MOST_EARLY_ROWS ? residuals[own] : load_residual(index, count);
    sums[own] = HAS_TAIL ? prepare_for_tail(result) : apply_epilogue(result, residual, index, starts.w + column, count);
  }
  UNROLL for (int own = 0; own < OWN_ROWS; ++own) {
    int r = own * SLICES + slice;
    if (r >= own_rows) continue;
    if (HAS_TAIL) {
      SHARED(REGION_START + (first_row + r) * COLUMN_THREADS + MOD(LOCAL_ID, COLUMN_THREADS)) = bits_of4(sums[own]);
    } else {
      store4(OUTPUT, first_index + r * OUT_CHANNELS, count, sums[own]);
    }
  }
  if (HAS_TAIL) run_tail(block, column, tail_weights, has_column);
}
