#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "graph/host_call.h"
#include "runtime/placement.h"
#include "runtime/plan.h"

namespace rp {

class ResourceTable final : public Resources {
 public:
  int64_t index_of(std::string_view name) override;
  std::unique_ptr<State>* find(int64_t index) override;
  void reset();

 private:
  std::map<std::string, int64_t, std::less<>> indices_;
  std::deque<std::unique_ptr<State>> states_;
};

// What all the graphs of one runner share.
struct Context {
  const Module* module = nullptr;
  std::unique_ptr<Backend> backend;
  Placer placer;
  bool preserve_tensors = false;
  Workspace workspace;
  ResourceTable resources;
  BumpHeap heap;
  RunObjects objects;
  BumpHeap scratch;
  bool run_in_flight = false;  // Started, and not waited for.

  Status await_run() { return std::exchange(run_in_flight, false) ? placer.accelerator()->finish() : Status(); }

  void start_run() {
    heap.clear();
    objects.clear();
  }
};

}  // namespace rp
