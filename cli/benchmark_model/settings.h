// The flags of TensorFlow Lite's benchmark_model.
#pragma once

#include <span>
#include <string>

#include "model/model_file.h"

namespace cli {

// It lasts until both its count and its time are reached.
struct Phase {
  int64_t runs = 0;
  double seconds = 0;
};

struct Settings {
  ModelArguments model;
  bool help = false;
  bool list_signatures = false;
  bool names_xnnpack = false;
  Phase warm_up;
  Phase measurement;
  double max_seconds = 0;
  double run_delay = 0;
  double run_frequency = 0;
  std::string input_layers;
  std::string input_shapes;
  std::string input_ranges;
  std::string input_files;
  bool profile = false;
  bool profile_as_csv = false;
  std::string profile_file;
  bool report_peak = false;
  std::string output_file;
};

// Warns of the flags that have no effect.
Settings read_settings(std::span<char* const> arguments);

void print_usage();

}  // namespace cli
