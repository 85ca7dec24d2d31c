#pragma once

#include <cstddef>
#include <span>

#include "base/status.h"

namespace rp {

using Bytes = std::span<const std::byte>;

// A file or a part of one, mapped read-only.
class MappedFile {
 public:
  MappedFile() = default;
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  Status open(const char* path);
  // A size of 0 means the rest. `name` is for messages.
  Status map(int descriptor, uint64_t offset, uint64_t size, std::string_view name);
  Bytes bytes() const { return bytes_; }

  // Takes the pages within `range` out of resident memory; they come back from the file if they are read again.
  // A range outside the file is ignored.
  void evict(Bytes range) const;

 private:
  Bytes pages_;  // From the start of the page that bytes_ begin in.
  Bytes bytes_;
};

bool is_directory(const char* path);
bool file_exists(const char* path);

}  // namespace rp
