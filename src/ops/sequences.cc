#include "ops/sequences.h"

#include <algorithm>

#include "base/watch.h"
#include "graph/lowering.h"
#include "ops/formula.h"

namespace rp::ops {

Status EvenSteps::lower(Lowering& b) const {
  int64_t count = 0;
  RP_TRY(b.read_integer(2, count));
  const auto gaps = static_cast<double>(std::max<int64_t>(count, 2) - 1);
  return b.finish(compute(b, {b.in(0), b.in(1), b.sequence(DataType::kInt32, count)},
                          [&](const Symbol* x) { return x[0] + (x[1] - x[0]) / gaps * x[2]; }));
}

Status SetDifference::lower(Lowering& b) const {
  std::vector<int64_t> values;
  std::vector<int64_t> excluded;
  RP_TRY(b.read_integers(0, values));
  RP_TRY(b.read_integers(1, excluded));
  // Heapsort, because it can be cancelled between its steps.
  Pacer pacer;
  std::make_heap(excluded.begin(), excluded.end());
  for (auto end = excluded.end(); end != excluded.begin(); --end) {
    RP_TRY(pacer.step());
    std::pop_heap(excluded.begin(), end);
  }
  std::vector<int64_t> kept;
  std::vector<int64_t> positions;
  for (size_t i = 0; i < values.size(); ++i) {
    RP_TRY(pacer.step());
    if (std::binary_search(excluded.begin(), excluded.end(), values[i])) continue;
    kept.push_back(values[i]);
    positions.push_back(static_cast<int64_t>(i));
  }
  b.set_output(1, b.integers(b.output_type(1, DataType::kInt32).data, positions));
  return b.finish(b.integers(b.in(0)->type.data, kept));
}

}  // namespace rp::ops
