#pragma once

#include <gtest/gtest.h>

#include "cpu/harness.h"
#include "gpu/gpu_backend.h"

namespace rp::testing {

using Build = std::function<Operand*(Sketch&)>;

// Skipped where the API has no device.
class OnEachApi : public ::testing::TestWithParam<gpu::Api> {
 protected:
  void SetUp() override;
};

inline std::string api_of_test(const ::testing::TestParamInfo<gpu::Api>& row) { return gpu::api_name(row.param); }

// Builds the program, and plans and runs it with no fallback.
Status run_on(Accelerator& accelerator, const Build& build, uint32_t seed, Slot& result);

}  // namespace rp::testing
