#include "api/options.h"

#include <charconv>
#include <string_view>

#include "api/report.h"

namespace rp {
namespace {

constexpr int kMostThreads = 1024;

bool parse_backend(std::string_view text, redpoll_options& options) {
  if (text != "cpu" && text != "reference") return false;
  options.backend = text == "cpu" ? redpoll_options::Backend::kCpu : redpoll_options::Backend::kReference;
  return true;
}

bool parse_threads(std::string_view text, redpoll_options& options) {
  int count = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), count);
  if (failure != std::errc() || end != text.end() || count < 0 || count > kMostThreads) return false;
  options.threads = count;
  return true;
}

template <bool redpoll_options::*kField>
bool parse_flag(std::string_view text, redpoll_options& options) {
  if (text != "true" && text != "false") return false;
  options.*kField = text == "true";
  return true;
}

template <std::vector<std::string> ImportOptions::*kField>
bool parse_names(std::string_view text, redpoll_options& options) {
  std::vector<std::string> names;
  for (size_t start = 0, end = 0; end < text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    if (names.emplace_back(text.substr(start, end - start)).empty()) return false;
  }
  options.import.*kField = std::move(names);
  return true;
}

// Every binding sets options through this one table.
struct Option {
  const char* name;
  const char* allowed;
  bool (*parse)(std::string_view text, redpoll_options& options);
};
constexpr Option kOptions[] = {
    {"backend", R"("cpu" or "reference")", &parse_backend},
    {"threads", "a count up to 1024, or 0 for all processors", &parse_threads},
    {"preserve_tensors", R"("true" or "false")", &parse_flag<&redpoll_options::preserve_tensors>},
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
