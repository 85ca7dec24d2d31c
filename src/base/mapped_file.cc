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

Status io_error(const char* path, const char* cause, const char* remedy) {
  return error(Code::kIoError, "could not open {}: {}; {}", Quoted{path}, cause, remedy);
}

Status map_descriptor(int descriptor, const char* path, Bytes& bytes) {
  struct stat info {};
  if (fstat(descriptor, &info) != 0) return io_error(path, std::strerror(errno), "check the path");
  if (S_ISDIR(info.st_mode)) return io_error(path, "it is a folder", "name the model file in it");
  if (!S_ISREG(info.st_mode)) return io_error(path, "it is not a regular file", "save the model to a file first");
  if (info.st_size == 0) return {};
  const auto size = static_cast<size_t>(info.st_size);
  void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (mapping == MAP_FAILED) return io_error(path, std::strerror(errno), "read it yourself and load it from memory");
  bytes = {static_cast<const std::byte*>(mapping), size};
  return {};
}

}  // namespace

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

Status MappedFile::open(const char* path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = ::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) {
    return io_error(path, std::strerror(errno), errno == EACCES ? "check its permissions" : "check the path");
  }
  Status status = map_descriptor(descriptor, path, bytes_);
  close(descriptor);
  return status;
}

void MappedFile::evict(Bytes range) const {
  const auto file = reinterpret_cast<uintptr_t>(bytes_.data());
  const auto start = reinterpret_cast<uintptr_t>(range.data());
  if (start < file || start + range.size() > file + bytes_.size()) return;
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const uintptr_t first = round_up(start - file, page);
  const uintptr_t last = (start - file + range.size()) / page * page;
  if (first < last) madvise(const_cast<std::byte*>(bytes_.data()) + first, last - first, MADV_DONTNEED);
}

bool is_directory(const char* path) {
  struct stat info {};
  return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool file_exists(const char* path) { return access(path, F_OK) == 0; }

}  // namespace rp
