#include <fmt/core.h>

#include <algorithm>

#include "run/results.h"
#include "support/text.h"

namespace cli {
namespace {

constexpr size_t kValuesShown = 8;

std::string name_of(const Class& what) { return printable(what.name()); }

std::string detections_text(const std::vector<Detection>& detections) {
  if (detections.empty()) return "nothing detected; a lower --threshold shows less certain detections\n";
  size_t width = 0;
  for (const Detection& detection : detections) width = std::max(width, name_of(detection.what).size());
  std::string text;
  for (const auto& [what, left, top, right, bottom] : detections) {
    text += fmt::format("{:7.3f}  {:{}}  left {:.3f}  top {:.3f}  right {:.3f}  bottom {:.3f}\n", what.score,
                        name_of(what), width, left, top, right, bottom);
  }
  return text;
}

std::string output_text(const Output& output) {
  const Array& array = output.array;
  const size_t count = std::max(output.values.size(), array.strings.size());
  std::string text = fmt::format("{}: {}{}", printable(output.name), describe(array.type, array.dims),
                                 output.quantized ? ", dequantised" : "");
  for (size_t i = 0; i < std::min(count, kValuesShown); ++i) {
    text += i == 0 ? "\n  " : " ";
    if (array.type == REDPOLL_STRING) {
      text += fmt::format("\"{}\"", printable(array.strings[i]));
    } else if (is_integer(array.type) && !output.quantized) {
      text += fmt::format("{}", output.values[i]);
    } else {
      text += fmt::format("{:g}", output.values[i]);
    }
  }
  if (count > kValuesShown && !output.values.empty()) {
    const auto [least, greatest] = std::ranges::minmax(output.values);
    return text + fmt::format(" ... (from {:g} to {:g})\n", least, greatest);
  }
  return text + (count > kValuesShown ? " ...\n" : "\n");
}

}  // namespace

std::string to_text(const Results& results) {
  if (results.detections) return detections_text(*results.detections);
  std::string text;
  if (results.classes) {
    for (const Class& what : *results.classes) text += fmt::format("{:7.3f}  {}\n", what.score, name_of(what));
  } else {
    for (const Output& output : results.outputs) text += output_text(output);
  }
  return text;
}

}  // namespace cli
