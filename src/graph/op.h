// What a node does. A TensorOp lowers itself to primitives once its input shapes are known. A HostOp runs as it is,
// because it has state, calls other graphs, or learns the size of its outputs only by running.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/status.h"

namespace rp {

class HostCall;
class Lowering;

struct OpTraits {
  static constexpr uint8_t kMany = 255;

  // Checked once, after import. The first `min_inputs` inputs are never omitted.
  uint8_t min_inputs = 1;
  uint8_t max_inputs = 1;
  uint8_t min_outputs = 1;
  uint8_t max_outputs = 1;

  // Bit i is set where lowering reads the values of input i, as it does an axis or a shape. Such an input is always a
  // constant by then: where it depends on data, the node is planned again for each new value.
  uint32_t reads_values = 0;
  // Bit i is set where input i may be a float16 constant in place of the same numbers in float32.
  uint8_t takes_float16 = 0;
  // Lowering makes constants of the inputs' shapes, and never reads their data.
  bool reads_shapes_only = false;
  // A host operator that must run even if nothing uses its outputs.
  bool has_effects = false;
  // A host operator that changes nothing and always gives the same shapes. Planning runs it, to plan what follows.
  bool runs_in_planning = false;
  // A host operator that hands its inputs on as slots, and itself fetches those that it reads. They may then stay on a
  // device.
  bool passes_slots = false;
};

class Op {
 public:
  virtual ~Op() = default;

  // Each operator type has one `static constexpr OpTraits kTraits`, whose address also identifies the type.
  const OpTraits& traits() const { return *traits_; }
  bool is_host() const { return is_host_; }
  template <class T>
  const T* as() const {
    return traits_ == &T::kTraits ? static_cast<const T*>(this) : nullptr;
  }

 protected:
  Op(const OpTraits& traits, bool is_host) : traits_(&traits), is_host_(is_host) {}

 private:
  const OpTraits* traits_;
  bool is_host_;
};

class TensorOp : public Op {
 public:
  // Checks the inputs, then emits primitives and sets every output.
  virtual Status lower(Lowering& b) const = 0;

 protected:
  explicit TensorOp(const OpTraits& traits) : Op(traits, false) {}
};

class HostOp : public Op {
 public:
  // Fills every output.
  virtual Status run(HostCall& call) const = 0;
  // The graphs of the module that it may call.
  virtual std::span<const int> callees() const { return {}; }

 protected:
  explicit HostOp(const OpTraits& traits) : Op(traits, true) {}
};

// Unlike std::make_shared, it gives all operators one kind of control block, which keeps the library small.
template <class O>
std::shared_ptr<const Op> share(O op) {
  return std::shared_ptr<const Op>(static_cast<const Op*>(new O(std::move(op))));
}

// The bases to derive from: `struct Reshape : TensorOpOf<Reshape>`.
template <class Self>
struct TensorOpOf : TensorOp {
  TensorOpOf() : TensorOp(Self::kTraits) {}
};
template <class Self>
struct HostOpOf : HostOp {
  HostOpOf() : HostOp(Self::kTraits) {}
};

}  // namespace rp
