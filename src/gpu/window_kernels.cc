// Pooling and resizing.
#include "base/integer.h"
#include "gpu/kernels.h"
#include "primitives/pool.h"
#include "primitives/resize.h"

namespace rp::gpu {
namespace {

// A thread for each four channels of each pixel.
Launch& launch_over_pixels(const Site& site, const char* shader, const Window& window, Clamp activation) {
  const Shape& out = site.out().shape;
  Launch& launch = site.launch(shader, out[3] % 4 == 0);
  launch.read(1, &site.in(0), out[3] % 4 == 0);
  set_window(launch, site.in(0).shape, out, window, activation);
  launch.cover(out.product(0, 3) * ceil_div<int64_t>(out[3], 4));
  return launch;
}

}  // namespace

void set_window(Launch& launch, const Shape& in, const Shape& out, const Window& window, Clamp activation) {
  const auto& [y, x] = window;
  launch.set_sizes({in[1], in[2], in[3], out[1], out[2], out.product(0, 3), y.size, y.stride, y.dilation, y.before,
                    x.size, x.stride, x.dilation, x.before, bits_of(activation.min), bits_of(activation.max)});
  launch.loop_rounds = y.size * (x.size + 2);
}

void lower_pool(const Site& site) {
  const Pool& pool = *site.instruction.as<Pool>();
  Launch& launch = launch_over_pixels(site, "pool", pool.window, pool.activation);
  launch.set_variants({pool.mode == Pool::Mode::kAverage});
  launch.set_sizes({pool.tie_origin}, 16);
}

// The samples come from the host, whose rounding decides which pixel is nearest.
void lower_resize(const Site& site) {
  const Resize& resize = *site.instruction.as<Resize>();
  std::vector<int32_t> samples;
  for (const int axis : {1, 2}) {
    for (int64_t i = 0; i < site.out().shape[axis]; ++i) {
      const auto [low, high, fraction] = resize.sample(i, site.in(0).shape[axis], site.out().shape[axis]);
      samples.insert(samples.end(), {static_cast<int32_t>(low), static_cast<int32_t>(high), bits_of(fraction), 0});
    }
  }
  Launch& launch = launch_over_pixels(site, "resize", {}, {});
  launch.set_variants({resize.mode == Resize::Mode::kBilinear});
  launch.read_table(2, std::move(samples), DataType::kInt32);
}

}  // namespace rp::gpu
