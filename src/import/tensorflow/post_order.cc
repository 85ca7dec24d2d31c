#include "import/tensorflow/post_order.h"

#include <algorithm>
#include <cstdint>

namespace rp::tensorflow {

int post_order(size_t count, const std::vector<int>& roots, ListDependencies list, std::vector<int>& order) {
  enum Progress : uint8_t { kNew, kOpen, kDone };
  std::vector<Progress> progress(count);
  std::vector<int> stack;  // The complement of an item closes it.
  for (size_t root = 0; root < roots.size(); ++root) {
    for (stack.push_back(roots[root]); !stack.empty();) {
      const int item = stack.back();
      Progress& state = progress[static_cast<size_t>(item < 0 ? ~item : item)];
      stack.pop_back();
      if (item < 0) {
        state = kDone;
        order.push_back(~item);
      } else if (state == kOpen) {
        return item;
      } else if (state == kNew) {
        state = kOpen;
        stack.push_back(~item);
        const auto first = std::ssize(stack);
        list(item, stack);
        std::reverse(stack.begin() + first, stack.end());
      }
    }
  }
  return -1;
}

}  // namespace rp::tensorflow
