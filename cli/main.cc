// The command line: every command's flags, and the exit status. CLI11 is slow to compile, so no other file uses it.
#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "devices.h"
#include "run/command.h"
#include "support/failure.h"
#include "support/text.h"

namespace cli {
namespace {

enum ExitStatus { kSuccess = 0, kFailure = 1, kWrongUsage = 2 };

void add_model_arguments(CLI::App& command, ModelArguments& model) {
  command.add_option("MODEL", model.path, "A .tflite file or a frozen GraphDef, plain or gzipped")
      ->required()
      ->type_name("");
  command.add_option("--inputs", model.input_names, "A GraphDef's tensors to feed (default: its placeholders)")
      ->type_name("NAME,...");
  command.add_option("--outputs", model.output_names, "Its tensors to compute (default: those that nothing reads)")
      ->type_name("NAME,...");
  command.add_option("--backend", model.backend, "cpu (default), reference, gpu, or an API: vulkan, opencl, gles")
      ->check(CLI::IsMember({"cpu", "reference", "gpu", "vulkan", "opencl", "gles"}).description(""))
      ->type_name("NAME");
  for (const auto& [flag, value, type, help] :
       {std::tuple("--device", &model.device, "N", "Which of the API's GPUs; see `redpoll devices`"),
        std::tuple("--precision", &model.precision, "fp32|fp16", "Of floats on the GPU (default: by the priorities)"),
        std::tuple("--priorities", &model.priorities, "NAME,...",
                   "Any order of max_precision, min_memory_usage, min_latency"),
        std::tuple("--usage", &model.usage, "NAME", "fast_single_answer (default) or sustained_speed"),
        std::tuple("--cache-dir", &model.cache_dir, "FOLDER", "Keep compiled shaders here")}) {
    command.add_option(flag, *value, help)->type_name(type);
  }
  command.add_flag("--no-fallback", model.no_fallback, "Fail rather than run on the CPU what the GPU can't");
  command.add_option("--threads", model.threads, "Threads to use, or 0 for all (default: 1)")->type_name("N");
}

void add_run(CLI::App& app) {
  const auto run = std::make_shared<RunArguments>();
  CLI::App& command =
      *app.add_subcommand("run", "Run a model on pictures, sound, text or arrays, and print what it finds");
  add_model_arguments(command, run->model);
  command
      .add_option("INPUT", run->inputs,
                  "A JPEG, PNG, WAV or .npy file, or text, for each input; a one-input model takes many")
      ->type_name("");
  command.add_option("--signature", run->signature, "Run this signature, whose inputs are sorted by name")
      ->type_name("KEY");
  command.add_option("--labels", run->labels, "Class names, one a line (default: the model's own)")->type_name("FILE");
  for (const auto& [flag, values, help] :
       {std::tuple("--mean", &run->mean, "Subtract this from pixels: one number, or R,G,B"),
        std::tuple("--std", &run->stddev, "Then divide by this (default for both: the model's metadata)")}) {
    command.add_option(flag, *values, help)->delimiter(',')->allow_extra_args(false)->type_name("X");
  }
  command.add_option("--top", run->top, "How many classes to print (default: 5)")->type_name("N");
  command.add_option("--threshold", run->threshold, "The least score of a detection (default: 0.5)")->type_name("X");
  command.add_flag("--placement", run->placement, "Tell where each operator ran, and why");
  command.add_flag("--json", run->json, "Print a JSON object for each run, one a line");
  command.add_option("--output", run->output, "Save the output tensors for numpy.load")->type_name("FILE.npz");
  command.footer("Example:\n  redpoll run mobilenet.tflite cat.jpg --labels imagenet.txt");
  command.callback([run] { run_command(*run); });
}

ExitStatus dispatch(int argc, char** argv) {
  CLI::App app("Runs TensorFlow Lite models.", "redpoll");
  app.set_version_flag("--version", fmt::format("redpoll {} ({})", redpoll_version(), redpoll_cpu_tier()));
  app.require_subcommand(0, 1);
  add_run(app);
  app.add_subcommand("devices", "List the CPU's kernel tier and the GPUs")->callback(&devices_command);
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
  if (std::fflush(stdout) != 0 || std::ferror(stdout)) fail("can't write the results: {}", std::strerror(errno));
  return kSuccess;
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
