#include "ops/string_convert.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/elements.h"
#include "base/fingerprint.h"
#include "base/utf8.h"
#include "base/watch.h"
#include "graph/host_call.h"
#include "graph/input_checks.h"

namespace rp::ops {
namespace {

bool parse(const char* text, size_t size, const Tensor& result, int64_t index) {
  char* end = nullptr;
  errno = 0;
  if (is_float(result.type.data)) {
    set_real(result, index, std::strtod(text, &end));
  } else {
    const int64_t value = std::strtoll(text, &end, 10);
    const IntegerRange range = integer_range(result.type.data);
    if (errno != 0 || value < range.min || value > range.max) return false;
    set_integer(result, index, value);
  }
  return end != text && std::string_view(end, text + size).find_first_not_of(kWhiteSpace) == std::string_view::npos;
}

}  // namespace

Status StringLength::run(HostCall& call) const {
  RP_TRY(start_string_map(call, DataType::kInt32));
  auto* result = call.out(0).as<int32_t>();
  Pacer pacer;
  for (const Text& text : call.in(0)->span<Text>()) {
    RP_TRY(pacer.step(1 + static_cast<int64_t>(text.size)));
    size_t length = unit == TextUnit::kByte ? text.size : 0;
    for (size_t position = length; position < text.size; ++length) next_character(text.view(), position);
    *result++ = static_cast<int32_t>(length);
  }
  return {};
}

Status HashBucket::run(HostCall& call) const {
  if (buckets < 1) return invalid_model("it has {} buckets; export the model again", buckets);
  RP_TRY(start_string_map(call, DataType::kInt64));
  auto* result = call.out(0).as<uint64_t>();
  Pacer pacer;
  for (const Text& text : call.in(0)->span<Text>()) {
    RP_TRY(pacer.step(1 + static_cast<int64_t>(text.size)));
    *result++ = fingerprint64(text.view()) % static_cast<uint64_t>(buckets);
  }
  return {};
}

Status RegexMatches::run(HostCall& call) const {
  RP_TRY(start_string_map(call, DataType::kBool));
  RegexMatcher match(regex);
  RP_TRY(match.allocate(call.scratch()));
  auto* result = call.out(0).as<bool>();
  Pacer pacer;
  for (const Text& text : call.in(0)->span<Text>()) {
    RP_TRY(pacer.step(1 + static_cast<int64_t>(text.size)));
    *result++ = match.search(text.view(), 0);
  }
  return {};
}

Status ParseNumber::run(HostCall& call) const {
  if (!is_float(type) && !is_integer(type)) return unsupported("it can't read {} values from text", type);
  RP_TRY(start_string_map(call, type));
  HeapVector<char> terminated;
  Pacer pacer;
  for (int64_t i = 0; const Text& text : call.in(0)->span<Text>()) {
    RP_TRY(pacer.step(1 + static_cast<int64_t>(text.size)));
    terminated.clear();
    RP_TRY(terminated.append(call.scratch(), text.view()));
    RP_TRY(terminated.push_back(call.scratch(), '\0'));
    if (!parse(terminated.begin(), text.size, call.out(0), i++)) {
      return invalid_data("{} is not a number that fits {}; check the inputs", Quoted{text.view()}, type);
    }
  }
  return {};
}

Status PrintNumber::run(HostCall& call) const {
  constexpr int64_t kWidest = 256;
  const Tensor& numbers = *call.in(0);
  const DataType type = numbers.type.data;
  if (type == DataType::kString) return call.out(0).assign(numbers);
  RP_TRY(check_numbers(&numbers, 0, false, false));
  if (width > kWidest || precision > kWidest) return unsupported("it can't print more than {} digits", kWidest);
  RP_TRY(call.out(0).allocate(DataType::kString, numbers.shape));
  char pattern[16];
  const char flags[] = {std::string_view(" +-0#").find(flag) != std::string_view::npos ? flag : '\0', '\0'};
  const char real[] = {conversion, '\0'};
  std::snprintf(pattern, sizeof pattern, "%%%s*.*%s", flags, is_float(type) ? real : "lld");
  const auto least = static_cast<int>(std::max<int64_t>(width, 0));
  const auto digits = static_cast<int>(is_float(type) ? std::max<int64_t>(precision, -1) : -1);
  Pacer pacer;
  for (int64_t i = 0; Text & result : call.out(0).span<Text>()) {
    RP_TRY(pacer.step(16));
    char text[4 * kWidest];
    if (type == DataType::kBool) {
      std::snprintf(text, sizeof text, "%s", integer_at(numbers, i) != 0 ? "true" : "false");
    } else if (is_float(type)) {
      std::snprintf(text, sizeof text, pattern, least, digits, real_at(numbers, i));
    } else {
      std::snprintf(text, sizeof text, pattern, least, digits, static_cast<long long>(integer_at(numbers, i)));
    }
    RP_TRY(call.heap().copy_text(text, result));
    ++i;
  }
  return {};
}

}  // namespace rp::ops
