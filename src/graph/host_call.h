// What a HostOp sees of the runner while it runs.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/bump_heap.h"
#include "graph/run_objects.h"
#include "graph/slot.h"

namespace rp {

// Anything that a host operator keeps between runs: a variable, a table, the position of a random generator.
class State {
 public:
  virtual ~State() = default;
  // For redpoll_runner_reset_state(); only variable tensors have anything to do.
  virtual void reset() {}
  // Tells apart the types of state that a resource tensor may lead to.
  virtual const void* kind() const { return nullptr; }
};

// The base to derive from for HostCall::resource().
template <class Self>
struct ResourceOf : State {
  static constexpr char kKind = 0;
  const void* kind() const final { return &kKind; }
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
  Slot& slot(size_t index) const { return *inputs_[index]; }
  // The input's slot if nothing reads it after this node, so that its data may be taken; else null.
  Slot* expiring(size_t index) const { return expiring_[index]; }
  // To be allocated, assigned or taken into; it may borrow only what stays unchanged for the whole run.
  Slot& out(size_t index) const { return *outputs_[index]; }
  // False where nothing reads the output, which may then be left as it is.
  bool wanted(size_t index) const { return wanted_[index]; }
  // True where an operator that `runs_in_planning` is run for its shapes alone.
  bool planning() const { return planning_; }
  // In planning: the outputs' shapes are known only by running after all.
  void defer() { planning_ = false; }
  // What the graph declares, or `fallback` where it declares nothing.
  virtual TensorType output_type(size_t index, const TensorType& fallback) const = 0;

  Status expect(size_t input, DataType type, int least_rank, int most_rank) const;
  Status expect(size_t input, DataType type, int rank) const { return expect(input, type, rank, rank); }
  Status expect(size_t input, DataType type) const { return expect(input, type, 0, kMaxRank); }
  Status expect_integers(size_t input) const;
  Status read_integer(size_t input, int64_t& value) const;
  Status read_real(size_t input, double& value) const;
  // At most kMaxRank of them, of either sign.
  Status read_integers(size_t input, Shape& values) const;
  // For positions or row splits, which are written as int32 or int64 and may be read back.
  Status allocate_indices(size_t output, DataType fallback, const Shape& shape) const;
  // `type` is real, or one of handles.
  Status write_scalar(size_t output, DataType type, int64_t value) const;
  // From here on nothing overwrites the input's data, if that is borrowed.
  void protect(size_t index) const { inputs_[index]->protect(); }

  // This node's own, in this runner. Empty at first.
  std::unique_ptr<State>& state() { return state_; }
  template <class T>
  T& state() {
    if (!state_) state_ = std::make_unique<T>();
    return static_cast<T&>(*state_);
  }
  virtual Resources& resources() = 0;
  // What a resource tensor leads to, made on first use.
  template <class T>
  Status resource(size_t input, T*& found) {
    std::unique_ptr<State>* place = nullptr;
    RP_TRY(find_resource(input, &T::kKind, place));
    if (!*place) *place = std::make_unique<T>();
    found = static_cast<T*>(place->get());
    return {};
  }

  // Memory that lasts to the end of the outermost run: the bytes of strings, and the objects of variant tensors.
  virtual BumpHeap& heap() = 0;
  virtual RunObjects& objects() = 0;
  // Memory that lasts until the next host operator starts.
  virtual BumpHeap& scratch() = 0;
  // By position in HostOp::callees().
  virtual Callee& callee(size_t position) = 0;

 protected:
  ~HostCall() = default;

  std::vector<Slot*> inputs_;
  std::vector<Slot*> expiring_;
  std::vector<Slot*> outputs_;
  std::vector<bool> wanted_;
  bool planning_ = false;

 private:
  Status find_resource(size_t input, const void* kind, std::unique_ptr<State>*& place);

  std::unique_ptr<State> state_;
};

}  // namespace rp
