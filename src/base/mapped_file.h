#pragma once

#include <cstddef>
#include <span>

#include "base/status.h"

namespace rp {

using Bytes = std::span<const std::byte>;

// A whole file, mapped read-only.
class MappedFile {
 public:
  MappedFile() = default;
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  Status open(const char* path);
  Bytes bytes() const { return bytes_; }

  // Takes the pages within `range` out of resident memory; they come back from the file if they are read again.
  // A range outside the file is ignored.
  void evict(Bytes range) const;

 private:
  Bytes bytes_;
};

bool is_directory(const char* path);
bool file_exists(const char* path);

}  // namespace rp
