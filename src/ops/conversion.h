#pragma once

#include <limits>

#include "base/data_type.h"
#include "graph/op.h"

namespace rp::ops {

// Each converts to the output's declared type or, if there is none, to `type`.

// The same real numbers: quantises, dequantises and requantises.
struct Convert : TensorOpOf<Convert> {
  static constexpr OpTraits kTraits{};
  DataType type = DataType::kFloat32;
  Status lower(Lowering& b) const override;
};

// The same stored values, as a cast in C gives them; scales play no part. A complex number loses its imaginary part.
struct Cast : TensorOpOf<Cast> {
  static constexpr OpTraits kTraits{};
  DataType type = DataType::kFloat32;
  Status lower(Lowering& b) const override;
};

// The same bytes. A narrower type adds a last axis, and a wider one takes it away.
struct Bitcast : TensorOpOf<Bitcast> {
  static constexpr OpTraits kTraits{};
  DataType type = DataType::kFloat32;
  Status lower(Lowering& b) const override;
};

// Rounds floats to the levels of a quantisation whose range is moved so that zero is one of them.
struct FakeQuantize : TensorOpOf<FakeQuantize> {
  static constexpr OpTraits kTraits{};
  float min = 0;
  float max = 0;
  int bits = 8;
  bool narrow_range = false;  // Leaves out the lowest level.
  Status lower(Lowering& b) const override;
};

// Inputs: a quantised tensor, and the floats that it should stand for. The output is their difference.
struct VerifyQuantization : HostOpOf<VerifyQuantization> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .has_effects = true};
  double most_steps = std::numeric_limits<double>::infinity();  // A larger difference fails the run.
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
