#pragma once

#include <cstddef>
#include <vector>

#include "base/function_ref.h"

namespace rp::tensorflow {

// Appends to the list what an item depends on.
using ListDependencies = FunctionRef<void(int item, std::vector<int>& list)>;

// The items, numbered below `count`, that `roots` depend on, each after its dependencies and otherwise in the order of
// the roots. Roots may be appended meanwhile. Returns an item that depends on itself, or -1 if there is none.
int post_order(size_t count, const std::vector<int>& roots, ListDependencies list, std::vector<int>& order);

}  // namespace rp::tensorflow
