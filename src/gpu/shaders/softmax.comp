// SLICES threads of a group share each row. A thread writes only what it has read, so the output may be the input.
#include "tensor.glsl"

#define X T1
#define LOGARITHM V4
#define SLICES V5
#define ROWS S0
#define LENGTH S1
#define BETA intBitsToFloat(S2)

// The sum or the largest of what the row's threads hold.
float across_row(float value, bool adds) {
  int slice = LOCAL_ID % SLICES;
  SHARED(LOCAL_ID) = uvec4(floatBitsToUint(value));
  SYNCHRONIZE;
  UNROLL for (int rest = SLICES / 2; rest > 0; rest /= 2) {
    if (slice < rest) {
      float other = uintBitsToFloat(SHARED(LOCAL_ID + rest).x);
      value = adds ? value + other : max(value, other);
      SHARED(LOCAL_ID) = uvec4(floatBitsToUint(value));
    }
    SYNCHRONIZE;
  }
  value = uintBitsToFloat(SHARED(LOCAL_ID - slice).x);
  SYNCHRONIZE;
  return value;
}

// With the sign of beta but not its size, which is applied to differences so that nothing large is rounded.
float logit(int index) { return BETA < 0.0 ? -load(X, index) : load(X, index); }

void main() {
  int row = THREAD_ID / SLICES;
  int first = row < ROWS ? row * LENGTH + LOCAL_ID % SLICES : 0;
  int end = row < ROWS ? (row + 1) * LENGTH : 0;
  float largest = -INFINITE;
  for (int i = first; i < end; i += SLICES) largest = max(largest, logit(i));
  largest = across_row(largest, false);
  float sum = 0.0;
  for (int i = first; i < end; i += SLICES) sum += exp((logit(i) - largest) * abs(BETA));
  sum = across_row(sum, true);
  for (int i = first; i < end; i += SLICES) {
    float shifted = (logit(i) - largest) * abs(BETA);
    store(OUTPUT, i, LOGARITHM != 0 ? shifted - log(sum) : exp(shifted) / sum);
  }
}
