// Ends a squeeze and excitation of one image. Each group of the tail before it (tail.glsl) has left its share of the
// first layer's sums. Every group here adds up all of those, and applies the second layer for its own channels. Channels
// come in whole vectors, and all sizes are compiled in.
#include "linear.glsl"

#define HIDDEN_BIAS T6
#define COLUMN_THREADS V7
#define LANES V8             // So many threads add up the shares of each hidden vector.
#define LAST_HIDDEN_TERM V9  // The formula is the first layer's, and then the second's.
#define HIDDEN S19
#define COLUMNS S20
#define SHARES S21
#define HIDDEN_LEAST intBitsToFloat(S22)
#define HIDDEN_MOST intBitsToFloat(S23)
#define HIDDEN_VECTORS ((HIDDEN + 3) / 4)

void main() {
  int column = (GROUP_ID * COLUMN_THREADS + LOCAL_ID % COLUMN_THREADS) * 4;
  int slice = LOCAL_ID / COLUMN_THREADS;
  int count = min(HIDDEN - 4 * slice, 4);
  bool works = column < COLUMNS && slice < HIDDEN_VECTORS;

  // What is needed last is asked for first, so that no one waits for it.
  vec4 w[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    w[i] = works ? load_stored4(WEIGHTS, (4 * slice + i) * COLUMNS + column, 4) : vec4(0.0);
  }
  vec4 hidden_bias = F6 != 0 && works ? load_stored4(HIDDEN_BIAS, 4 * slice, count) : vec4(0.0);
  vec4 bias = works ? load_bias(column, 4) : vec4(0.0);

  if (LOCAL_ID < LANES * HIDDEN_VECTORS) {
    vec4 sum = vec4(0.0);
    UNROLL for (int done = 0; done < SHARES; done += LANES) {
      int vector = done * HIDDEN_VECTORS + LOCAL_ID;
      if (done + LANES <= SHARES || vector < SHARES * HIDDEN_VECTORS) sum += load_stored4(X, 4 * vector, 4);
    }
    SHARED(LOCAL_ID) = bits_of4(sum);
  }
  SYNCHRONIZE;
  vec4 inputs[8];
  if (works) {
    inputs[0] = limit(sum_shared(slice, HIDDEN_VECTORS, LANES, LANES) + hidden_bias, HIDDEN_LEAST, HIDDEN_MOST);
    vec4 x = choose(lessThan(ivec4(0, 1, 2, 3), ivec4(count)), evaluate_term(inputs, LAST_HIDDEN_TERM), vec4(0.0));
    SHARED(THREADS + LOCAL_ID) = bits_of4(x.x * w[0] + x.y * w[1] + x.z * w[2] + x.w * w[3]);
  }
  SYNCHRONIZE;
  if (works && slice == 0) {
    inputs[0] = limit(sum_shared(THREADS + LOCAL_ID, COLUMN_THREADS, HIDDEN_VECTORS, HIDDEN_VECTORS) + bias, LEAST, MOST);
    store4(OUTPUT, column, 4, evaluate(inputs));
  }
}
