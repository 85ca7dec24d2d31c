#include "ops/identity.h"

#include "graph/lowering.h"

namespace rp::ops {

Status Identity::lower(Lowering& b) const { return b.finish(b.in(0)); }

}  // namespace rp::ops
