// What the runtime asks of a back end that computes in host memory.
#pragma once

#include <memory>

#include "base/mapped_file.h"
#include "base/thread_pool.h"
#include "graph/program.h"

namespace rp {

// One instruction, ready to run. It reads its operands' addresses at each run, and with them decides and allocates
// nothing.
class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual Status run(ThreadPool& pool, std::byte* scratch) = 0;

  const char* name() const { return name_; }
  // Aligned to kAlignment, and not kept from one run to the next.
  size_t scratch_bytes() const { return scratch_bytes_; }

  // The packed weights that it would wait for unless a step before it had fetched them.
  Bytes awaited_weights() const { return awaited_weights_; }
  // Those of the steps that follow, as far as they lie together. It may fetch them while it computes.
  virtual void precede(Bytes /*upcoming*/) {}

 protected:
  explicit Kernel(const char* name) : name_(name) {}
  // Returns the offset of the new part.
  size_t add_scratch(size_t bytes);
  void await(Bytes weights) { awaited_weights_ = weights; }

 private:
  const char* name_;
  size_t scratch_bytes_ = 0;
  Bytes awaited_weights_;
};

// The base class is the reference back end: no rewrites, and each primitive's own kernel.
class Backend {
 public:
  virtual ~Backend() = default;

  // Rewrites the program into one with the same inputs and outputs that this back end runs faster.
  virtual Status optimize(Program& /*program*/) const { return {}; }
  // The instruction outlives the kernel.
  virtual Status create_kernel(const Instruction& instruction, std::unique_ptr<Kernel>& kernel) const;
};

// Making a kernel may take time and memory for each row of its result, so this first refuses one that could never be
// held.
Status create_within_limits(const Backend& backend, const Instruction& instruction, std::unique_ptr<Kernel>& kernel);

}  // namespace rp
