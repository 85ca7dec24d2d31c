#include "api/options.h"

#include <algorithm>
#include <string_view>

#include "api/report.h"

namespace rp {
namespace {

constexpr uint32_t kMostThreads = 1024;

// In the order of each enum.
constexpr const char* kBackends[] = {"cpu", "reference", "gpu", "vulkan", "opencl", "gles"};
constexpr const char* kPrecisions[] = {"", "fp32", "fp16"};
constexpr const char* kPriorities[] = {"max_precision", "min_memory_usage", "min_latency"};
constexpr const char* kUsages[] = {"fast_single_answer", "sustained_speed"};

// The count of the names, if it is none of them.
size_t position_among(std::span<const char* const> names, std::string_view text) {
  size_t position = 0;
  while (position < names.size() && text != names[position]) ++position;
  return position;
}

template <class Enum>
bool parse_enum(std::string_view text, std::span<const char* const> names, Enum& value) {
  const size_t position = position_among(names, text);
  if (position < names.size()) value = static_cast<Enum>(position);
  return position < names.size();
}

// A failure leaves `number` as it was. std::from_chars would bring tables for every base.
bool parse_number(std::string_view text, uint32_t most, uint32_t& number) {
  uint64_t value = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') return false;
    value = value * 10 + static_cast<uint64_t>(digit - '0');
    if (value > most) return false;
  }
  if (!text.empty()) number = static_cast<uint32_t>(value);
  return !text.empty();
}

template <auto kField, const auto& kNames>
bool parse_choice(std::string_view text, redpoll_options& options) {
  return parse_enum(text, kNames, options.*kField);
}

template <auto kField, const auto& kNames>
std::string show_choice(const redpoll_options& options) {
  return kNames[static_cast<size_t>(options.*kField)];
}

template <bool redpoll_options::*kField>
std::string show_flag(const redpoll_options& options) {
  return options.*kField ? "true" : "false";
}

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> parts;
  for (size_t start = 0, end = 0; end < text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    parts.emplace_back(text.substr(start, end - start));
  }
  return parts;
}

// Those that aren't named follow in their usual order.
bool parse_priorities(std::string_view text, redpoll_options& options) {
  auto order = redpoll_options().priorities;
  auto* next = order.begin();
  for (const std::string& name : split_at_commas(text)) {
    redpoll_options::Priority priority{};
    if (!parse_enum(name, kPriorities, priority)) return false;
    auto* found = std::ranges::find(next, order.end(), priority);
    if (found == order.end()) return false;
    for (; found != next; --found) std::swap(found[-1], found[0]);
    ++next;
  }
  options.priorities = order;
  return true;
}

std::string show_priorities(const redpoll_options& options) {
  const auto name = [&](size_t rank) { return kPriorities[static_cast<size_t>(options.priorities[rank])]; };
  return format("{},{},{}", name(0), name(1), name(2));
}

bool parse_device(std::string_view text, redpoll_options& options) {
  uint32_t index = 0;
  if (!text.empty() && !parse_number(text, UINT16_MAX, index)) return false;
  options.device = text.empty() ? std::nullopt : std::optional<size_t>(index);
  return true;
}

bool parse_backend(std::string_view text, redpoll_options& options) {
  if (!parse_enum(text, kBackends, options.backend)) return false;
  options.adopted.reset();
  return true;
}

bool parse_cache_dir(std::string_view text, redpoll_options& options) {
  options.cache_dir = text;
  return true;
}

bool parse_threads(std::string_view text, redpoll_options& options) {
  uint32_t count = 0;
  if (!parse_number(text, kMostThreads, count)) return false;
  options.threads = static_cast<int>(count);
  return true;
}

template <uint32_t redpoll_options::*kField>
bool parse_count(std::string_view text, redpoll_options& options) {
  return parse_number(text, UINT32_MAX, options.*kField);
}

template <uint32_t redpoll_options::*kField>
std::string show_count(const redpoll_options& options) {
  return format("{}", options.*kField);
}

template <uint32_t GraphLimits::*kField, uint32_t kMost = UINT32_MAX>
bool parse_limit(std::string_view text, redpoll_options& options) {
  return parse_number(text, kMost, options.import.limits.*kField);
}

template <bool redpoll_options::*kField>
bool parse_flag(std::string_view text, redpoll_options& options) {
  if (text != "true" && text != "false") return false;
  options.*kField = text == "true";
  return true;
}

template <std::vector<std::string> ImportOptions::*kField>
bool parse_names(std::string_view text, redpoll_options& options) {
  std::vector<std::string> names = split_at_commas(text);
  if (std::ranges::any_of(names, [](const std::string& name) { return name.empty(); })) return false;
  options.import.*kField = std::move(names);
  return true;
}

bool parse_fp32_operators(std::string_view text, redpoll_options& options) {
  options.fp32_operators = split_at_commas(text);
  return true;
}

std::string show_fp32_operators(const redpoll_options& options) {
  std::string text;
  for (const std::string& name : options.fp32_operators) text += format(text.empty() ? "{}" : ",{}", name);
  return text;
}

// Every binding sets options through this one table.
struct Option {
  const char* name;
  const char* allowed;
  bool (*parse)(std::string_view text, redpoll_options& options);
  std::string (*show)(const redpoll_options& options) = nullptr;  // Null for an option of loading.
};
using O = redpoll_options;
constexpr Option kOptions[] = {
    {"backend", R"("cpu", "reference", "gpu", "vulkan", "opencl" or "gles")", &parse_backend,
     &show_choice<&O::backend, kBackends>},
    {"threads", "a count up to 1024, or 0 for all fast processors", &parse_threads,
     [](const O& o) { return format("{}", o.threads); }},
    {"preserve_tensors", R"("true" or "false")", &parse_flag<&O::preserve_tensors>, &show_flag<&O::preserve_tensors>},
    {"device", "an index that `redpoll devices` lists", &parse_device,
     [](const O& o) { return o.device ? format("{}", *o.device) : std::string(); }},
    {"fallback", R"("true" or "false")", &parse_flag<&O::fallback>, &show_flag<&O::fallback>},
    {"precision", R"("fp32" or "fp16")", &parse_choice<&O::precision, kPrecisions>,
     &show_choice<&O::precision, kPrecisions>},
    {"fp32_operators", "operators with commas between them", &parse_fp32_operators, &show_fp32_operators},
    {"priorities", R"("min_latency", "min_memory_usage" and "max_precision", each at most once, with commas between)",
     &parse_priorities, &show_priorities},
    {"usage", R"("fast_single_answer" or "sustained_speed")", &parse_choice<&O::usage, kUsages>,
     &show_choice<&O::usage, kUsages>},
    {"cache_dir", "a folder", &parse_cache_dir, [](const O& o) { return o.cache_dir; }},
    {"deadline_ms", "a whole number of milliseconds below 2^32, or 0 for none", &parse_count<&O::deadline_ms>,
     &show_count<&O::deadline_ms>},
    {"memory_limit_mb", "a whole number of megabytes below 2^32, or 0 for the machine's memory",
     &parse_count<&O::memory_limit_mb>, &show_count<&O::memory_limit_mb>},
    {"max_nodes", "a count of operators and tensors", &parse_limit<&GraphLimits::max_nodes>},
    {"max_nesting", "a depth up to 128", &parse_limit<&GraphLimits::max_nesting, GraphLimits::kDeepestNesting>},
    {"max_folded_mb", "a whole number of megabytes", &parse_limit<&GraphLimits::max_folded_mb>},
    {"input_names", "names with commas between them", &parse_names<&ImportOptions::input_names>},
    {"output_names", "names with commas between them", &parse_names<&ImportOptions::output_names>},
};

Status set_option(redpoll_options& options, std::string_view name, std::string_view value) {
  std::string names;
  for (const Option& option : kOptions) {
    if (name == option.name) {
      if (option.parse(value, options)) return {};
      return invalid_argument("option {} can't be {}; use {}", name, Quoted{value}, option.allowed);
    }
    names += format(names.empty() ? "{}" : ", {}", option.name);
  }
  return invalid_argument("there is no option {}; the options are {}", Quoted{name}, names);
}

}  // namespace

Status get_option(const redpoll_options& options, std::string_view name, std::string& value) {
  const auto* found = std::ranges::find_if(kOptions, [&](const Option& o) { return name == o.name; });
  if (found == std::end(kOptions) || found->show == nullptr)
    return invalid_argument("a runner has no option {}", Quoted{name});
  value = found->show(options);
  return {};
}

const char* backend_name(redpoll_options::Backend backend) { return kBackends[static_cast<size_t>(backend)]; }

}  // namespace rp

redpoll_status redpoll_options_create(redpoll_options** options) {
  if (options == nullptr) return rp::report_null(__func__);
  *options = new redpoll_options;
  return REDPOLL_OK;
}

redpoll_status redpoll_options_set(redpoll_options* options, const char* name, const char* value) {
  if (options == nullptr || name == nullptr || value == nullptr) return rp::report_null(__func__);
  return rp::report(rp::set_option(*options, name, value));
}

void redpoll_options_free(redpoll_options* options) { delete options; }
