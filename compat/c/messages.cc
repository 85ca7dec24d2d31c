#include "c/messages.h"

#include <charconv>
#include <string_view>

#include "c/model_file.h"
#include "delegates/reporter.h"
#include "tensorflow/lite/builtin_ops.h"

namespace compat {
namespace {

// The engine's message lists them in quotes.
std::string missing_operator_phrases(const redpoll_model* model, const std::string& message) {
  std::string phrases;
  for (const FileOperator& op : ModelFile(model).operators()) {
    const std::string_view name = op.name;
    const bool flex = op.code == kTfLiteBuiltinCustom && name.starts_with("Flex");
    const auto listed = [&](size_t skipped) { return message.find(text("\"%s\"", op.name + skipped)) != message.npos; };
    if (!listed(0) && !(flex && listed(4))) continue;
    const std::string phrase = op.code != kTfLiteBuiltinCustom ? missing_builtin_phrase(op.name, op.version)
                               : flex ? text("Select TensorFlow op(s) that this library lacks: %s.", op.name)
                                      : text("Encountered unresolved custom op: %s.", op.name);
    if (phrases.find(phrase) == phrases.npos) phrases += phrase + '\n';
  }
  return phrases;
}

// The engine's message starts with: node 12 (SPACE_TO_DEPTH, output ...
std::string failed_node_phrase(std::string_view message, const char* stage) {
  constexpr std::string_view kStart = "node ";
  if (!message.starts_with(kStart)) return {};
  size_t node = 0;
  const auto [end, failure] = std::from_chars(message.data() + kStart.size(), message.data() + message.size(), node);
  const std::string_view rest = message.substr(static_cast<size_t>(end - message.data()));
  if (failure != std::errc() || !rest.starts_with(" (")) return {};
  const std::string name(rest.substr(2, rest.find_first_of(",)") - 2));
  return text("\nNode number %zu (%s) failed to %s.", node, name.c_str(), stage);
}

}  // namespace

std::string missing_builtin_phrase(const char* name, int version) {
  return text("Didn't find op for builtin opcode '%s' version '%d'.", name, version);
}

std::string explain_failure(const redpoll_model* model, redpoll_status status, const char* stage) {
  const std::string message = redpoll_last_error();
  const std::string node = failed_node_phrase(message, stage);
  const bool missing = node.empty() && (status == REDPOLL_UNSUPPORTED || status == REDPOLL_UNRESOLVED_OPS);
  return missing ? missing_operator_phrases(model, message) + message : message + node;
}

}  // namespace compat
