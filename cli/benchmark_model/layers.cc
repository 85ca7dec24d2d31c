#include "benchmark_model/layers.h"

#include <algorithm>

#include "benchmark_model/log.h"
#include "inputs/seeded.h"
#include "inputs/shapes.h"
#include "support/failure.h"
#include "support/files.h"

namespace cli {
namespace {

// The user's names for the inputs, and the model's own.
using Names = std::vector<std::pair<std::string, size_t>>;

Names read_names(const Settings& settings, redpoll::Runner& runner) {
  Names names;
  for (const std::string& name : split(settings.input_layers, ',')) {
    std::optional<size_t> position = find_input(runner, name);
    if (!position) {
      position = names.size();
      if (*position >= runner.input_count()) fail("the model has no input \"{}\"; `redpoll inspect` lists them", name);
      log_problem("WARN", fmt::format("Tensor # {} is named {} but flags call it {}", *position,
                                      runner.input_name(*position), name));
    }
    names.emplace_back(name, *position);
  }
  const std::vector<std::string> shapes = split(settings.input_shapes, ':');
  if (!names.empty() && !shapes.empty() && shapes.size() != names.size()) {
    fail(
        "--input_layer has {} names but --input_layer_shape has {} shapes; give one for each, with colons between them",
        names.size(), shapes.size());
  }
  for (size_t i = 0; i < runner.input_count(); ++i) names.emplace_back(runner.input_name(i), i);
  return names;
}

// A colon within a name may be doubled.
std::optional<size_t> position_named(const Names& names, std::string name) {
  for (size_t at = 0; (at = name.find("::", at)) != name.npos;) name.erase(at++, 1);
  const auto found = std::ranges::find(names, name, &Names::value_type::first);
  return found != names.end() ? std::optional(found->second) : std::nullopt;
}

// "a,1,2:b,0,254"
std::vector<std::optional<IntegerRange>> read_ranges(std::string_view text, const Names& names, size_t inputs) {
  std::vector<std::optional<IntegerRange>> ranges(inputs);
  const auto next = [&](char separator) {
    const std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
  };
  while (!text.empty()) {
    const std::optional<size_t> position = position_named(names, std::string(next(',')));
    const std::optional<int64_t> least = parse_integer(next(',')), greatest = parse_integer(next(':'));
    if (!position || !least || !greatest || *least > *greatest) {
      fail("--input_layer_value_range takes NAME,LOW,HIGH for inputs of the model, with colons between them");
    }
    ranges[*position] = {*least, *greatest};
  }
  return ranges;
}

// "name:path", where both may hold colons.
void feed_raw_file(const std::string& entry, const Names& names, redpoll::Runner& runner) {
  for (size_t colon = entry.rfind(':'); colon != entry.npos && colon > 0; colon = entry.rfind(':', colon - 1)) {
    const std::optional<size_t> position = position_named(names, entry.substr(0, colon));
    if (!position) continue;
    const redpoll::Tensor tensor = runner.input(*position).value();
    const std::string path = entry.substr(colon + 1);
    Array array{tensor.type(), Dims(tensor.dims().begin(), tensor.dims().end()), read_file(path)};
    const bool is_text = array.type == REDPOLL_STRING;
    const size_t wanted = is_text ? tensor.element_count() : redpoll_tensor_byte_size(tensor.handle());
    if (is_text) array.strings = split(array.bytes, '\0');
    if (array.strings.size() == wanted + 1 && array.strings.back().empty()) array.strings.pop_back();
    if (const size_t found = is_text ? array.strings.size() : array.bytes.size(); found != wanted) {
      fail("input \"{}\" is {} and takes {} {}, but {} has {}; give its raw values", tensor.name(),
           describe(array.type, array.dims), wanted, is_text ? "strings that end in a zero byte" : "bytes", path,
           found);
    }
    return write_tensor(tensor, array);
  }
  fail("--input_layer_value_files takes NAME:FILE for inputs of the model, not {}", entry);
}

}  // namespace

void feed_layers(const Settings& settings, redpoll::Runner& runner) {
  const Names names = read_names(settings, runner);
  const std::vector<std::string> shapes = split(settings.input_shapes, ':');
  if (shapes.size() > runner.input_count())
    fail("--input_layer_shape has {} shapes but the model has {} inputs", shapes.size(), runner.input_count());
  for (size_t i = 0; i < shapes.size(); ++i) {
    const std::optional<Dims> dims = parse_shape(shapes[i]);
    if (!dims) fail("--input_layer_shape has {}, which is no shape; write it as 1,224,224,3", shapes[i]);
    runner.input(names[i].second).value().resize(*dims).value();
  }
  const auto ranges = read_ranges(settings.input_ranges, names, runner.input_count());
  for (size_t i = 0; i < ranges.size(); ++i) write_seeded(runner.input(i).value(), 0, ranges[i]);
  for (const std::string& entry : split(settings.input_files, ',')) feed_raw_file(entry, names, runner);
}

}  // namespace cli
