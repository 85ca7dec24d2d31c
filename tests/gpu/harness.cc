#include "gpu/harness.h"

#include <deque>

#include "primitives/copy.h"
#include "runtime/plan.h"

namespace rp::testing {

void OnEachApi::SetUp() {
  std::vector<gpu::DeviceInfo> devices;
  if (const Status status = gpu::list_devices(GetParam(), devices); !status.ok()) GTEST_SKIP() << status.message();
}

Status run_on(Accelerator& accelerator, const Build& build, uint32_t seed, Slot& result) {
  Program program;
  Sketch sketch(program, seed);
  Operand* output = build(sketch);
  RP_TRY(sketch.take_status());
  program.outputs.push_back(
      output->base != nullptr || output->role != Operand::Role::kComputed ? duplicate(program, output) : output);
  RP_TRY(accelerator.optimize(program, Graph()));
  for (const Instruction& instruction : program.instructions) {
    if (const char* obstacle = accelerator.obstacle(instruction)) return unsupported("{}", obstacle);
  }
  const Graph graph;
  const Backend host;
  std::unique_ptr<DevicePlan> plan;
  RP_TRY(accelerator.compile(program, graph, host, plan));
  std::deque<Slot> slots;
  std::vector<Slot*> inputs;
  for (const Operand* contents : sketch.input_contents()) inputs.emplace_back(&slots.emplace_back())->borrow(*contents);
  RP_TRY(result.allocate(output->type, output->shape));
  Workspace workspace;
  Status status = accelerator.run(true, [&] {
    RP_TRY(plan->run(inputs, std::vector{&result}, workspace));
    return result.fetch();
  });
  result.leave_device();
  return status;
}

}  // namespace rp::testing
