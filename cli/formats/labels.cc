#include "formats/labels.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

#include "support/bytes.h"
#include "support/failure.h"
#include "support/text.h"

namespace cli {
namespace {

constexpr size_t kLargestIndex = 1 << 20;

std::string to_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return std::string(bytes.substr(3));
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return std::string(bytes);
  const Endian endian = bytes[0] == '\xFF' ? Endian::kLittle : Endian::kBig;
  std::string text;
  for (size_t at = 2; at + 1 < bytes.size(); at += 2) {
    char32_t code = read_uint(bytes, at, 2, endian);
    const char32_t next = read_uint(bytes, at + 2, 2, endian);
    if ((code & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
      code = 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF));
      at += 2;
    }
    append_utf8(text, code);
  }
  return text;
}

// Blank lines hold their place, except at the end.
Labels split_lines(std::string_view text) {
  const char separator = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  Labels lines;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    lines.emplace_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

// Reads lines such as "3 cat" or "3: cat". Labels may themselves begin with numbers ("5 euro"), so those count as
// indices only where they are distinct, and have colons, include 0, or run 1, 2, 3. That run may skip a few,
// as COCO's does, if no name comes twice.
std::optional<Labels> place_by_index(const Labels& lines) {
  Labels labels;
  std::set<std::string_view> names;
  size_t count = 0;
  bool colons = true, rises_from_one = true;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    size_t index = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), index);
    if (error != std::errc() || index > kLargestIndex || (*end != ' ' && *end != '\t' && *end != ':')) return {};
    std::string_view label = trimmed(std::string_view(line).substr(end - line.data()));
    colons &= label.starts_with(':');
    rises_from_one &= ++count == 1 ? index == 1 : index >= labels.size();
    if (label.starts_with(':')) label = trimmed(label.substr(1));
    labels.resize(std::max(labels.size(), index + 1));
    if (!labels[index].empty()) return {};
    labels[index] = label;
    names.insert(label);
  }
  const size_t skipped = labels.size() - 1 - count;
  const bool counts_from_one = rises_from_one && (skipped == 0 || (skipped <= count && names.size() == count));
  if (!colons && !counts_from_one && labels[0].empty()) return {};
  return labels;
}

}  // namespace

Labels decode_labels(std::string_view bytes, const std::string& source) {
  const std::string text = to_utf8(bytes);
  if (text.find('\0') != std::string::npos) fail("{} is not text; a label file has one label a line", source);
  const Labels lines = split_lines(text);
  if (lines.empty()) fail("{} is empty; a label file has one label a line", source);
  return place_by_index(lines).value_or(lines);
}

bool starts_with_background(const Labels& labels) {
  if (labels.empty()) return false;
  std::string first = labels[0];
  std::erase(first, '_');
  for (char& c : first) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return first.empty() || first == "???" || first == "background" || first == "dummy" || first == "unlabeled";
}

}  // namespace cli
