#include "run/command.h"

#include "formats/npz.h"
#include "model/devices.h"
#include "run/drawing.h"
#include "run/results.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace cli {
namespace {

void save_outputs(const std::vector<Output>& outputs, const std::string& path, Notes& notes) {
  NpzWriter archive;
  for (const Output& output : outputs) {
    const std::string key = archive.add(output.name, output.array);
    if (key != output.name) notes.add("output \"{}\" is saved as \"{}\"", output.name, key);
  }
  write_file(path, std::move(archive).finish());
}

}  // namespace

void run_command(const RunArguments& arguments) {
  arguments.inputs.check();
  Files sources = arguments.inputs.files;
  sources.insert(sources.end(), {arguments.model.path, arguments.labels.value_or("")});
  check_target("--output", arguments.output, sources);
  check_target("--draw", arguments.draw, sources);
  const ModelFile file(arguments.model);
  file.check_operators();
  Session session(file);
  redpoll::Runner& runner = session.runner();

  const std::vector<Files> runs = group_into_runs(arguments.inputs.files, runner);
  if ((arguments.output || arguments.draw) && runs.size() > 1) {
    fail<UsageError>("{} holds one run but {} files make {} runs; give one file",
                     arguments.draw ? "--draw" : "--output", runs.size(), runs.size());
  }
  Reading reading{.top = arguments.top, .threshold = arguments.threshold};
  if (arguments.labels) reading.labels = decode_labels(read_file(*arguments.labels), *arguments.labels);
  for (size_t i = 0; i < runner.output_count(); ++i) reading.main_positions.push_back(session.main_output(i));

  Notes notes;
  for (const Files& files : runs) {
    const std::optional<PlacedPicture> picture = feed_files(files, session, arguments.inputs, notes);
    reading.picture_place = picture ? std::optional(picture->place) : std::nullopt;
    runner.run().value();
    Results results = read_results(file.model(), runner, reading, notes);
    results.files = files;
    runner.reset_state().value();

    if (arguments.draw) {
      write_file(*arguments.draw, encode_png(draw(results, picture, arguments.draw_as, file.model(), reading, notes)));
    } else if (reading.labels && !results.classes && !results.detections) {
      notes.add("--labels is not used: no output is a list of scores or of detections");
    }
    if (arguments.output) save_outputs(results.outputs, *arguments.output, notes);
    if (arguments.json) {
      to_json(results).print();
    } else {
      fmt::print("{}{}", runs.size() > 1 ? printable(files[0]) + '\n' : "", to_text(results));
    }
  }
  if (arguments.placement) print_placement(runner, session.graph_count());
}

}  // namespace cli
