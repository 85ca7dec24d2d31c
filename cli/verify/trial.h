// A model's inputs with the reference's results for them, to try other options against.
#pragma once

#include <memory>
#include <vector>

#include "inputs/input.h"
#include "verify/outputs.h"

namespace cli {

struct Example {
  Files files;  // None where the inputs are seeded.
  std::vector<Array> inputs;
  std::vector<Snapshot> expected;
};

class Trial {
 public:
  // Reads the inputs, and runs the reference on them.
  Trial(const ModelFile& file, const InputArguments& arguments, Notes& notes);

  const ModelFile& file() const { return file_; }
  const std::vector<Example>& examples() const { return examples_; }

  struct Outcome {
    std::vector<double> by_output;  // The largest difference in any example.
    double largest = 0;
    size_t worst_example = 0;
  };
  // Runs every example. The session must be new, since variables carry over from run to run.
  Outcome run(Session& session) const;

  // A new session that has run as far as this example, with all of its tensors readable.
  std::unique_ptr<Session> dissect(redpoll::Options options, size_t example) const;

  void run_example(Session& session, size_t example) const;

 private:
  const ModelFile& file_;
  std::vector<Example> examples_;
};

}  // namespace cli
