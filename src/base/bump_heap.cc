#include "base/bump_heap.h"

#include <algorithm>

#include "base/integer.h"

namespace rp {

Status BumpHeap::allocate(size_t bytes, void*& memory) {
  constexpr size_t kFirstBlock = 4096;
  constexpr size_t kDoublings = 10;
  if (bytes < SIZE_MAX / 2) bytes = round_up(bytes, 16);
  while (block_ < blocks_.size() && bytes > blocks_[block_].capacity() - used_) {
    ++block_;
    used_ = 0;
  }
  if (block_ == blocks_.size()) {
    Buffer block;
    RP_TRY(block.reserve(std::max(bytes, kFirstBlock << std::min(block_, kDoublings))));
    blocks_.push_back(std::move(block));
  }
  memory = blocks_[block_].data() + used_;
  used_ += bytes;
  return {};
}

Status BumpHeap::copy_text(std::string_view text, Text& copy) {
  void* memory = nullptr;
  RP_TRY(allocate(text.size(), memory));
  std::copy(text.begin(), text.end(), static_cast<char*>(memory));
  copy = {static_cast<const char*>(memory), text.size()};
  return {};
}

Status BumpHeap::keep_text(std::span<Text> strings) {
  for (Text& text : strings) {
    Status status = copy_text(text.view(), text);
    if (status.ok()) continue;
    std::ranges::fill(strings, Text{});
    return status;
  }
  return {};
}

}  // namespace rp
