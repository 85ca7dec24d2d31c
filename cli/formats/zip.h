// Reads zip archives: NumPy's .npz files and MediaPipe's .task bundles.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/limits.h"

namespace cli {

inline constexpr std::string_view kZipMagic = "PK\3\4";
inline constexpr size_t kLongestPadding = 4;  // MediaPipe puts a few bytes before its archives.

class ZipReader {
 public:
  // Borrows `bytes`. `path` is for messages.
  ZipReader(std::string_view bytes, std::string path);

  std::vector<std::string> names() const;
  std::string read(const std::string& name, const Limits& limits) const;

 private:
  struct Member {
    std::string name;
    uint32_t flags, method, crc;
    uint64_t size, packed_size, offset;
  };

  [[noreturn]] void fail_as_damaged() const;

  std::string_view bytes_;
  std::string path_;
  std::vector<Member> members_;
};

}  // namespace cli
