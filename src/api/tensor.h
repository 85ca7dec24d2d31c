#pragma once

#include <optional>

#include "base/bump_heap.h"
#include "base/watch.h"
#include "graph/graph.h"
#include "graph/slot.h"
#include "redpoll/redpoll.h"
#include "runtime/accelerator.h"

namespace rp {
struct FrameState;
}

// One tensor of one runner.
struct redpoll_tensor {
  const rp::Value* value = nullptr;
  rp::Slot* slot = nullptr;    // Null for a constant, and for a value that is not kept.
  rp::Watch* watch = nullptr;  // The runner's; null for a custom operator's tensor.
  bool is_input = false;
  bool is_output = false;
  bool has_shrunk = false;  // An input that gave its memory back, since the last run.
  std::optional<redpoll_buffer> buffer;
  rp::PinnedMemory pinned;
  rp::BumpHeap text;  // The bytes of its strings.
  rp::BumpHeap spare_text;
  const rp::Module* module = nullptr;           // Null for a custom operator's.
  std::shared_ptr<rp::FrameState> frame_state;  // Shared only so that a build without frames needs no destructor.

  const rp::Tensor& present() const { return slot != nullptr ? static_cast<const rp::Tensor&>(*slot) : *value; }

  bool in_host_buffer() const { return buffer && buffer->memory == REDPOLL_MEMORY_HOST; }

  // Gives the slot memory if it has none, zeroed unless it is the application's.
  rp::Status ensure_data();
  // Makes the slot's strings its own, so that they outlast what they pointed to.
  rp::Status keep_text();
  void release();
};
