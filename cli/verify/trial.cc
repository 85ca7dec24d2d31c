#include "verify/trial.h"

#include <algorithm>

#include "inputs/seeded.h"

namespace cli {

Trial::Trial(const ModelFile& file, const InputArguments& arguments, Notes& notes) : file_(file) {
  Session reference(file, {{"backend", "reference"}});
  redpoll::Runner& runner = reference.runner();
  for (const Files& files :
       arguments.files.empty() ? std::vector<Files>(1) : group_into_runs(arguments.files, runner)) {
    Example& example = examples_.emplace_back(Example{files});
    feed_or_seed(files, reference, arguments, notes);
    for (size_t i = 0; i < runner.input_count(); ++i) example.inputs.push_back(read_tensor(runner.input(i).value()));
    runner.reset_state().value();
    run_first(runner, files.empty());
    example.expected = snapshot_outputs(reference);
  }
}

void Trial::run_example(Session& session, size_t example) const {
  redpoll::Runner& runner = session.runner();
  for (size_t i = 0; i < runner.input_count(); ++i) write_tensor(runner.input(i).value(), examples_[example].inputs[i]);
  runner.reset_state().value();
  runner.run().value();
}

Trial::Outcome Trial::run(Session& session) const {
  Outcome outcome{std::vector<double>(session.runner().output_count())};
  for (size_t example = 0; example < examples_.size(); ++example) {
    run_example(session, example);
    const std::vector<double> differences = output_differences(examples_[example].expected, session);
    for (size_t i = 0; i < differences.size(); ++i) {
      const double found = differences[i];
      outcome.by_output[i] = std::max(outcome.by_output[i], found);
      if (found > outcome.largest) outcome.largest = found, outcome.worst_example = example;
    }
  }
  return outcome;
}

std::unique_ptr<Session> Trial::dissect(redpoll::Options options, size_t example) const {
  auto session = std::make_unique<Session>(file_, options.set("preserve_tensors", "true"));
  for (size_t i = 0; i <= example; ++i) run_example(*session, i);
  return session;
}

}  // namespace cli
