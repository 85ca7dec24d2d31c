#include "verify/command.h"

#include <algorithm>
#include <cmath>

#include "support/failure.h"
#include "support/table.h"
#include "support/text.h"
#include "verify/diagnosis.h"

namespace cli {
namespace {

struct Verdict {
  Engine engine;
  double tolerance = 0;
  Trial::Outcome outcome;
  std::vector<std::string> outputs;  // Their names.
  std::optional<Finding> fault;      // None where the results are right.
  size_t example = 0;                // That shows the fault.
  std::optional<Cure> cure;
  std::vector<Finding> overflows;
};

std::string sentence(const Finding& finding) {
  if (!finding.index) return finding.cause;
  return fmt::format("operator {} ({}, output \"{}\") {}", *finding.index, finding.op.type, finding.op.name,
                     finding.cause);
}

// A check that silently tested something else would be worse than none.
void check_engine(const ModelArguments& asked, const Engine& engine) {
  if (asked.wants_gpu() && !engine.is_gpu()) fail("there is no GPU to verify; `redpoll devices` lists them");
  if (asked.precision == "fp16" && engine.precision != "fp16") {
    fail<UsageError>("back end {} doesn't compute in fp16; add --backend gpu, or the name of an API", engine.backend);
  }
}

void diagnose(const Trial& trial, Verdict& verdict, Progress& progress) {
  const bool is_half = verdict.engine.precision == "fp16";
  if (is_half) verdict.overflows = find_overflows(trial);
  for (size_t i = 0; i < trial.examples().size(); ++i) {
    if (std::ranges::none_of(trial.examples()[i].expected, has_nan)) continue;
    verdict.example = i;
    verdict.fault =
        find_nan(trial, i).value_or(Finding{"nan", {}, {}, "an output is an input or a constant that holds a NaN"});
    return;
  }
  if (verdict.outcome.largest <= verdict.tolerance) return;
  verdict.example = verdict.outcome.worst_example;
  if (is_half) verdict.cure = find_cure(trial, verdict.overflows, verdict.tolerance, progress);
  progress.start("comparing each operator");
  verdict.fault = verdict.cure
                      ? verdict.cure->culprit
                      : find_divergence(trial, trial.file().arguments().options(), verdict.example, verdict.tolerance);
}

Verdict judge(const Trial& trial, Session& subject, std::optional<double> tolerance, Progress& progress) {
  Verdict verdict{subject.engine(), tolerance.value_or(usual_tolerance(subject))};
  for (size_t i = 0; i < subject.runner().output_count(); ++i)
    verdict.outputs.emplace_back(subject.runner().output_name(i));
  progress.start("running " + verdict.engine.backend);
  try {
    verdict.outcome = trial.run(subject);
  } catch (const redpoll::Error& error) {
    // The reference took the same inputs, so this is a wrong value, such as an index that has overflowed.
    if (error.status() != REDPOLL_INVALID_DATA || verdict.engine.precision != "fp16") throw;
    tell("note", error.what());
    verdict.outcome = {std::vector(verdict.outputs.size(), HUGE_VAL), HUGE_VAL};
  }
  diagnose(trial, verdict, progress);
  return verdict;
}

void print_verdict(const Verdict& verdict, const Trial& trial) {
  const std::vector<Example>& examples = trial.examples();
  const bool is_seeded = examples[0].files.empty();
  fmt::print("{} against the reference, on {}\n", verdict.engine.text(),
             is_seeded ? "seeded inputs"
                       : fmt::format("{} run{} of your inputs", examples.size(), examples.size() > 1 ? "s" : ""));
  Table table({">difference", "", "output"});
  for (size_t i = 0; i < verdict.outputs.size(); ++i) {
    const double found = verdict.outcome.by_output[i];
    table.add({fmt::format("{:.2g}", found), found > verdict.tolerance ? "too large" : "", verdict.outputs[i]});
  }
  table.print();
  if (!verdict.fault) {
    fmt::print("{} every output is within {:g}.\n", coloured("Right:", Colour::kGreen), verdict.tolerance);
    if (verdict.overflows.empty()) return;
    return fmt::print("No harm came of it here, but {}.\n", printable(sentence(verdict.overflows[0])));
  }
  fmt::print("{} {}.\n", coloured("Wrong:", Colour::kRed), printable(sentence(*verdict.fault)));
  if (examples.size() > 1) fmt::print("It shows with {}.\n", printable(joined(examples[verdict.example].files)));
  if (verdict.cure) {
    fmt::print("{} --fp32-operators {} (the option fp32_operators) brings the difference to {:.2g}, within {:g}.\n",
               coloured("Cure:", Colour::kGreen), printable(verdict.cure->fp32_operators), verdict.cure->difference,
               verdict.tolerance);
  } else if (is_seeded) {
    fmt::print("Seeded inputs may be unlike any that the model is meant for; give real ones to be sure.\n");
  }
}

Json finding_json(const Finding& finding) {
  Json json = Json::object({{"kind", finding.kind}, {"message", sentence(finding)}, {"operator", finding.index}});
  json.add("type", finding.index ? Json(finding.op.type) : Json());
  json.add("name", finding.index ? Json(finding.op.name) : Json());
  return json;
}

Json verdict_json(const Verdict& verdict, const Trial& trial) {
  Json outputs = Json::list();
  for (size_t i = 0; i < verdict.outputs.size(); ++i) {
    outputs.add(
        Json::object({{"name", verdict.outputs[i]}, {"difference", static_cast<float>(verdict.outcome.by_output[i])}}));
  }
  const auto& cure = verdict.cure;
  return Json::object({
      {"model", trial.file().arguments().path},
      {"engine", verdict.engine.json()},
      {"right", !verdict.fault},
      {"tolerance", verdict.tolerance},
      {"outputs", outputs},
      {"fault", verdict.fault ? finding_json(*verdict.fault) : Json()},
      {"failing_inputs", verdict.fault ? Json(trial.examples()[verdict.example].files) : Json()},
      {"cure", cure ? Json::object({{"fp32_operators", cure->fp32_operators},
                                    {"difference", static_cast<float>(cure->difference)}})
                    : Json()},
      {"overflows", Json::list(verdict.overflows, finding_json)},
  });
}

}  // namespace

bool verify_command(const VerifyArguments& arguments) {
  arguments.inputs.check();
  if (const double given = arguments.tolerance.value_or(0); !(given >= 0) || std::isinf(given)) {
    fail<UsageError>("--tolerance takes a finite number, 0 or more");
  }
  const ModelFile file(arguments.model);
  file.check_operators();
  std::optional<Progress> progress(std::in_place);
  progress->start("loading");
  Session subject(file);
  check_engine(arguments.model, subject.engine());
  Notes notes;
  progress->start("running the reference");
  const Trial trial(file, arguments.inputs, notes);
  const Verdict verdict = judge(trial, subject, arguments.tolerance, *progress);
  progress.reset();
  if (arguments.json) {
    verdict_json(verdict, trial).print();
  } else {
    print_verdict(verdict, trial);
  }
  return !verdict.fault;
}

}  // namespace cli
