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

std::optional<std::string> inflate(std::string_view stream, uint64_t size, const std::string& path,
                                   const Limits& limits) {
  if (size / kBestRatio > stream.size()) return {};
  if (size > uint64_t{limits.unpacked_mb} << 20) {
    fail("{} says that it unpacks to {} bytes, above the limit of {} MB; raise --max-unpacked-mb if that is right",
         path, size, limits.unpacked_mb);
  }
  if (size > INT_MAX) fail("{} unpacks to more than 2 GiB; unpack it first", path);
  std::string content(static_cast<size_t>(size), '\0');
  const int written = stbi_zlib_decode_noheader_buffer(content.data(), static_cast<int>(size), stream.data(),
                                                       static_cast<int>(std::min<size_t>(stream.size(), INT_MAX)));
  if (written != static_cast<int>(size)) return {};
  return content;
}

std::string gunzip(std::string_view bytes, const std::string& path, const Limits& limits) {
  if (const size_t offset = stream_offset(bytes); offset + kTrailer < bytes.size()) {
    auto content = inflate(bytes.substr(offset), read_uint(bytes, bytes.size() - 4, 4), path, limits);
    if (content && crc32(*content) == read_uint(bytes, bytes.size() - kTrailer, 4)) return std::move(*content);
  }
  fail("{} is a gzip file that is truncated, damaged or in several parts; download it again, or unpack it with gunzip",
       path);
}

}  // namespace cli
