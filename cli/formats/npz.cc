#include "formats/npz.h"

#include "formats/npy.h"
#include "support/bytes.h"
#include "support/failure.h"
#include "support/text.h"

namespace cli {
namespace {

constexpr uint64_t kLargestArchive = 0xFFFFFFFF, kMostMembers = 0xFFFF;  // Beyond these lies Zip64.
constexpr size_t kLongestName = 4096;

struct Field {
  uint64_t value;
  size_t width;
};

void append(std::string& bytes, std::initializer_list<Field> fields) {
  for (const auto [value, width] : fields) append_little_endian(bytes, value, width);
}

// Unzipping the archive must not write outside its folder, and listing it must not steer the terminal.
bool is_safe(const std::string& name) {
  return !name.empty() && name.size() < kLongestName && name[0] != '/' && name.find("..") == std::string::npos &&
         name.find('\\') == std::string::npos && printable(name) == name;
}

}  // namespace

std::string NpzWriter::add(std::string name, const Array& array) {
  if (array.type != REDPOLL_STRING && element_of(array.type).size == 0) {
    fail("output \"{}\" is {}, which a .npz file can't hold; leave out --output", name, redpoll_type_name(array.type));
  }
  if (!is_safe(name) || names_.contains(name)) name = fmt::format("output_{}", names_.size());
  while (!names_.insert(name).second) name += '_';
  const std::string file_name = name + ".npy", content = encode_npy(array);

  constexpr uint64_t kVersion = 20, kUtf8Names = 0x800, kStored = 0, kStartOf1980 = 0x210000;
  std::string description;  // The same in both headers.
  append(description, {{kVersion, 2}, {kUtf8Names, 2}, {kStored, 2}, {kStartOf1980, 4}, {crc32(content), 4}});
  append(description, {{content.size(), 4}, {content.size(), 4}, {file_name.size(), 2}, {0, 2}});

  append(directory_ += "PK\1\2", {{kVersion, 2}});
  append(directory_ += description, {{0, 6}, {0, 4}, {members_.size(), 4}});  // No comment, disk or attributes.
  directory_ += file_name;
  members_.append("PK\3\4").append(description).append(file_name).append(content);
  return name;
}

std::string NpzWriter::finish() && {
  const uint64_t start = members_.size(), count = names_.size();
  if (start + directory_.size() >= kLargestArchive || count >= kMostMembers) {
    fail("the outputs are too large for a .npz file; read them through the Python or C API");
  }
  members_.append(directory_).append("PK\5\6");
  append(members_, {{0, 4}, {count, 2}, {count, 2}, {directory_.size(), 4}, {start, 4}, {0, 2}});
  return std::move(members_);
}

}  // namespace cli
