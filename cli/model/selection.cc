#include "model/selection.h"

#include <set>

#include "support/failure.h"
#include "support/json.h"
#include "support/terminal.h"

namespace cli {
namespace {

void add_needs(const ModelArguments& arguments, std::set<std::string>& selection) {
  const ModelFile file(arguments);
  redpoll_options* created = nullptr;
  if (redpoll_options_create(&created) != REDPOLL_OK) throw std::bad_alloc();
  const std::unique_ptr<redpoll_options, void (*)(redpoll_options*)> options(created, redpoll_options_free);
  const char* text = nullptr;
  int exact = 0;
  if (redpoll_options_set(created, "input_names", arguments.input_names.c_str()) != REDPOLL_OK ||
      redpoll_options_set(created, "output_names", arguments.output_names.c_str()) != REDPOLL_OK ||
      redpoll_model_selection(file.model().handle(), created, &text, &exact) != REDPOLL_OK) {
    fail("{}: {}", arguments.path, redpoll_last_error());
  }
  if (exact == 0)
    tell("note", fmt::format("{}: trial runs did not reach every operator, so all kernels stay", arguments.path));
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1))
    selection.emplace(rest.substr(0, rest.find('\n')));
}

}  // namespace

void select_command(const SelectArguments& arguments) {
  std::set<std::string> selection;
  for (ModelArguments model = arguments.model; const std::string& path : arguments.paths) {
    model.path = path;
    add_needs(model, selection);
  }
  if (arguments.json) return Json::object({{"selection", std::vector(selection.begin(), selection.end())}}).print();
  fmt::print("# Redpoll selection, for -DREDPOLL_MODELS\n");
  for (const std::string& line : selection) fmt::print("{}\n", line);
}

}  // namespace cli
