#pragma once

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "gpu/device.h"

namespace rp::gpu {

// Finds the commands that must wait for earlier ones, by the ranges that they bind.
class Hazards {
 public:
  // Notes a command. If it must wait, all before it are forgotten.
  bool must_wait(const Binding& read, std::initializer_list<Binding> written) {
    const auto conflicts = [&](const Binding& range) { return touches(written_, range) || touches(read_, range); };
    const bool waits = touches(written_, read) || std::ranges::any_of(written, conflicts);
    if (waits) clear();
    read_.push_back(read);
    written_.insert(written_.end(), written);
    return waits;
  }

  bool empty() const { return read_.empty(); }

  void clear() {
    read_.clear();
    written_.clear();
  }

 private:
  static bool touches(const std::vector<Binding>& ranges, const Binding& range) {
    return std::ranges::any_of(ranges, [&](const Binding& other) {
      return other.buffer == range.buffer && other.offset < range.offset + range.bytes &&
             range.offset < other.offset + other.bytes;
    });
  }

  std::vector<Binding> read_;
  std::vector<Binding> written_;
};

}  // namespace rp::gpu
