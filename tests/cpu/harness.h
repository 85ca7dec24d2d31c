// Runs one program on the reference kernels and on every tier, and compares.
#pragma once

#include <functional>
#include <random>
#include <string>

#include "graph/builder.h"
#include "primitives/clamp.h"
#include "primitives/window.h"

namespace rp::testing {

enum class Fill : uint8_t {
  kRandom,
  kExtremes,  // Only the ends of an integer type's range, where narrow intermediates overflow.
  kPositive,
};

// Builds a program with seeded contents. A test's random choices must come from here too, because it is built anew for
// each back end.
class Sketch : public Builder {
 public:
  Sketch(Program& program, uint32_t seed);

  int64_t between(int64_t least, int64_t most) { return std::uniform_int_distribution(least, most)(random_); }
  bool chance(double share) { return std::bernoulli_distribution(share)(random_); }
  float real(float least, float most) { return std::uniform_real_distribution(least, most)(random_); }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int64_t>(choices.size()) - 1)];
  }

  // Float, or quantised so that it spans about [-reach, reach] with a random zero point.
  TensorType type(DataType data, float reach = 1);
  // For weights: symmetric and per channel along `axis`, if that isn't negative, for int8.
  TensorType weight_type(DataType data, const Shape& shape, int axis);
  Clamp activation() { return pick<Clamp>({{}, {.min = 0}, {0, 6}, {-1, 1}}); }
  WindowAxis window_axis(int64_t size, int64_t input);

  // Floats are within [-1, 1].
  Operand* variable(const TensorType& type, const Shape& shape, Fill fill = Fill::kRandom);
  Operand* fixed(const TensorType& type, const Shape& shape, Fill fill = Fill::kRandom);
  Operand* variable_like(const Operand& contents);

  const std::vector<const Operand*>& input_contents() const { return input_contents_; }

 private:
  std::mt19937 random_;
  std::vector<const Operand*> input_contents_;
};

struct Expectation {
  // Floats may be off by this share of the largest magnitude, and quantised values by this many steps.
  double tolerance = 2e-5;
  int64_t steps = 1;
  // Where a rounding within the program can flip, this share of the elements may be off by more.
  double outliers = 0;
  // If set, the names of the kernels that run, joined by spaces.
  std::string kernels;
  // If set, a kernel that several threads must use for most seeds.
  std::string kernel_of_team;
  // Whether the layers are so large that "winograd_u8" is expected on the tiers with a dot product too.
  bool outruns_dot_products = false;
};

// For each seed: the tuned back end uses no reference kernel, agrees with the reference, touches nothing outside its
// buffers, and gives the same bits with one thread and with several.
void expect_matches_reference(int seeds, const std::function<Operand*(Sketch&)>& build,
                              const Expectation& expectation = {});

// For a result that another back end has computed from this seed.
void expect_result_of_reference(const Tensor& result, uint32_t seed, const std::function<Operand*(Sketch&)>& build,
                                const Expectation& expectation);

}  // namespace rp::testing
