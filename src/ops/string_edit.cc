#include "ops/string_edit.h"

#include <algorithm>

#include "base/elements.h"
#include "base/utf8.h"
#include "base/watch.h"
#include "graph/host_call.h"
#include "ops/letter_case.h"
#include "primitives/broadcast.h"

namespace rp::ops {
namespace {

constexpr char32_t kCapitalSigma = 0x3a3;
constexpr char32_t kFinalSigma = 0x3c2;

bool has_case(char32_t c) { return c == kFinalSigma || change_case(c, true) != change_case(c, false); }

// With the few mappings of living languages that are not one to one.
void append_in_case(TextWriter& writer, char32_t character, bool upper, bool ends_word) {
  if (upper && character == U'\u00df') return writer.append("SS");
  if (upper && character == U'\u0131') return writer.append("I");
  if (!upper && character == U'\u0130') return writer.append("i\xcc\x87");
  if (upper && character == kFinalSigma) character = kCapitalSigma;
  character = !upper && character == kCapitalSigma && ends_word ? kFinalSigma : change_case(character, upper);
  char bytes[4];
  writer.append({bytes, put_character(character, bytes)});
}

// Where element `index` of a dense tensor of `extents` lies in a view with these strides.
int64_t offset_of(int64_t index, const Shape& extents, const Shape& strides) {
  int64_t offset = 0;
  for (int axis = extents.rank() - 1; axis >= 0; index /= extents[axis--]) {
    offset += index % extents[axis] * strides[axis];
  }
  return offset;
}

int64_t broadcast_index(const Tensor& input, const Shape& shape, int64_t index) {
  return offset_of(index, shape, broadcast_strides(input.shape, shape));
}

// Moves `position` by up to `count` units, and returns by how many.
int64_t advance(std::string_view text, TextUnit unit, int64_t count, size_t& position) {
  int64_t moved = 0;
  for (; moved < count && position < text.size(); ++moved) {
    if (unit == TextUnit::kByte) {
      ++position;
    } else {
      next_character(text, position);
    }
  }
  return moved;
}

Status append_replacement(TextWriter& writer, std::string_view rest, const RegexMatcher& match, size_t groups) {
  for (size_t escape = 0; (escape = rest.find('\\')) != std::string_view::npos; rest.remove_prefix(escape + 2)) {
    writer.append(rest.substr(0, escape));
    const char name = escape + 1 < rest.size() ? rest[escape + 1] : '\0';
    const auto group = static_cast<size_t>(name - '0');
    if (name != '\\' && group >= groups) {
      return invalid_model("its replacement names a group that the pattern lacks; export the model again");
    }
    writer.append(name == '\\' ? "\\" : match.group(group));
  }
  writer.append(rest);
  return {};
}

}  // namespace

void TextWriter::append(std::string_view part) {
  if (status_.ok()) status_ = bytes_.append(call_.scratch(), part);
}

Status TextWriter::finish(Text& result) {
  RP_TRY(std::move(status_));
  RP_TRY(call_.heap().copy_text({bytes_.begin(), bytes_.size()}, result));
  bytes_.clear();
  return {};
}

size_t find_text(std::string_view text, std::string_view wanted, Pacer& pacer) {
  if (wanted.empty()) return 0;
  for (size_t at = 0; (at = text.find(wanted[0], at)) != std::string_view::npos; ++at) {
    if (!pacer.step(1 + std::ssize(wanted) / 16).ok()) break;
    if (text.substr(at).starts_with(wanted)) return at;
  }
  return std::string_view::npos;
}

Status start_string_map(HostCall& call, DataType result) {
  RP_TRY(call.expect(0, DataType::kString));
  return call.out(0).allocate(result, call.in(0)->shape);
}

Status ChangeCase::run(HostCall& call) const {
  RP_TRY(start_string_map(call, DataType::kString));
  TextWriter writer(call);
  Text* result = call.out(0).as<Text>();
  Pacer pacer;
  for (const Text& element : call.in(0)->span<Text>()) {
    RP_TRY(pacer.step(1 + static_cast<int64_t>(element.size)));
    const std::string_view text = element.view();
    char32_t previous = 0;
    for (size_t position = 0; position < text.size();) {
      if (!unicode && (text[position] & 0x80) != 0) {
        writer.append(text.substr(position++, 1));
        continue;
      }
      const char32_t character = next_character(text, position);
      size_t ahead = position;
      const bool ends_word = character == kCapitalSigma && has_case(previous) &&
                             (ahead == text.size() || !has_case(next_character(text, ahead)));
      append_in_case(writer, previous = character, upper, ends_word);
    }
    RP_TRY(writer.finish(*result++));
  }
  return {};
}

Status Strip::run(HostCall& call) const {
  RP_TRY(start_string_map(call, DataType::kString));
  Text* result = call.out(0).as<Text>();
  Pacer pacer;
  for (const Text& element : call.in(0)->span<Text>()) {
    RP_TRY(pacer.step(1 + static_cast<int64_t>(element.size)));
    std::string_view text = element.view();
    text = text.substr(0, text.find_last_not_of(kWhiteSpace) + 1);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(kWhiteSpace)));
    *result++ = {text.data(), text.size()};
  }
  return {};
}

Status Substring::run(HostCall& call) const {
  RP_TRY(call.expect(0, DataType::kString));
  Shape shape = call.in(0)->shape;
  for (const size_t input : {1, 2}) {
    RP_TRY(call.expect_integers(input));
    RP_TRY(broadcast_shapes(shape, call.in(input)->shape, shape));
  }
  RP_TRY(call.out(0).allocate(DataType::kString, shape));
  Pacer pacer;
  for (int64_t i = 0; i < shape.elements(); ++i) {
    const std::string_view text = call.in(0)->as<Text>()[broadcast_index(*call.in(0), shape, i)].view();
    RP_TRY(pacer.step(1 + std::ssize(text)));
    const int64_t position = integer_at(*call.in(1), broadcast_index(*call.in(1), shape, i));
    const int64_t count = integer_at(*call.in(2), broadcast_index(*call.in(2), shape, i));
    size_t end = 0;
    const int64_t length = advance(text, unit, INT64_MAX, end);
    if (position < -length || position > length) {
      return invalid_data("position {} is outside the string {}; check the inputs", position, Quoted{text});
    }
    size_t start = 0;
    advance(text, unit, position < 0 ? position + length : position, start);
    if (count >= 0) advance(text, unit, count, end = start);
    call.out(0).as<Text>()[i] = {text.data() + start, end - start};
  }
  return {};
}

Status RegexReplace::run(HostCall& call) const {
  RP_TRY(start_string_map(call, DataType::kString));
  RegexMatcher match(regex);
  RP_TRY(match.allocate(call.scratch()));
  TextWriter writer(call);
  Text* result = call.out(0).as<Text>();
  Pacer pacer;
  for (const Text& element : call.in(0)->span<Text>()) {
    RP_TRY(pacer.step(1 + static_cast<int64_t>(element.size)));
    const std::string_view text = element.view();
    size_t copied = 0;
    bool replaced = false;
    for (size_t from = 0; (everywhere || !replaced) && match.search(text, from);) {
      // An empty match right after another match doesn't count.
      if (replaced && match.end() == copied) {
        if (from == text.size()) break;
        next_character(text, from);
        continue;
      }
      writer.append(text.substr(copied, match.start() - copied));
      RP_TRY(append_replacement(writer, replacement, match, regex.groups));
      from = copied = match.end();
      replaced = true;
    }
    writer.append(text.substr(copied));
    RP_TRY(writer.finish(*result++));
  }
  return {};
}

Status JoinStrings::run(HostCall& call) const {
  Shape shape;
  for (size_t input = 0; input < call.input_count(); ++input) {
    RP_TRY(call.expect(input, DataType::kString));
    RP_TRY(broadcast_shapes(shape, call.in(input)->shape, shape));
  }
  RP_TRY(call.out(0).allocate(DataType::kString, shape));
  TextWriter writer(call);
  Pacer pacer;
  for (int64_t i = 0; i < shape.elements(); ++i) {
    RP_TRY(pacer.step(static_cast<int64_t>(call.input_count())));
    for (size_t input = 0; input < call.input_count(); ++input) {
      if (input != 0) writer.append(separator);
      writer.append(call.in(input)->as<Text>()[broadcast_index(*call.in(input), shape, i)].view());
    }
    RP_TRY(writer.finish(call.out(0).as<Text>()[i]));
  }
  return {};
}

Status JoinAlongAxes::run(HostCall& call) const {
  RP_TRY(call.expect(0, DataType::kString));
  const Tensor& strings = *call.in(0);
  const Shape strides = strings.shape.strides();
  Shape axes;
  RP_TRY(call.read_integers(1, axes));
  Shape kept = strings.shape;
  Shape joined;
  Shape joined_strides;
  uint32_t mask = 0;
  for (const int64_t given : axes) {
    int axis = 0;
    RP_TRY(resolve_axis(given, strings.rank(), axis));
    joined.insert(0, std::exchange(kept[axis], 1));
    joined_strides.insert(0, strides[axis]);
    mask |= 1U << axis;
  }
  RP_TRY(call.out(0).allocate(DataType::kString, keep_dims ? kept : kept.without(mask)));
  TextWriter writer(call);
  Pacer pacer;
  for (int64_t i = 0; i < kept.elements(); ++i) {
    RP_TRY(pacer.step());
    for (int64_t part = 0; part < joined.elements(); ++part) {
      RP_TRY(pacer.step());
      if (part != 0) writer.append(separator);
      writer.append(strings.as<Text>()[offset_of(i, kept, strides) + offset_of(part, joined, joined_strides)].view());
    }
    RP_TRY(writer.finish(call.out(0).as<Text>()[i]));
  }
  return {};
}

}  // namespace rp::ops
