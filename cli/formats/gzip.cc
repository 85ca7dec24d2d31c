#include "formats/gzip.h"

#include <stb_image.h>

#include <climits>

#include "support/bytes.h"
#include "support/failure.h"

namespace cli {
namespace {

constexpr size_t kFixedHeader = 10, kTrailer = 8;
constexpr size_t kBestRatio = 1032;  // Deflate can do no better, so a larger claim is damage.
constexpr uint32_t kHeaderCrc = 2, kExtra = 4, kName = 8, kComment = 16;

// May point past the end.
size_t stream_offset(std::string_view bytes) {
  const uint32_t flags = read_uint(bytes, 3, 1);
  size_t offset = kFixedHeader;
  if (flags & kExtra) offset += 2 + read_uint(bytes, offset, 2);
  for (const uint32_t text : {kName, kComment}) {
    if (flags & text) offset = std::min(bytes.find('\0', offset), bytes.size()) + 1;
  }
  return offset + ((flags & kHeaderCrc) ? 2 : 0);
}

}  // namespace

std::vector<char> gunzip(std::string_view bytes, const std::string& path) {
  const size_t offset = stream_offset(bytes);
  if (offset + kTrailer < bytes.size()) {
    const uint32_t crc = read_uint(bytes, bytes.size() - kTrailer, 4), size = read_uint(bytes, bytes.size() - 4, 4);
    if (size <= INT_MAX && size / kBestRatio <= bytes.size()) {
      std::vector<char> content(size);
      const int written = stbi_zlib_decode_noheader_buffer(content.data(), static_cast<int>(size), &bytes[offset],
                                                           static_cast<int>(bytes.size() - offset));
      if (written == static_cast<int>(size) && crc32({content.data(), size}) == crc) return content;
    }
  }
  fail("{} is a gzip file that is truncated, damaged or in several parts; download it again, or unpack it with gunzip",
       path);
}

}  // namespace cli
