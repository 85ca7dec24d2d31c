#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

#include "base/integer.h"

namespace rp {
namespace {

Status io_error(std::string_view name, const char* cause, const char* remedy) {
  return error(Code::kIoError, "could not open {}: {}; {}", name, cause, remedy);
}

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

MappedFile::~MappedFile() {
  if (!pages_.empty()) munmap(const_cast<std::byte*>(pages_.data()), pages_.size());
}

Status MappedFile::open(const char* path) {
  const std::string name = format("{}", Quoted{path});
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = ::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) {
    return io_error(name, std::strerror(errno), errno == EACCES ? "check its permissions" : "check the path");
  }
  Status status = map(descriptor, 0, 0, name);
  close(descriptor);
  return status;
}

Status MappedFile::map(int descriptor, uint64_t offset, uint64_t size, std::string_view name) {
  struct stat info {};
  if (fstat(descriptor, &info) != 0) return io_error(name, std::strerror(errno), "check that it is open");
  if (S_ISDIR(info.st_mode)) return io_error(name, "it is a folder", "name the model file in it");
  if (!S_ISREG(info.st_mode)) return io_error(name, "it is not a regular file", "save the model to a file first");
  const auto length = static_cast<uint64_t>(info.st_size);
  if (offset > length || size > length - offset) {
    return invalid_argument("{} has {} bytes, so not {} at offset {}; check both numbers", name, length, size, offset);
  }
  if (size == 0) size = length - offset;
  if (size == 0) return {};
  if (size > PTRDIFF_MAX) return io_error(name, "it is too large for this processor", "use a 64-bit build");
  const auto lead = static_cast<size_t>(offset % page_size());
  const size_t mapped = lead + static_cast<size_t>(size);
  void* mapping = mmap(nullptr, mapped, PROT_READ, MAP_PRIVATE, descriptor, static_cast<off_t>(offset - lead));
  if (mapping == MAP_FAILED && errno == ENOMEM) {
    return error(Code::kOutOfMemory, "out of memory mapping {}; use a smaller model", name);
  }
  if (mapping == MAP_FAILED) return io_error(name, std::strerror(errno), "read it yourself and load it from memory");
  pages_ = {static_cast<const std::byte*>(mapping), mapped};
  bytes_ = pages_.subspan(lead);
  return {};
}

void MappedFile::evict(Bytes range) const {
  const auto file = reinterpret_cast<uintptr_t>(pages_.data());
  const auto start = reinterpret_cast<uintptr_t>(range.data());
  if (start < file || start + range.size() > file + pages_.size()) return;
  const uintptr_t page = page_size();
  const uintptr_t first = round_up(start - file, page);
  const uintptr_t last = (start - file + range.size()) / page * page;
  if (first < last) madvise(const_cast<std::byte*>(pages_.data()) + first, last - first, MADV_DONTNEED);
}

bool is_directory(const char* path) {
  struct stat info {};
  return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool file_exists(const char* path) { return access(path, F_OK) == 0; }

}  // namespace rp
