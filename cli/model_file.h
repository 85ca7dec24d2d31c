// A model file opened for a command.
#pragma once

#include <string>
#include <vector>

#include "redpoll/redpoll.hpp"

namespace cli {

// What every command that loads a model takes.
struct ModelArguments {
  std::string path;
  std::string backend = "cpu";
  unsigned threads = 1;
  std::string input_names;  // Of a GraphDef, with commas between them.
  std::string output_names;
  std::string device;  // These are the GPU's, as the library spells them.
  std::string precision;
  std::string priorities;
  std::string usage = "fast_single_answer";
  std::string cache_dir;
  bool no_fallback = false;

  redpoll::Options options() const {
    return {{"backend", backend},         {"threads", std::to_string(threads)},
            {"device", device},           {"precision", precision},
            {"priorities", priorities},   {"usage", usage},
            {"cache_dir", cache_dir},     {"fallback", no_fallback ? "false" : "true"},
            {"input_names", input_names}, {"output_names", output_names}};
  }
};

// Opens a plain or a gzipped model. It must outlive its runners.
class ModelFile {
 public:
  explicit ModelFile(const ModelArguments& arguments) : model_(load(arguments)) {}

  const redpoll::Model& model() const { return model_; }

 private:
  redpoll::Model load(const ModelArguments& arguments);

  std::vector<char> unpacked_;
  redpoll::Model model_;
};

}  // namespace cli
