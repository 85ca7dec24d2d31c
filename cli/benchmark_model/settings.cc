#include "benchmark_model/settings.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "benchmark_model/log.h"
#include "support/failure.h"

namespace cli {
namespace {

constexpr const char* kNoDelegates = "Redpoll has no other delegates";
constexpr const char* kOwnPlacement = "Redpoll places each operator by itself";
constexpr const char* kOwnMemory = "Redpoll plans its memory by itself";
constexpr const char* kOnlyFp32 = "the CPU computes in fp32";
constexpr const char* kUseInspect = "see `redpoll inspect --operators`";
constexpr const char* kUseJson = "see `redpoll bench --json`";

// Each is silent where its value changes nothing in TensorFlow Lite either.
constexpr struct {
  std::string_view name, usual, reason;
} kWithoutEffect[] = {
    {"use_xnnpack", "true", "Redpoll's tuned kernels are always on"},
    {"xnnpack_force_fp16", "false", kOnlyFp32},
    {"allow_fp16", "false", kOnlyFp32},
    {"xnnpack_weight_cache_file_path", "", "weights are packed at each load"},
    {"gpu_experimental_enable_quant", "true", "quantised models always run on the GPU"},
    {"use_nnapi", "false", kNoDelegates},
    {"use_hexagon", "false", kNoDelegates},
    {"use_coreml", "false", kNoDelegates},
    {"external_delegate_path", "", kNoDelegates},
    {"external_delegate_options", "", kNoDelegates},
    {"max_delegated_partitions", "0", kOwnPlacement},
    {"min_nodes_per_partition", "0", kOwnPlacement},
    {"disable_delegate_clustering", "false", kOwnPlacement},
    {"delegate_serialize_token", "", "the cache is keyed by content"},
    {"use_caching", "false", kOwnMemory},
    {"release_dynamic_tensors", "false", kOwnMemory},
    {"optimize_memory_for_large_tensors", "0", kOwnMemory},
    {"max_profiling_buffer_entries", "1024", "the profile grows as needed"},
    {"print_preinvoke_state", "false", kUseInspect},
    {"print_postinvoke_state", "false", kUseInspect},
    {"verbose", "false", kUseInspect},
    {"result_file_path", "", kUseJson},
    {"benchmark_name", "", kUseJson},
    {"output_prefix", "", kUseJson},
};

std::optional<bool> parse_truth(std::string_view text) {
  if (text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  return {};
}

// Each flag is taken out as it is read.
class FlagReader {
 public:
  explicit FlagReader(std::span<char* const> arguments) {
    for (const std::string_view argument : arguments) {
      const size_t equals = std::min(argument.find('='), argument.size());
      if (!argument.starts_with("--")) {
        strays_.emplace_back(argument);
      } else {
        values_[std::string(argument.substr(2, equals - 2))] =
            equals < argument.size() ? argument.substr(equals + 1) : "true";
      }
    }
  }

  std::optional<std::string> text(const std::string& name) {
    const auto entry = values_.extract(name);
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  }

  bool truth(const std::string& name, bool usual = false) {
    const std::optional<bool> value = parse_truth(text(name).value_or(usual ? "true" : "false"));
    if (!value) fail("--{} takes true, false, 1 or 0", name);
    return *value;
  }

  bool is_true(const std::string& name) const {
    return values_.contains(name) && parse_truth(values_.at(name)) == true;
  }

  int64_t count(const std::string& name, int64_t usual) {
    const std::optional<int64_t> value = parse_integer(text(name).value_or(std::to_string(usual)));
    if (!value || *value > INT32_MAX) fail("--{} takes a whole number of at most {}", name, INT32_MAX);
    return *value;
  }

  double number(const std::string& name, double usual) {
    const std::optional<std::string> given = text(name);
    if (!given) return usual;
    char* end = nullptr;
    const double value = std::strtod(given->c_str(), &end);
    if (given->empty() || *end != '\0' || !std::isfinite(value)) fail("--{} takes a number", name);
    return value;
  }

  void warn_of_the_rest() {
    for (const auto& [name, usual, reason] : kWithoutEffect) {
      const std::optional<std::string> value = text(std::string(name));
      if (!value || value == usual || (parse_truth(usual) && parse_truth(*value) == parse_truth(usual))) continue;
      log_problem("WARN", fmt::format("--{}={} has no effect: {}", name, *value, reason));
    }
    for (const auto& [name, value] : values_) strays_.push_back(fmt::format("--{}={}", name, value));
    if (!strays_.empty()) log_problem("WARN", "Unconsumed cmdline flags: " + joined(strays_, " "));
  }

 private:
  std::map<std::string, std::string> values_;
  std::vector<std::string> strays_;
};

void read_gpu_flags(FlagReader& flags, ModelArguments& model) {
  const bool use_gpu = flags.truth("use_gpu");
  const bool allows_fp16 = flags.truth("gpu_precision_loss_allowed", true);
  const bool sustained = flags.truth("gpu_inference_for_sustained_speed");
  const bool whole = flags.truth("require_full_delegation");
  const std::string api = flags.text("gpu_backend").value_or("");
  const std::string cache = flags.text("delegate_serialize_dir").value_or("");
  if (!api.empty() && api != "cl" && api != "gl" && api != "vulkan") fail("--gpu_backend takes cl, gl or vulkan");
  if (!use_gpu) {
    if (!api.empty() || !cache.empty() || sustained || !allows_fp16)
      log_problem("WARN", "the GPU's flags have no effect without --use_gpu=true");
    return;
  }
  model.backend = api.empty() ? "gpu" : api == "cl" ? "opencl" : api == "gl" ? "gles" : api;
  if (allows_fp16) model.priorities = "min_latency,min_memory_usage,max_precision";
  if (sustained) model.usage = "sustained_speed";
  model.no_fallback = whole;
  model.cache_dir = cache;
}

void read_profile_flags(FlagReader& flags, Settings& settings) {
  settings.profile = flags.truth("enable_op_profiling");
  const std::string mode = flags.text("op_profiling_output_mode").value_or("stdout");
  const std::string file = flags.text("op_profiling_output_file").value_or("");
  const std::string csv_file = flags.text("profiling_output_csv_file").value_or("");
  if (mode != "stdout" && mode != "csv" && mode != "proto") fail("--op_profiling_output_mode takes stdout or csv");
  if (mode == "proto") log_problem("WARN", fmt::format("--op_profiling_output_mode=proto has no effect: {}", kUseJson));
  settings.profile_as_csv = mode == "csv" || !csv_file.empty();
  settings.profile_file = mode == "proto" || file.empty() ? csv_file : file;
}

}  // namespace

Settings read_settings(std::span<char* const> arguments) {
  FlagReader flags(arguments);
  Settings settings{.help = flags.truth("help"),
                    .list_signatures = flags.truth("list_signatures"),
                    .names_xnnpack = flags.is_true("use_xnnpack"),
                    .warm_up = {flags.count("warmup_runs", 1), flags.number("warmup_min_secs", 0.5)},
                    .measurement = {flags.count("num_runs", 50), flags.number("min_secs", 1)},
                    .max_seconds = flags.number("max_secs", 150),
                    .run_delay = flags.number("run_delay", -1),
                    .run_frequency = flags.number("run_frequency", -1),
                    .input_layers = flags.text("input_layer").value_or(""),
                    .input_shapes = flags.text("input_layer_shape").value_or(""),
                    .input_ranges = flags.text("input_layer_value_range").value_or(""),
                    .input_files = flags.text("input_layer_value_files").value_or(""),
                    .report_peak = flags.truth("report_peak_memory_footprint"),
                    .output_file = flags.text("output_filepath").value_or("")};
  if (flags.truth("dry_run")) settings.warm_up = settings.measurement = {0, -1};
  ModelArguments& model = settings.model;
  model.path = flags.text("graph").value_or("");
  if (auto key = flags.text("signature_to_run_for"); key && !key->empty()) model.signature = key;
  model.threads = static_cast<unsigned>(std::max<int64_t>(flags.count("num_threads", -1), 1));
  model.limits.unpacked_mb =
      static_cast<unsigned>(std::max<int64_t>(flags.count("max-unpacked-mb", model.limits.unpacked_mb), 0));
  model.member = flags.text("member").value_or("");
  read_gpu_flags(flags, model);
  read_profile_flags(flags, settings);
  flags.warn_of_the_rest();
  return settings;
}

void print_usage() {
  std::fputs(R"(Times a model, with the flags and the report of TensorFlow Lite's benchmark_model.
Usage: benchmark_model --graph=MODEL [--FLAG=VALUE...]

Model    --graph --signature_to_run_for --list_signatures --member --max-unpacked-mb=1024
Timing   --num_threads=-1 --num_runs=50 --min_secs=1 --max_secs=150 --warmup_runs=1 --warmup_min_secs=0.5
         --run_delay=-1 --run_frequency=-1 --dry_run
Inputs   --input_layer=a,b --input_layer_shape=1,224,224,3:1,20 --input_layer_value_range=a,1,2:b,0,254
         --input_layer_value_files=a:FILE,b:FILE
GPU      --use_gpu --gpu_backend=cl|gl|vulkan --gpu_precision_loss_allowed=true --gpu_inference_for_sustained_speed
         --require_full_delegation --delegate_serialize_dir=FOLDER
Reports  --enable_op_profiling --op_profiling_output_mode=stdout|csv --op_profiling_output_file=FILE
         --report_peak_memory_footprint --output_filepath=FILE

TensorFlow Lite's other flags are accepted, with a warning where they would have changed something.

Example:
  benchmark_model --graph=detect.tflite --num_threads=4 --enable_op_profiling=true
)",
             stdout);
}

}  // namespace cli
