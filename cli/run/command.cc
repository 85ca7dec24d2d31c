#include "run/command.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "devices.h"
#include "formats/npz.h"
#include "run/input.h"
#include "run/results.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace cli {
namespace {

using Files = std::vector<std::string>;

void check_arguments(const RunArguments& arguments) {
  if (!std::ranges::all_of(arguments.mean, [](float x) { return std::isfinite(x); }) ||
      !std::ranges::all_of(arguments.stddev, [](float x) { return std::isnormal(x); })) {
    fail<UsageError>("--mean and --std take finite numbers, and --std can't be 0");
  }
  if (!arguments.output) return;
  Files sources = arguments.inputs;
  sources.insert(sources.end(), {arguments.model.path, arguments.labels.value_or("")});
  for (const std::string& source : sources) {
    if (same_file(source, *arguments.output)) fail<UsageError>("--output would overwrite {}; choose another", source);
  }
}

// A model with one input runs once for each file. Any other takes a file for each input.
std::vector<Files> group_into_runs(const Files& files, redpoll::Runner& runner) {
  if (files.size() == runner.input_count()) return {files};
  if (files.empty() || runner.input_count() != 1) {
    std::string wanted;
    for (size_t i = 0; i < runner.input_count(); ++i) {
      const redpoll::Tensor tensor = runner.input(i).value();
      wanted += fmt::format("{} \"{}\" {}", i == 0 ? ":" : ",", runner.input_name(i),
                            describe(tensor.type(), tensor.declared_dims()));
    }
    fail<UsageError>("the model takes {} input file(s) but got {}; give one for each input, in order{}",
                     runner.input_count(), files.size(), wanted);
  }
  std::vector<Files> runs;
  for (const std::string& file : files) runs.push_back({file});
  return runs;
}

// Where a signature's tensor is among the inputs or the outputs of the main graph, if it belongs to that.
std::optional<size_t> position_of(redpoll::Tensor tensor, redpoll::Runner& main,
                                  redpoll::Result<redpoll::Tensor> (redpoll::Runner::*port)(size_t)) {
  for (size_t position = 0; const auto other = (main.*port)(position); ++position) {
    if (other->handle() == tensor.handle()) return position;
  }
  return {};
}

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
  check_arguments(arguments);
  const ModelFile file(arguments.model);
  const redpoll::Model& model = file.model();
  model.check_operators().value();
  redpoll::Runner main = redpoll::Runner::create(model, arguments.model.options()).value();
  std::optional<redpoll::Runner> signature;
  if (arguments.signature) signature = main.signature(*arguments.signature).value();
  redpoll::Runner& runner = signature ? *signature : main;

  const std::vector<Files> runs = group_into_runs(arguments.inputs, runner);
  if (arguments.output && runs.size() > 1) {
    fail<UsageError>("--output holds one run but {} files make {} runs; give one file", runs.size(), runs.size());
  }
  Reading reading{.top = arguments.top, .threshold = arguments.threshold};
  if (arguments.labels) reading.labels = decode_labels(read_file(*arguments.labels), *arguments.labels);
  for (size_t i = 0; i < runner.output_count(); ++i) {
    reading.main_positions.push_back(position_of(runner.output(i).value(), main, &redpoll::Runner::output));
  }
  const Normalization normalization{arguments.mean, arguments.stddev};

  Notes notes;
  for (const Files& files : runs) {
    reading.from_picture = false;
    for (size_t i = 0; i < files.size(); ++i) {
      const redpoll::Tensor tensor = runner.input(i).value();
      const Input input{model, position_of(tensor, main, &redpoll::Runner::input), tensor};
      reading.from_picture |= feed_file(files[i], input, normalization, notes) == FileKind::kPicture;
    }
    runner.run().value();
    Results results = read_results(model, runner, reading, notes);
    results.files = files;
    runner.reset_state().value();

    if (arguments.output) save_outputs(results.outputs, *arguments.output, notes);
    if (!arguments.json && runs.size() > 1) std::puts(printable(files[0]).c_str());
    std::fputs((arguments.json ? to_json(results) : to_text(results)).c_str(), stdout);
  }
  if (arguments.placement) print_placement(runner, redpoll_model_graph_count(model.handle()));
}

}  // namespace cli
