#include "primitives/window.h"

#include <algorithm>

#include "base/integer.h"

namespace rp {

TapRange WindowAxis::taps_inside(int64_t output, int64_t input) const {
  const int64_t start = source(output, 0);
  const int64_t first = ceil_div(std::max<int64_t>(-start, 0), dilation);
  return {first, std::max(first, std::min(size, ceil_div(std::max<int64_t>(input - start, 0), dilation)))};
}

void WindowAxis::pad_same(int64_t input) {
  if (!validate().ok()) return;
  const int64_t total = std::max<int64_t>(0, (ceil_div(input, stride) - 1) * stride + span() - input);
  before = total / 2;
  after = total - before;
}

Status WindowAxis::validate() const {
  constexpr int64_t kLargest = int64_t{1} << 24;
  if (std::min({size, stride, dilation}) >= 1 && std::min(before, after) >= 0 &&
      std::max({saturating_mul(size, dilation), stride, before, after}) <= kLargest) {
    return {};
  }
  return invalid_model(
      "a window of size {}, stride {}, dilation {} and padding {}+{} is not valid; export the model again", size,
      stride, dilation, before, after);
}

Status Window::validate() const {
  RP_TRY(y.validate());
  return x.validate();
}

}  // namespace rp
