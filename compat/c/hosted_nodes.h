// Runs an application's TensorFlow Lite kernels as custom operators of the engine.
#pragma once

#include <map>
#include <memory>
#include <utility>

#include "c/resolver.h"
#include "delegates/reporter.h"

namespace compat {

// Those of one interpreter.
class HostedNodes {
 public:
  HostedNodes();
  ~HostedNodes();

  // Makes a node for each operator of `model` that has a kernel, and adds their names to `options`. With `all`, a
  // builtin without one is an error.
  bool resolve(const redpoll_model* model, const Resolver& resolver, bool all, Reporter reporter,
               redpoll_options* options);
  bool empty() const { return nodes_.empty(); }

 private:
  class Node;
  template <redpoll_status (Node::*kStep)(redpoll_call*)>
  static redpoll_status dispatch(void* self, redpoll_call* call);

  std::map<std::pair<size_t, size_t>, std::unique_ptr<Node>> nodes_;  // By graph and index.
};

}  // namespace compat
