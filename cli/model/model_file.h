// A model file opened for a command.
#pragma once

#include <optional>
#include <string>

#include "redpoll/redpoll.hpp"
#include "support/limits.h"

namespace cli {

// What every command that loads a model takes. Options are as the library spells them, and empty where not given.
struct ModelArguments {
  std::string path;
  std::string member;  // Of a zip archive.
  Limits limits;
  std::optional<std::string> signature;
  std::string input_names;
  std::string output_names;
  std::string backend;
  unsigned threads = 1;
  std::string device;
  std::string precision;
  std::string fp32_operators;
  std::string priorities;
  std::string usage;
  std::string cache_dir;
  bool no_fallback = false;

  bool wants_gpu() const { return !backend.empty() && backend != "cpu" && backend != "reference"; }

  // A value that the library refuses is a UsageError.
  redpoll::Options options() const;
};

// Opens a model that is plain, gzipped or in a zip archive. It must outlive its runners.
class ModelFile {
 public:
  explicit ModelFile(ModelArguments arguments) : arguments_(std::move(arguments)), model_(load()) {}
  ModelFile(const ModelFile&) = delete;
  ModelFile& operator=(const ModelFile&) = delete;

  const ModelArguments& arguments() const { return arguments_; }
  const redpoll::Model& model() const { return model_; }
  std::string_view bytes() const;  // Unpacked.
  // Fails early if operators are missing. Of several signatures some may run all the same, so each tells for itself.
  void check_operators() const {
    if (model_.signature_count() < 2) model_.check_operators().value();
  }
  bool is_tflite() const { return bytes().size() >= 8 && bytes().substr(4, 4) == "TFL3"; }

 private:
  redpoll::Model load();

  ModelArguments arguments_;
  std::string unpacked_;
  redpoll::Model model_;
};

}  // namespace cli
