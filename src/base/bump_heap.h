#pragma once

#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/data_type.h"

namespace rp {

// Many allocations that all end together. clear() keeps the memory, so a repeated workload stops allocating.
class BumpHeap {
 public:
  // Aligned to 16 bytes.
  Status allocate(size_t bytes, void*& memory);
  Status copy_text(std::string_view text, Text& copy);
  void clear() { block_ = used_ = 0; }

 private:
  std::vector<Buffer> blocks_;
  size_t block_ = 0;
  size_t used_ = 0;
};

}  // namespace rp
