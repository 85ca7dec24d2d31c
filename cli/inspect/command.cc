#include "inspect/command.h"

#include "inputs/shapes.h"
#include "inspect/page.h"
#include "inspect/summary.h"
#include "support/files.h"

namespace cli {

void inspect_command(const InspectArguments& arguments) {
  check_target("--html", arguments.html, {arguments.model.path});
  const ModelFile file(arguments.model);
  Session session(file);
  Notes notes;
  apply_shapes(arguments.shapes, session.runner(), notes);
  const Summary summary = summarize(session, notes);
  if (!summary.problem.empty() && file.model().check_operators() && arguments.shapes.empty()) {
    notes.add("if the model leaves its inputs' shapes open, give them with --shape");
  }
  if (summary.engine.is_gpu() && summary.statistics.partial) {
    notes.add(
        "loops, branches and shapes that depend on data are placed when they first run; see `redpoll run --placement`");
  }
  if (arguments.html) write_file(*arguments.html, make_page(to_json(summary), {}));
  if (arguments.json) return to_json(summary).print();
  print_summary(summary, !arguments.model.backend.empty(), arguments.operators);
}

}  // namespace cli
