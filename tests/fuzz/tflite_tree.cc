#include <algorithm>
#include <cstring>
#include <map>
#include <sstream>

#include "fuzz/tree.h"

namespace fuzz {
namespace {

// Each table's fields in order. A digit is a number of that many bytes, and ? one of any size. B, H, I, L and F are
// arrays of 1, 2, 4 and 8-byte integers and of floats, and S is a string. *x is a list of tables x, and @x a union,
// whose table is x with the number in the field before.
const std::vector<std::string>& fields_of(const std::string& table) {
  static const auto tables = [] {
    const std::pair<const char*, const char*> schema[] = {
        {"model", "4 *code *graph - *buffer - *metadata *signature"},
        {"code", "1 S 4 4"},
        {"graph", "*tensor I I *operator"},
        {"buffer", "B"},
        {"metadata", "S 4"},
        {"signature", "*port *port S - 4"},
        {"port", "S 4"},
        {"tensor", "I 1 4 - quantization 1 sparsity I"},
        {"quantization", "- - F L 1 @details 4"},
        {"details2", "4 4 4 I"},
        {"details3", "4 4 4 I"},
        {"sparsity", "I I *level"},
        {"level", "1 4 1 @index 1 @index"},
        {"index1", "I"},
        {"index2", "H"},
        {"index3", "B"},
        {"operator", "4 I I 1 @options B - - I - - 1 @second"},
        {"options17", "I"},
        {"options30", "I"},
        {"options111", "S S"},
        {"options115", "F"},
        {"second7", "1 L L L 8 1 4"},
        {"second10", "L L L"},
        {"second13", "L L L L L 4"},
        {"second16", "L L L 8 L 1"},
        {"second21", "S 4"},
        {"second23", "I"},
        {"", "? ? ? ? ? ? ?"},
    };
    std::map<std::string, std::vector<std::string>> split;
    for (const auto& [name, fields] : schema) {
      std::istringstream words(fields);
      for (std::string word; words >> word;) split[name].push_back(word);
    }
    return split;
  }();
  const auto found = tables.find(table);
  return found != tables.end() ? found->second : tables.at("");
}

class TableReader {
 public:
  explicit TableReader(std::string_view file) : file_(file), allowance_(1000 + 2 * file.size()) {}

  // `offset` is where the table is pointed to from.
  Tree table(size_t offset, const std::string& name) {
    const size_t start = follow(offset);
    const size_t layout = start - static_cast<size_t>(static_cast<int32_t>(number(start, 4)));
    Tree record{.role = role_of(name, 0)};
    for (const std::string& type : fields_of(name)) {
      const size_t entry = 4 + 2 * record.children.size();
      const size_t place = entry < number(layout, 2) && type != "-" ? number(layout + entry, 2) : 0;
      const uint64_t before = record.children.empty() ? 0 : record.children.back().number;
      Tree field = read(type, place != 0 ? start + place : kAbsent, before);
      if (field.kind != Kind::kRecord) field.role = role_of(name, entry);
      field.present = place != 0;
      record.children.push_back(std::move(field));
    }
    return record;
  }

 private:
  static constexpr size_t kAbsent = SIZE_MAX / 2;

  static uint32_t role_of(const std::string& table, size_t entry) {
    return static_cast<uint32_t>(std::hash<std::string>()(table) + entry);
  }

  uint64_t number(size_t place, size_t width) const {
    uint64_t value = 0;
    if (place < file_.size()) file_.copy(reinterpret_cast<char*>(&value), width, place);
    return value;
  }
  size_t follow(size_t offset) const { return offset + number(offset, 4); }

  // Offsets may share what they point to, so a small file could make a huge tree.
  bool spend(size_t amount) {
    if (amount > allowance_) return false;
    allowance_ -= amount;
    return true;
  }

  Tree read(const std::string& type, size_t place, uint64_t before) {
    const char code = type[0];
    if (code == '?' || (code >= '1' && code <= '8')) {
      const auto width = static_cast<uint8_t>(code == '?' ? 8 : code - '0');
      return {.kind = Kind::kNumber, .width = width, .number = number(place, width)};
    }
    const size_t start = follow(place);
    const size_t count = number(start, 4);
    if (code >= 'A' && code <= 'Z') {
      const uint8_t width = code == 'L' ? 8 : code == 'I' || code == 'F' ? 4 : code == 'H' ? 2 : 1;
      Tree array{.kind = code == 'S' ? Kind::kText : Kind::kArray, .real = code == 'F', .width = width};
      if (start + 4 <= file_.size() && spend(count * width)) array.bytes = file_.substr(start + 4, count * width);
      return array;
    }
    if (code == '*') {
      Tree list{.kind = Kind::kList};
      for (size_t i = 0; i < count && start + 4 + 4 * i < file_.size() && spend(8); ++i) {
        list.children.push_back(table(start + 4 + 4 * i, type.substr(1)));
      }
      return list;
    }
    if (place == kAbsent) return {};
    return table(place, code == '@' ? type.substr(1) + std::to_string(before) : type);
  }

  std::string_view file_;
  size_t allowance_;
};

// Offsets point forward, so each part comes after the one that holds it.
class TableWriter {
 public:
  std::string write(const Tree& root) && {
    file_ = std::string("\0\0\0\0TFL3", 8);
    link(0, root);
    return std::move(file_);
  }

 private:
  void append(uint64_t value, size_t width) { file_.append(reinterpret_cast<const char*>(&value), width); }

  // So that what follows the next four bytes is aligned for any type.
  size_t align() {
    file_.resize((file_.size() + 11) / 8 * 8 - 4);
    return file_.size();
  }

  void link(size_t from, const Tree& tree) {
    const auto distance = static_cast<uint32_t>((tree.kind == Kind::kRecord ? table(tree) : vector(tree)) - from);
    std::memcpy(&file_[from], &distance, 4);
  }

  size_t vector(const Tree& tree) {
    const size_t start = align();
    append(tree.kind == Kind::kList ? tree.children.size() : tree.bytes.size() / tree.width, 4);
    file_ += tree.bytes;
    file_.append(tree.kind == Kind::kText ? 1 : 4 * tree.children.size(), '\0');
    for (size_t i = 0; i < tree.children.size(); ++i) link(start + 4 + 4 * i, tree.children[i]);
    return start;
  }

  size_t table(const Tree& record) {
    const auto size_of = [](const Tree& field) { return !field.present ? 0 : field.width == 8 ? 8 : 4; };
    const size_t layout = align();
    append(4 + 2 * record.children.size(), 4);
    for (size_t place = 4; const Tree& field : record.children) {
      append(field.present ? place : 0, 2);
      place += size_of(field);
    }
    const size_t start = align();
    append(start - layout, 4);
    for (const Tree& field : record.children) append(field.number, size_of(field));
    for (size_t place = start + 4; const Tree& field : record.children) {
      if (field.present && field.kind != Kind::kNumber) link(place, field);
      place += size_of(field);
    }
    return start;
  }

  std::string file_;
};

}  // namespace

Tree read_tflite(std::string_view file) { return TableReader(file).table(0, "model"); }

std::string write_tflite(const Tree& model) { return TableWriter().write(model); }

void fit_buffers(Tree& model) {
  enum { kGraphs = 2, kBuffers = 4, kTensors = 0, kShape = 0, kType, kBuffer, kSparsity = 6 };
  constexpr size_t kSizes[] = {4, 2, 4, 1, 8, 0, 1, 2, 8, 1, 8, 16, 8, 0, 0, 4, 2, 1, 2, 1, 1, 1, 1};  // By type.
  constexpr double kLargest = 16384;
  std::vector<Tree>& buffers = model.children[kBuffers].children;
  for (const Tree& graph : model.children[kGraphs].children) {
    for (const Tree& tensor : graph.children[kTensors].children) {
      const std::vector<Tree>& fields = tensor.children;
      if (fields[kType].number >= std::size(kSizes) || fields[kBuffer].number >= buffers.size()) continue;
      auto size = static_cast<double>(kSizes[fields[kType].number]);
      for (size_t at = 0; at + 4 <= fields[kShape].bytes.size(); at += 4) {
        uint32_t extent = 0;
        std::memcpy(&extent, &fields[kShape].bytes[at], 4);
        size *= extent;
      }
      std::string& data = buffers[fields[kBuffer].number].children[0].bytes;
      if (data.empty() || fields[kSparsity].present || !(size <= kLargest)) continue;
      for (size_t i = 0; data.size() < static_cast<size_t>(size); ++i) data += data[i];
    }
  }
}

}  // namespace fuzz
