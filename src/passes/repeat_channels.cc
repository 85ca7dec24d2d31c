#include "passes/repeat_channels.h"

#include <algorithm>

#include "primitives/copy.h"

namespace rp {

bool has_one_zero_point(const TensorType& weights) {
  if (!weights.channels || weights.channels->zero_points.empty()) return true;
  const std::vector<int32_t>& points = weights.channels->zero_points;
  return std::equal(points.begin() + 1, points.end(), points.begin());
}

TensorType repeat_channel_scales(const TensorType& weights, int64_t times) {
  if (!weights.channels) return weights;
  auto repeated = std::make_shared<ChannelQuantization>();
  repeated->axis = weights.channels->axis;
  for (int64_t i = 0; i < times; ++i) {
    repeated->scales.insert(repeated->scales.end(), weights.channels->scales.begin(), weights.channels->scales.end());
    repeated->zero_points.insert(repeated->zero_points.end(), weights.channels->zero_points.begin(),
                                 weights.channels->zero_points.end());
  }
  TensorType type = weights;
  type.channels = std::move(repeated);
  return type;
}

Operand* repeat_elements(Builder& b, Operand* x, int64_t times) {
  if (x == nullptr) return x;
  return b.reshape(broadcast_to(b, b.reshape(x, {x->elements()}), {times, x->elements()}), {times * x->elements()});
}

}  // namespace rp
