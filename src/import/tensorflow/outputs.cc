#include "import/tensorflow/outputs.h"

#include "base/integer.h"

namespace rp::tensorflow {
namespace {

struct Output {
  std::string_view name;
  std::string_view type;
  int64_t first = 0;
  int64_t end = 0;
};

// Cuts off the separator and what follows, and returns the latter.
std::string_view cut_at(std::string_view& text, char separator) {
  const size_t place = std::min(text.find(separator), text.size());
  const std::string_view tail = text.substr(std::min(place + 1, text.size()));
  text = text.substr(0, place);
  return tail;
}

// The output that has this name or holds this position; if there is none, an empty one after the last.
Output find_output(std::string_view rest, const NodeDef& node, std::string_view name, int64_t position) {
  for (int64_t first = 0;;) {
    if (rest.empty()) return {.first = first, .end = first};
    Output output{.name = rest, .first = first};
    rest = cut_at(output.name, ' ');
    const std::string_view count = cut_at(output.name, '*');
    output.type = cut_at(output.name, ':');
    if (output.type.empty()) std::swap(output.name, output.type);
    first = output.end = saturating_add(first, count.empty() ? 1 : node.count(count));
    if (position < output.end || (!name.empty() && (output.name.empty() || output.name == name))) return output;
  }
}

DataType type_named(std::string_view name) {
  for (int type = 1; type < kDataTypeCount; ++type) {
    if (name == type_name(static_cast<DataType>(type))) return static_cast<DataType>(type);
  }
  return DataType::kUnknown;
}

}  // namespace

int64_t output_count(const OperatorEntry& entry, const NodeDef& node) {
  return find_output(entry.outputs, node, {}, INT64_MAX).end;
}

int64_t output_position(const OperatorEntry& entry, const NodeDef& node, std::string_view name) {
  return find_output(entry.outputs, node, name, INT64_MAX).first;
}

DataType output_type(const OperatorEntry& entry, const NodeDef& node, int64_t position) {
  Output output = find_output(entry.outputs, node, {}, position);
  const std::string_view fallback = cut_at(output.type, '=');
  return node.type(output.type, type_named(fallback.empty() ? output.type : fallback),
                   static_cast<size_t>(position - output.first));
}

}  // namespace rp::tensorflow
