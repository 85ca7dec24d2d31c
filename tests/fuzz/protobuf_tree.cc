#include <algorithm>

#include "fuzz/tree.h"

namespace fuzz {
namespace {

enum WireType { kVarint = 0, kEightBytes = 1, kDelimited = 2, kFourBytes = 5 };

bool take_varint(std::string_view& rest, uint64_t& value) {
  value = 0;
  for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(rest[0]);
    rest.remove_prefix(1);
    value |= uint64_t{byte & 127U} << shift;
    if (byte < 128) return true;
  }
  return false;
}

void append_varint(std::string& out, uint64_t value) {
  for (; value >= 128; value >>= 7) out += static_cast<char>(value | 128);
  out += static_cast<char>(value);
}

// There is no schema: whatever isn't text and reads as a message is taken for one.
bool read_fields(std::string_view rest, int depth, Tree& message) {
  constexpr int kDeepest = 12;
  constexpr uint64_t kLastField = 20;
  while (!rest.empty()) {
    uint64_t key = 0;
    if (depth > kDeepest || !take_varint(rest, key) || key < 8 || key >> 3 > kLastField) return false;
    Tree field{.kind = Kind::kNumber,
               .role = static_cast<uint32_t>(251 * message.role + key),
               .field = static_cast<uint32_t>(key >> 3)};
    const uint64_t type = key & 7;
    if (type == kFourBytes || type == kEightBytes) {
      field.real = type == kFourBytes;
      field.width = field.real ? 4 : 8;
      if (rest.copy(reinterpret_cast<char*>(&field.number), field.width) != field.width) return false;
      rest.remove_prefix(field.width);
    } else if ((type != kVarint && type != kDelimited) || !take_varint(rest, field.number)) {
      return false;
    }
    if (type == kDelimited) {
      if (field.number > rest.size()) return false;
      const std::string_view content = rest.substr(0, field.number);
      rest.remove_prefix(content.size());
      const bool is_text = std::ranges::all_of(content, [](char c) { return c >= ' '; });
      field.kind = Kind::kList;
      if (is_text || !read_fields(content, depth + 1, field)) {
        field.kind = is_text ? Kind::kText : Kind::kArray;
        field.width = is_text || content.size() % 4 != 0 ? 1 : 4;
        field.bytes = content;
        field.children.clear();
      }
    }
    message.children.push_back(std::move(field));
  }
  return true;
}

}  // namespace

Tree read_protobuf(std::string_view file) {
  Tree message{.kind = Kind::kList};
  read_fields(file, 0, message);
  return message;
}

std::string write_protobuf(const Tree& message) {
  std::string out;
  for (const Tree& field : message.children) {
    const uint64_t key = uint64_t{field.field} << 3;
    if (field.kind != Kind::kNumber) {
      const std::string content = field.kind == Kind::kList ? write_protobuf(field) : field.bytes;
      append_varint(out, key | kDelimited);
      append_varint(out, content.size());
      out += content;
    } else if (field.width == 0) {
      append_varint(out, key | kVarint);
      append_varint(out, field.number);
    } else {
      append_varint(out, key | (field.width == 4 ? kFourBytes : kEightBytes));
      out.append(reinterpret_cast<const char*>(&field.number), field.width);
    }
  }
  return out;
}

}  // namespace fuzz
