#include "runtime/backend.h"

#include "base/integer.h"
#include "base/watch.h"

namespace rp {
namespace {

class ReferenceKernel final : public Kernel {
 public:
  explicit ReferenceKernel(const Instruction& instruction) : Kernel("reference"), instruction_(instruction) {
    add_scratch(instruction.primitive->scratch_bytes(instruction));
  }

  Status run(ThreadPool& /*pool*/, std::byte* scratch) override {
    return instruction_.primitive->run(instruction_, scratch);
  }

 private:
  const Instruction& instruction_;
};

}  // namespace

size_t Kernel::add_scratch(size_t bytes) {
  return std::exchange(scratch_bytes_, scratch_bytes_ + round_up(bytes, kAlignment));
}

Status Backend::create_kernel(const Instruction& instruction, std::unique_ptr<Kernel>& kernel) const {
  kernel = std::make_unique<ReferenceKernel>(instruction);
  return {};
}

Status create_within_limits(const Backend& backend, const Instruction& instruction, std::unique_ptr<Kernel>& kernel) {
  const Watch* watch = Watch::current();
  for (const Operand* output : instruction.outputs) {
    // Asking for it words the refusal.
    if (watch != nullptr && output->bytes() > watch->budget()->limit) return Buffer().reserve(output->bytes());
  }
  RP_TRY(check_interrupt());
  return backend.create_kernel(instruction, kernel);
}

}  // namespace rp
