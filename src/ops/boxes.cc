#include "ops/boxes.h"

#include "graph/lowering.h"
#include "primitives/suppression.h"

namespace rp::ops {

Status DetectionPostProcess::lower(Lowering& b) const {
  const std::vector<Operand*> results = detect(b, options, b.in(0), b.in(1), b.in(2));
  for (size_t i = 0; i < results.size(); ++i) b.set_output(i, results[i]);
  return {};
}

Status PaddedSuppression::lower(Lowering& b) const {
  int64_t most = 0;
  RP_TRY(b.read_integer(2, most));
  const std::vector<Operand*> results = suppress(b, {b.in(0), b.in(1), b.in(3), b.in(4), b.in(5)}, most);
  b.set_output(1, results[1]);
  b.set_output(b.output_count() - 1, results[2]);
  return b.finish(results[0]);
}

}  // namespace rp::ops
