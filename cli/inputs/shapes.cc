#include "inputs/shapes.h"

#include <algorithm>

#include "support/failure.h"
#include "support/text.h"

namespace cli {

std::optional<Dims> parse_shape(std::string_view text) {
  Dims dims;
  for (const std::string& part : split(text, ',')) {
    const std::optional<int64_t> size = parse_integer(trimmed(part));
    if (!size || *size < 0) return {};
    dims.push_back(*size);
  }
  return dims;
}

std::optional<size_t> find_input(redpoll::Runner& runner, std::string_view name) {
  for (size_t i = 0; i < runner.input_count(); ++i) {
    if (runner.input_name(i) == name || runner.input(i).value().name() == name) return i;
  }
  return {};
}

std::vector<std::optional<Dims>> read_shapes(const std::vector<std::string>& shapes, redpoll::Runner& runner) {
  std::vector<std::optional<Dims>> given(runner.input_count());
  for (size_t i = 0; i < shapes.size(); ++i) {
    const std::string_view shape = shapes[i];
    const size_t equals = shape.rfind('=');
    const std::optional<size_t> position = equals == shape.npos ? i : find_input(runner, shape.substr(0, equals));
    const std::optional<Dims> dims = parse_shape(shape.substr(equals + 1));
    if (!dims) fail<UsageError>("--shape {} is no shape; write it as 1,224,224,3 or NAME=1,224,224,3", shape);
    if (!position || *position >= given.size()) {
      fail<UsageError>("the model has no input for --shape {}; `redpoll inspect` lists them", shape);
    }
    given[*position] = dims;
  }
  return given;
}

void apply_shapes(const std::vector<std::string>& shapes, redpoll::Runner& runner, Notes& notes) {
  const std::vector<std::optional<Dims>> given = read_shapes(shapes, runner);
  for (size_t i = 0; i < given.size(); ++i) {
    const redpoll::Tensor tensor = runner.input(i).value();
    if (given[i]) tensor.resize(*given[i]).value();
    const auto declared = tensor.declared_dims();
    if (given[i] || declared.empty() || std::ranges::count(declared.subspan(1), -1) == 0) continue;
    notes.add("input \"{}\" has open sizes, and is taken as [{}]; --shape gives others", runner.input_name(i),
              comma_separated(tensor.dims()));
  }
}

}  // namespace cli
