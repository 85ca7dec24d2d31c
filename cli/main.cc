// The command line: every command's flags, and the exit status. CLI11 is slow to compile, so no other file uses it.
#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "bench/command.h"
#include "inspect/command.h"
#include "model/devices.h"
#include "model/selection.h"
#include "run/command.h"
#include "support/failure.h"
#include "support/terminal.h"
#include "verify/command.h"

namespace cli {
namespace {

enum ExitStatus { kSuccess = 0, kFailure = 1, kWrongUsage = 2, kWrongResults = 3 };

// Adds flags to one command, under the heading that was last set.
class Flags {
 public:
  Flags(CLI::App& app, const char* name, const char* purpose, const char* example)
      : command_(*app.add_subcommand(name, purpose)) {
    command_.footer(fmt::format("Example:\n  redpoll {}{}", name, example));
  }

  bool chosen() const { return command_.parsed(); }
  void heading(const char* text) { heading_ = text; }
  void flag(const char* name, bool& value, const char* help) { command_.add_flag(name, value, help)->group(heading_); }

  template <class T>
  CLI::Option& option(const char* name, const char* type, T& value, const char* help) {
    return *command_.add_option(name, value, help)->type_name(type)->group(heading_);
  }

  // `names` are those of the enum's values, in order.
  template <class Enum>
  void choice(const char* name, Enum& value, const std::vector<std::string>& names, const char* help) {
    const auto set = [&value, names](const std::string& given) {
      value = static_cast<Enum>(std::find(names.begin(), names.end(), given) - names.begin());
    };
    command_.add_option_function<std::string>(name, set, help)
        ->check(CLI::IsMember(names).description(""))
        ->type_name("NAME")
        ->group(heading_);
  }

 private:
  CLI::App& command_;
  const char* heading_ = "Options";
};

void add_model_flags(Flags& flags, ModelArguments& model) {
  flags.heading("Model");
  flags
      .option("MODEL", "", model.path, "A .tflite file or a frozen GraphDef: plain, gzipped, or in a .task or zip file")
      .required();
  flags.option("--member", "NAME", model.member, "Which model of a .task or zip file that holds several");
  flags.option("--signature", "KEY", model.signature, "Use this signature, whose inputs are sorted by name");
  flags.option("--inputs", "NAME,...", model.input_names, "A GraphDef's tensors to feed (default: its placeholders)");
  flags.option("--outputs", "NAME,...", model.output_names,
               "Its tensors to compute (default: those that nothing reads)");
  flags.option("--max-unpacked-mb", "N", model.limits.unpacked_mb,
               "The most that a gzip file or a zip's member may unpack to (default: 1024)");
  flags.heading("Engine");
  flags.option("--backend", "NAME", model.backend, "cpu (default), reference, gpu, or an API: vulkan, opencl, gles");
  flags.option("--threads", "N", model.threads, "Threads to use, or 0 for all (default: 1)");
  flags.option("--device", "N", model.device, "Which of the API's GPUs; see `redpoll devices`");
  flags.option("--precision", "fp32|fp16", model.precision, "Of floats on the GPU (default: by the priorities)");
  flags.option("--fp32-operators", "LIST", model.fp32_operators, "Keep these in fp32: indices, ranges, types or names");
  flags.option("--priorities", "NAME,...", model.priorities,
               "Any order of max_precision, min_memory_usage, min_latency");
  flags.option("--usage", "NAME", model.usage, "fast_single_answer (default) or sustained_speed");
  flags.option("--cache-dir", "FOLDER", model.cache_dir, "Keep compiled shaders here");
  flags.flag("--no-fallback", model.no_fallback, "Fail rather than run on the CPU what the GPU can't");
}

void add_shape_flag(Flags& flags, std::vector<std::string>& shapes) {
  flags.option("--shape", "[NAME=]SIZES", shapes, "An input's shape, as 1,224,224,3; repeat it for more inputs")
      .allow_extra_args(false);
}

void add_input_flags(Flags& flags, InputArguments& inputs, Limits& limits) {
  flags.heading("Inputs");
  flags.option("INPUT", "", inputs.files, "A JPEG, PNG, WAV or .npy file, or text, for each input; or a .npz for all");
  add_shape_flag(flags, inputs.shapes);
  flags.option("--mean", "X", inputs.mean, "Subtract this from pixels: one number, or one a channel")
      .delimiter(',')
      ->allow_extra_args(false);
  flags.option("--std", "X", inputs.stddev, "Then divide by this (default for both: the model's metadata)")
      .delimiter(',')
      ->allow_extra_args(false);
  flags.choice("--fit", inputs.fit, {"stretch", "crop", "letterbox"}, "stretch (default), crop or letterbox a picture");
  flags.flag("--bgr", inputs.bgr, "The model takes blue first");
  flags.option("--sample-rate", "HZ", inputs.sample_rate, "Resample sound to this (default: the model's metadata)");
  flags.option("--max-megapixels", "X", limits.megapixels, "The most that a picture may have (default: 250)");
}

void add_seeded_input_flags(Flags& flags, InputArguments& inputs, Limits& limits) {
  add_input_flags(flags, inputs, limits);
  flags.option("--seed", "N", inputs.seed, "For the values that are made up where no INPUT is given (default: 0)");
}

Flags add_run(CLI::App& app, RunArguments& run) {
  Flags flags(app, "run", "Run a model on pictures, sound, text or arrays, and print what it finds",
              " detector.tflite street.jpg --labels coco.txt --draw boxes.png");
  flags.option("--labels", "FILE", run.labels, "Class names, one a line (default: the model's own)");
  flags.option("--top", "N", run.top, "How many classes to print (default: 5)");
  flags.option("--threshold", "X", run.threshold, "The least score of a detection (default: 0.5)");
  flags.option("--draw", "FILE.png", run.draw, "Draw the boxes, classes or segmentation, or save an output picture");
  flags.choice("--draw-as", run.draw_as, {"auto", "image", "segments"}, "auto (default), image or segments");
  flags.option("--output", "FILE.npz", run.output, "Save the output tensors for numpy.load");
  flags.flag("--placement", run.placement, "Tell where each operator ran, and why");
  flags.flag("--json", run.json, "Print a JSON object for each run, one a line");
  add_model_flags(flags, run.model);
  add_input_flags(flags, run.inputs, run.model.limits);
  return flags;
}

Flags add_inspect(CLI::App& app, InspectArguments& inspect) {
  Flags flags(app, "inspect", "Describe a model, and tell whether and where it will run",
              " model.tflite --backend gpu --html model.html");
  flags.flag("--operators", inspect.operators, "List every operator");
  add_shape_flag(flags, inspect.shapes);
  flags.option("--html", "FILE", inspect.html, "Write a page with the graph, coloured by placement");
  flags.flag("--json", inspect.json, "Print a JSON object");
  add_model_flags(flags, inspect.model);
  return flags;
}

Flags add_bench(CLI::App& app, BenchArguments& bench) {
  Flags flags(app, "bench", "Measure a model's latency and memory, and where the time goes",
              " model.tflite --threads 4 --profile");
  CLI::Option& seconds = flags.option("--seconds", "X", bench.seconds, "How long to measure (default: 1)");
  flags.option("--runs", "N", bench.runs, "Measure this many runs instead").excludes(&seconds);
  flags.flag("--profile", bench.profile, "Time each step");
  flags.flag("--compare", bench.compare, "Try every back end, precision and thread count, and recommend one");
  flags.option("--trace", "FILE", bench.trace, "Write one run's steps for Perfetto");
  flags.option("--html", "FILE", bench.html, "Write a page with the graph and its times");
  flags.flag("--json", bench.json, "Print a JSON object");
  add_model_flags(flags, bench.model);
  add_seeded_input_flags(flags, bench.inputs, bench.model.limits);
  return flags;
}

Flags add_verify(CLI::App& app, VerifyArguments& verify) {
  Flags flags(app, "verify", "Check a back end against the reference, and name the operator at fault (exit status 3)",
              " model.tflite cat.jpg --backend gpu --precision fp16");
  flags.option("--tolerance", "X", verify.tolerance,
               "Share of an output's largest value (default: 0.001; fp16 0.02; quantised 0.05)");
  flags.flag("--json", verify.json, "Print a JSON object");
  add_model_flags(flags, verify.model);
  add_seeded_input_flags(flags, verify.inputs, verify.model.limits);
  return flags;
}

Flags add_select(CLI::App& app, SelectArguments& select) {
  Flags flags(app, "select", "List what a library that is built for only these models must keep",
              " a.tflite b.pb > selection.txt && cmake -B build -DREDPOLL_MODELS=selection.txt");
  flags.option("MODEL", "", select.paths, ".tflite files or frozen GraphDefs: plain, gzipped or zipped").required();
  flags.option("--member", "NAME", select.model.member, "Which model of a .task or zip file that holds several");
  flags.option("--inputs", "NAME,...", select.model.input_names, "A GraphDef's tensors to feed");
  flags.option("--outputs", "NAME,...", select.model.output_names, "Its tensors to compute");
  flags.flag("--json", select.json, "Print a JSON object");
  return flags;
}

ExitStatus dispatch(int argc, char** argv) {
  CLI::App app("Runs, inspects, times and checks TensorFlow Lite models.", "redpoll");
  app.set_version_flag("--version", fmt::format("redpoll {} ({})", redpoll_version(), redpoll_cpu_tier()));
  app.require_subcommand(0, 1);
  RunArguments run;
  InspectArguments inspect;
  BenchArguments bench;
  VerifyArguments verify;
  SelectArguments select;
  bool devices_as_json = false;
  const Flags run_flags = add_run(app, run), inspect_flags = add_inspect(app, inspect);
  const Flags bench_flags = add_bench(app, bench), verify_flags = add_verify(app, verify);
  const Flags select_flags = add_select(app, select);
  Flags devices_flags(app, "devices", "List the CPU's kernel tier and the GPUs", " --json");
  devices_flags.flag("--json", devices_as_json, "Print a JSON object");
  app.footer("Example:\n  redpoll run mobilenet.tflite cat.jpg\n\nEach command has a --help of its own.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return kSuccess;
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    fail<UsageError>("{}; see `redpoll {}--help`", error.what(), commands.empty() ? "" : commands[0]->get_name() + " ");
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kWrongUsage;
  }
  if (run_flags.chosen()) run_command(run);
  if (inspect_flags.chosen()) inspect_command(inspect);
  if (bench_flags.chosen()) bench_command(bench);
  if (select_flags.chosen()) select_command(select);
  if (devices_flags.chosen()) devices_command(devices_as_json);
  const bool is_wrong = verify_flags.chosen() && !verify_command(verify);
  if (std::fflush(stdout) != 0 || std::ferror(stdout)) fail("can't write the results: {}", std::strerror(errno));
  return is_wrong ? kWrongResults : kSuccess;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  try {
    return cli::dispatch(argc, argv);
  } catch (const cli::UsageError& error) {
    cli::tell("error", error.what());
    return cli::kWrongUsage;
  } catch (const std::bad_alloc&) {
    cli::tell("error", "out of memory; use a smaller model or input");
  } catch (const std::exception& error) {
    cli::tell("error", error.what());
  }
  return cli::kFailure;
}
