// Ends a squeeze and excitation of one image. Each group of the tail before it (tail.glsl) has left its share of the
// first layer's sums. Every group here adds up all of those, and applies the second layer for its own channels.
// Channels come in whole vectors, and all sizes are compiled in.
#include "linear.glsl"

#define HIDDEN_BIAS T6  // In whole vectors.
#define COLUMN_THREADS V7
#define LANES V8             // So many threads add up the shares of each hidden vector.
#define LAST_HIDDEN_TERM V9  // The formula is the first layer's, and then the second's.
#define HIDDEN S19
#define COLUMNS S20
#define SHARES S21
#define HIDDEN_LEAST S22
#define HIDDEN_MOST S23
#define HIDDEN_VECTORS ((HIDDEN + 3) / 4)

void main() {
  int column = (GROUP_ID * COLUMN_THREADS + MOD(LOCAL_ID, COLUMN_THREADS)) * 4;
  int slice = DIV(LOCAL_ID, COLUMN_THREADS);
  bool works = column < COLUMNS && slice < HIDDEN_VECTORS;

  column = min(column, COLUMNS - 4);
  int k = 4 * min(slice, HIDDEN_VECTORS - 1);
  int count = min(HIDDEN - k, 4);
  vec4 w[4];
  UNROLL for (int i = 0; i < 4; ++i) w[i] = load_early(WEIGHTS, (k + i) * COLUMNS + column, 4);
  vec4 hidden_bias = load_early(HIDDEN_BIAS, k, 4);
  vec4 bias = load_bias(column, 4);

  if (LOCAL_ID < LANES * HIDDEN_VECTORS) {
    vec4 sum = vec4(0.0);
    UNROLL for (int done = 0; done < SHARES; done += LANES) {
      int vector = done * HIDDEN_VECTORS + LOCAL_ID;
      bool exists = done + LANES <= SHARES || vector < SHARES * HIDDEN_VECTORS;
      vec4 share = load_stored4(X, exists ? 4 * vector : 0, 4);
      sum += exists ? share : vec4(0.0);
    }
    SHARED(LOCAL_ID) = bits_of4(sum);
  }
  SYNCHRONIZE;
  vec4 inputs[8];
  if (works) {
    vec4 sum = sum_shared(slice, HIDDEN_VECTORS, LANES, LANES) + hidden_bias;
    inputs[0] = LIMIT(sum, HIDDEN_LEAST, HIDDEN_MOST);
    vec4 x = choose(lessThan(ivec4(0, 1, 2, 3), ivec4(count)), evaluate_term(inputs, LAST_HIDDEN_TERM), vec4(0.0));
    SHARED(THREADS + LOCAL_ID) = bits_of4(x.x * w[0] + x.y * w[1] + x.z * w[2] + x.w * w[3]);
  }
  SYNCHRONIZE;
  if (works && slice == 0) {
    vec4 sum = sum_shared(THREADS + LOCAL_ID, COLUMN_THREADS, HIDDEN_VECTORS, HIDDEN_VECTORS);
    inputs[0] = activate(sum, bias, column, 4);
    store4(OUTPUT, column, 4, evaluate(inputs));
  }
}
