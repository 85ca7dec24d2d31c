#pragma once

#include <memory>

#include "graph/graph.h"
#include "runtime/weight_store.h"

namespace rp {

struct Model {
  MappedFile file;
  Buffer aligned_copy;  // Only of a caller's bytes that aren't aligned.
  Bytes bytes;
  Module module;
  mutable WeightStore weights{&file};
};

}  // namespace rp

struct redpoll_model {
  std::shared_ptr<const rp::Model> shared;
};
