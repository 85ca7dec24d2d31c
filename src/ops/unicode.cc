#include "ops/unicode.h"

#include "base/elements.h"
#include "base/utf8.h"
#include "base/watch.h"
#include "graph/host_call.h"
#include "ops/ragged.h"

namespace rp::ops {
namespace {

char32_t valid_or_replaced(int64_t code) {
  const bool is_valid = code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  const bool is_noncharacter = (code >= 0xfdd0 && code <= 0xfdef) || (code & 0xfffe) == 0xfffe;
  return is_valid && !is_noncharacter ? static_cast<char32_t>(code) : 0xfffd;
}

// As Unicode recommends, the longest start of a valid sequence is replaced as a whole.
char32_t decode(std::string_view text, size_t& position) {
  const size_t start = position;
  const auto lead = static_cast<uint8_t>(text[position++]);
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return 0xfffd;
  int least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  int most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  for (int left = std::countl_one(lead) - 1; left > 0; --left, ++position, least = 0x80, most = 0xbf) {
    const int byte = position < text.size() ? static_cast<uint8_t>(text[position]) : 0;
    if (byte < least || byte > most) return 0xfffd;
  }
  position = start;
  return next_character(text, position);
}

}  // namespace

Status DecodeUnicode::run(HostCall& call) const {
  RP_TRY(call.expect(0, DataType::kString));
  const std::span<const Text> strings = call.in(0)->span<Text>();
  RP_TRY(call.allocate_indices(0, DataType::kInt64, {std::ssize(strings) + 1}));
  int64_t count = 0;
  Pacer pacer;
  for (size_t i = 0; i <= strings.size(); ++i) {
    set_integer(call.out(0), static_cast<int64_t>(i), count);
    for (size_t position = 0; i < strings.size() && position < strings[i].size; ++count) {
      RP_TRY(pacer.step());
      decode(strings[i].view(), position);
    }
  }
  const bool has_offsets = call.output_count() == 3;
  RP_TRY(call.out(1).allocate(DataType::kInt32, {count}));
  if (has_offsets) RP_TRY(call.out(2).allocate(DataType::kInt64, {count}));
  int64_t next = 0;
  for (const Text& text : strings) {
    for (size_t position = 0; position < text.size; ++next) {
      RP_TRY(pacer.step());
      if (has_offsets) call.out(2).as<int64_t>()[next] = static_cast<int64_t>(position);
      call.out(1).as<int32_t>()[next] = static_cast<int32_t>(decode(text.view(), position));
    }
  }
  return {};
}

Status EncodeUnicode::run(HostCall& call) const {
  RP_TRY(call.expect(0, DataType::kInt32, 1));
  const Tensor& codes = *call.in(0);
  const Tensor& splits = *call.in(1);
  RP_TRY(check_row_splits(splits, codes.elements()));
  RP_TRY(call.out(0).allocate(DataType::kString, {splits.elements() - 1}));
  std::span<char> bytes;
  RP_TRY(call.heap().allocate(4 * codes.elements() + 1, bytes));
  char* end = bytes.data();
  for (int64_t row = 0; row + 1 < splits.elements(); ++row) {
    const char* start = end;
    for (int64_t i = integer_at(splits, row), stop = integer_at(splits, row + 1); i < stop; ++i) {
      end = put_character(valid_or_replaced(codes.as<int32_t>()[i]), end);
    }
    call.out(0).as<Text>()[row] = {start, static_cast<size_t>(end - start)};
  }
  return {};
}

}  // namespace rp::ops
