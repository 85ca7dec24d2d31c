#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>

#include "base/function_ref.h"
#include "base/mapped_file.h"
#include "graph/program.h"

namespace rp {

// A model's weights in the layouts that kernels want. Entries are immutable, and shared by all plans and runners.
class WeightStore {
 public:
  // Everything that the packed bytes depend on, apart from the source's bytes and type.
  using Layout = std::array<int64_t, 10>;
  using Packed = std::shared_ptr<const std::byte>;

  // Packed parts of `file` are let go from memory.
  explicit WeightStore(const MappedFile* file = nullptr) : file_(file) {}

  // About how many bytes of constants are to come.
  void expect(size_t bytes) { unpacked_bytes_ = bytes; }

  // Has `pack` fill `bytes` bytes, unless this was packed before. Only a model's constants are kept.
  Status get(const Operand& source, const Layout& layout, size_t bytes, FunctionRef<void(std::byte*)> pack,
             Packed& packed);

  // Lets the whole file go from memory, if most of it has been packed.
  void evict_packed_file();

  // From the end of `first` to that of `second`, if little lies between them; otherwise 0.
  static size_t bytes_after(Bytes first, Bytes second);

 private:
  struct Entry {
    TensorType type;
    Layout layout;
    Packed packed;
  };

  Status allocate_lasting(size_t bytes, Packed& memory);

  const MappedFile* file_;
  std::mutex mutex_;
  std::multimap<const void*, Entry> entries_;
  std::shared_ptr<Buffer> slab_;
  size_t slab_used_ = 0;
  size_t slab_huge_bytes_ = 0;
  size_t total_bytes_ = 0;
  size_t unpacked_bytes_ = 0;
};

}  // namespace rp
