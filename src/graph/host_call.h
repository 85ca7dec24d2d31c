// What a HostOp sees of the runner while it runs.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/bump_heap.h"
#include "graph/slot.h"

namespace rp {

// Anything that a host operator keeps between runs: a variable, a table, the position of a random generator.
class State {
 public:
  virtual ~State() = default;
  // For redpoll_runner_reset_state(); only variable tensors have anything to do.
  virtual void reset() {}
};

// State that nodes share by name, across all graphs of a runner. A resource tensor holds an index.
class Resources {
 public:
  // The same name always gives the same index.
  virtual int64_t index_of(std::string_view name) = 0;
  // Empty until an operator puts its state there; null for an index that index_of() never gave.
  virtual std::unique_ptr<State>* find(int64_t index) = 0;

 protected:
  ~Resources() = default;
};

// One call site's instance of another graph, with its own slots and plans.
//
// The caller fills each input, by lending or by handing over its data; the graph may overwrite what is handed over.
// Output i is the very slot of input i where the graph passes that through. Every other output is a slot of its own,
// whose data the caller may take.
class Callee {
 public:
  virtual std::span<Slot* const> inputs() const = 0;
  virtual std::span<Slot* const> outputs() const = 0;
  virtual Status run() = 0;
  virtual ~Callee() = default;
};

class HostCall {
 public:
  size_t input_count() const { return inputs_.size(); }
  size_t output_count() const { return outputs_.size(); }
  // Null where the input is omitted or the node has fewer.
  const Tensor* in(size_t index) const { return index < inputs_.size() ? inputs_[index] : nullptr; }
  // The input's slot if nothing reads it after this node, so that its data may be taken; else null.
  Slot* expiring(size_t index) const { return expiring_[index]; }
  // To be allocated, assigned or taken into; it may borrow only what stays unchanged for the whole run.
  Slot& out(size_t index) const { return *outputs_[index]; }
  // What the graph declares, or `fallback` where it declares nothing.
  virtual TensorType output_type(size_t index, const TensorType& fallback) const = 0;

  // This node's own, in this runner. Empty at first.
  std::unique_ptr<State>& state() { return state_; }
  virtual Resources& resources() = 0;
  // Memory that lasts to the end of the outermost run: the bytes of strings, and what variant tensors point to.
  virtual BumpHeap& heap() = 0;
  // By position in HostOp::callees().
  virtual Callee& callee(size_t position) = 0;

 protected:
  ~HostCall() = default;

  std::vector<const Slot*> inputs_;
  std::vector<Slot*> expiring_;
  std::vector<Slot*> outputs_;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace rp
