#include "formats/npy.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "support/bytes.h"
#include "support/failure.h"
#include "support/text.h"

namespace cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kCodePointSize = 4;

struct Header {
  std::string_view descr;  // Such as "<f4".
  bool fortran_order = false;
  Dims dims;
};

std::optional<int64_t> parse_count(std::string_view text) {
  const std::optional<int64_t> value = parse_integer(text);
  return value && *value >= 0 ? value : std::nullopt;
}

// What follows `key` and its colon in a Python dict.
std::string_view after_key(std::string_view dict, std::string_view key) {
  const size_t colon = dict.find(':', dict.find(key));
  return colon == kNone ? "" : trimmed(dict.substr(colon + 1));
}

std::optional<Header> parse_header(std::string_view dict) {
  const std::string_view descr = after_key(dict, "descr"), shape = after_key(dict, "shape");
  if (descr.empty() || !shape.starts_with('(') || shape.find(')') == kNone) return std::nullopt;
  Header header{descr[0] == '[' ? "records" : descr.substr(1, descr.find(descr[0], 1) - 1),
                after_key(dict, "fortran_order").starts_with("True")};
  for (std::string_view rest = trimmed(shape.substr(1, shape.find(')') - 1)); !rest.empty();) {
    const size_t comma = std::min(rest.find(','), rest.size());
    const auto size = parse_count(trimmed(rest.substr(0, comma)));
    if (!size) return std::nullopt;
    header.dims.push_back(*size);
    rest = trimmed(rest.substr(std::min(comma + 1, rest.size())));
  }
  return header;
}

// A float, so that no shape can overflow it.
double byte_size(const Dims& dims, double element_size) {
  if (std::ranges::count(dims, 0) > 0) return 0;
  for (const int64_t size : dims) element_size *= static_cast<double>(size);
  return element_size;
}

std::string to_row_major(std::string_view data, const Dims& dims, size_t element_size) {
  std::string result;
  result.reserve(data.size());
  for (size_t i = 0; i < data.size() / element_size; ++i) {
    size_t rest = i, source = 0;
    for (size_t axis = dims.size(); axis-- > 0; rest /= dims[axis]) source = source * dims[axis] + rest % dims[axis];
    result += data.substr(source * element_size, element_size);
  }
  return result;
}

void swap_bytes(std::string& data, size_t word_size) {
  for (size_t at = 0; at < data.size(); at += word_size) std::reverse(&data[at], &data[at] + word_size);
}

// NumPy pads strings with zeros, and stores kind 'U' as UTF-32.
std::vector<std::string> split_strings(std::string_view data, Element element) {
  std::vector<std::string> strings;
  for (size_t at = 0; at < data.size(); at += element.size) {
    std::string& text = strings.emplace_back(element.kind == 'S' ? data.substr(at, element.size) : "");
    for (size_t i = 0; element.kind == 'U' && i < element.size; i += kCodePointSize) {
      append_utf8(text, read_uint(data, at + i, kCodePointSize));
    }
    text.erase(text.find_last_not_of('\0') + 1);
  }
  return strings;
}

}  // namespace

Array decode_npy(std::string_view bytes, const std::string& path) {
  const size_t length_size = read_uint(bytes, kNpyMagic.size(), 1) == 1 ? 2 : 4;
  const size_t start = kNpyMagic.size() + 2 + length_size, length = read_uint(bytes, start - length_size, length_size);
  const bool whole = start <= bytes.size() && length <= bytes.size() - start;
  const auto header = whole ? parse_header(bytes.substr(start, length)) : std::nullopt;
  if (!header) fail("{} is a .npy file with a truncated or damaged header; save it again with numpy.save", path);

  const std::string_view descr = header->descr;
  Element element;
  if (descr.size() > 2) element = {descr[1], static_cast<uint32_t>(parse_count(descr.substr(2)).value_or(0))};
  if (element.kind == 'U') element.size *= kCodePointSize;
  const bool is_text = (element.kind == 'S' || element.kind == 'U') && element.size > 0;
  Array array{is_text ? REDPOLL_STRING : type_of(element), header->dims};
  if (array.type == REDPOLL_NO_TYPE) {
    fail("{} holds elements of NumPy type '{}'; save an array of plain numbers or strings", path, descr);
  }

  std::string_view data = bytes.substr(start + length);
  const double size = byte_size(array.dims, static_cast<double>(element.size));
  if (size > static_cast<double>(data.size())) {
    fail("{} is truncated: {} takes {} bytes and it holds {}; save it again with numpy.save", path,
         describe(array.type, array.dims), size, data.size());
  }
  data = data.substr(0, static_cast<size_t>(size));
  array.bytes = header->fortran_order ? to_row_major(data, array.dims, element.size) : data;
  if (descr[0] == '>' && element.kind != 'S') {
    swap_bytes(array.bytes, is_text ? kCodePointSize : element.kind == 'c' ? element.size / 2 : element.size);
  }
  if (is_text) array.strings = split_strings(std::exchange(array.bytes, {}), element);
  return array;
}

std::string encode_npy(const Array& array) {
  constexpr size_t kAlignment = 64, kPreamble = kNpyMagic.size() + 4;
  Element element = array.type == REDPOLL_STRING ? Element{'S', 1} : element_of(array.type);
  for (const std::string& text : array.strings) element.size = std::max(element.size, text.size());

  std::string dict = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}{})}}", element.kind,
                                 element.size, comma_separated(array.dims), array.dims.size() == 1 ? "," : "");
  dict.append(kAlignment - 1 - (kPreamble + dict.size()) % kAlignment, ' ') += '\n';

  std::string file(kNpyMagic);
  append_little_endian(file, 1, 2);  // Version 1.0.
  append_little_endian(file, dict.size(), 2);
  file.append(dict).append(array.bytes);
  for (const std::string& text : array.strings) file.append(text).append(element.size - text.size(), '\0');
  return file;
}

}  // namespace cli
