#include "formats/zip.h"

#include <algorithm>

#include "formats/gzip.h"
#include "support/bytes.h"
#include "support/failure.h"

namespace cli {
namespace {

constexpr size_t kEndRecord = 22, kZip64EndRecords = 56 + 20, kDirectoryEntry = 46, kLocalHeader = 30;

uint64_t read_uint64(std::string_view bytes, size_t offset) {
  return read_uint(bytes, offset, 4) | uint64_t{read_uint(bytes, offset + 4, 4)} << 32;
}

// Fields that are all ones have their values in Zip64's extra field, in this order.
void widen(std::string_view extras, std::initializer_list<uint64_t*> fields) {
  size_t at = 0;
  while (at < extras.size() && read_uint(extras, at, 2) != 1) at += 4 + read_uint(extras, at + 2, 2);
  at += 4;
  for (uint64_t* field : fields) {
    if (*field != 0xFFFFFFFF) continue;
    *field = read_uint64(extras, at);
    at += 8;
  }
}

}  // namespace

ZipReader::ZipReader(std::string_view bytes, std::string path) : bytes_(bytes), path_(std::move(path)) {
  size_t end = bytes.size() < kEndRecord ? bytes.npos : bytes.rfind("PK\5\6", bytes.size() - kEndRecord);
  if (end == bytes.npos) fail_as_damaged();
  uint64_t size = read_uint(bytes, end + 12, 4), stated_start = read_uint(bytes, end + 16, 4);
  if (end >= kZip64EndRecords && bytes.substr(end - kZip64EndRecords).starts_with("PK\6\6")) {
    end -= kZip64EndRecords;
    size = read_uint64(bytes, end + 40);
    stated_start = read_uint64(bytes, end + 48);
  }
  if (size > end || stated_start > end - size) fail_as_damaged();
  const uint64_t padding = end - size - stated_start;  // Before the archive, and not counted in its offsets.
  if (padding > kLongestPadding) fail_as_damaged();    // The end is cut off, and this is that of an archive within.
  for (auto rest = bytes.substr(end - static_cast<size_t>(size), static_cast<size_t>(size)); !rest.empty();) {
    const size_t name_size = read_uint(rest, 28, 2), extras_size = read_uint(rest, 30, 2);
    const size_t entry_size = kDirectoryEntry + name_size + extras_size + read_uint(rest, 32, 2);
    if (!rest.starts_with("PK\1\2") || entry_size > rest.size()) fail_as_damaged();
    Member member{.name = std::string(rest.substr(kDirectoryEntry, name_size)),
                  .flags = read_uint(rest, 8, 2),
                  .method = read_uint(rest, 10, 2),
                  .crc = read_uint(rest, 16, 4),
                  .size = read_uint(rest, 24, 4),
                  .packed_size = read_uint(rest, 20, 4),
                  .offset = read_uint(rest, 42, 4)};
    widen(rest.substr(kDirectoryEntry + name_size, extras_size), {&member.size, &member.packed_size, &member.offset});
    member.offset += padding;
    if (!member.name.ends_with('/') && !member.name.starts_with("__MACOSX/")) members_.push_back(std::move(member));
    rest.remove_prefix(entry_size);
  }
}

std::vector<std::string> ZipReader::names() const {
  std::vector<std::string> result;
  for (const Member& member : members_) result.push_back(member.name);
  return result;
}

std::string ZipReader::read(const std::string& name, const Limits& limits) const {
  constexpr uint32_t kEncrypted = 1, kStored = 0, kDeflated = 8;
  const auto member = std::ranges::find(members_, name, &Member::name);
  if (member == members_.end() || member->offset >= bytes_.size()) fail_as_damaged();
  const std::string source = fmt::format("{} in {}", name, path_);
  if ((member->flags & kEncrypted) != 0 || (member->method != kStored && member->method != kDeflated)) {
    fail("{} is encrypted, or compressed by another method than Deflate; unzip it first", source);
  }
  std::string_view rest = bytes_.substr(static_cast<size_t>(member->offset));
  const size_t header = kLocalHeader + read_uint(rest, 26, 2) + read_uint(rest, 28, 2);
  if (!rest.starts_with(kZipMagic) || header > rest.size() || member->packed_size > rest.size() - header)
    fail_as_damaged();
  rest.remove_prefix(header);
  auto content = member->method == kStored ? std::string(rest.substr(0, static_cast<size_t>(member->packed_size)))
                                           : inflate(rest, member->size, source, limits);
  if (!content || crc32(*content) != member->crc) fail_as_damaged();
  return std::move(*content);
}

void ZipReader::fail_as_damaged() const {
  fail("{} is a zip archive that is truncated or damaged; copy it again", path_);
}

}  // namespace cli
