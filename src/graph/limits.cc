#include "graph/limits.h"

#include "base/watch.h"

namespace rp {

Status GraphLimits::admit_nodes(uint64_t count) const {
  if (count > max_nodes) {
    return unsupported("it has more than {} operators and tensors; raise max_nodes if that is right", max_nodes);
  }
  RP_TRY(keep_headroom(count));
  return check_interrupt();
}

Status GraphLimits::too_deep() const {
  return unsupported(
      "its loops, branches and calls nest recursively, or more than {} deep; export it without recursion, or raise "
      "max_nesting",
      max_nesting);
}

}  // namespace rp
