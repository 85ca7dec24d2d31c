// A pass of a merge sort of each row's positions, largest value first: it merges WAYS runs of length RUN. A thread finds
// the rank of one element by searching each of them. Only the first KEPT of a run are written, or read.
#include "tensor.glsl"
#include "int64.glsl"

#define X T1
#define RUNS T2  // Absent in the first pass, where each element is a run.
#define ROWS S0
#define LENGTH S1
#define KEPT S2
#define RUN S3
#define WAYS S4
#define OUTPUT_LENGTH S5

// An integer that orders as the element does, with NaN above all.
uvec2 key(int index) {
  if (KIND(X) > BFLOAT) return load_integer(X, index);
  uint bits = floatBitsToUint(load_stored(X, index));
  uvec2 magnitude = uvec2(min(bits & 0x7fffffffu, 0x7f800001u), 0u);
  return int(bits) < 0 && magnitude.x <= 0x7f800000u ? negate64(magnitude) : magnitude;
}

int position_at(int row, int place) { return F2 != 0 ? int(load_bits(RUNS, row * LENGTH + place)) : place; }

void main() {
  int row = THREAD_ID / LENGTH;
  int place = THREAD_ID - row * LENGTH;
  if (row >= ROWS || place % RUN >= KEPT) return;
  int position = position_at(row, place);
  uvec2 own = key(row * LENGTH + position);
  int first = place - place % (RUN * WAYS);
  int rank = 0;
  for (int start = first; start < min(first + RUN * WAYS, LENGTH) && rank < KEPT; start += RUN) {
    int ahead = 0;
    for (int end = min(min(RUN, KEPT), LENGTH - start); ahead < end;) {
      int middle = (ahead + end) / 2;
      int other_position = position_at(row, start + middle);
      uvec2 other = key(row * LENGTH + other_position);
      bool precedes = less64(own, other) || (other_position < position && equal64(own, other));
      ahead = precedes ? middle + 1 : ahead;
      end = precedes ? end : middle;
    }
    rank += ahead;
  }
  if (rank < KEPT) store_integer(OUTPUT, row * OUTPUT_LENGTH + first + rank, uvec2(uint(position), 0u));
}
