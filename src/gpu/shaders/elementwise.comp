// A float formula over broadcast inputs. A thread does four elements of a row.
#include "tensor.glsl"
#include "terms.glsl"
#include "formula.glsl"
#include "broadcast.glsl"

#define LOAD_INPUT(i, t) \
  inputs[i] = REPEATS(i) ? vec4(load(t, row_start(i, row))) : load4(t, row_start(i, row) + column, count);

void main() {
  int vectors = (ROW_LENGTH + 3) / 4;
  int row = DIV(THREAD_ID, vectors);
  int column = (THREAD_ID - row * vectors) * 4;
  if (row >= ROWS) return;
  int count = min(ROW_LENGTH - column, 4);
  vec4 inputs[8];
  FOR_EACH_INPUT(LOAD_INPUT)
  store4(OUTPUT, row * ROW_LENGTH + column, count, evaluate(inputs));
}
