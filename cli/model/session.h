#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/model_file.h"
#include "support/json.h"

namespace cli {

// A runner's options as they were resolved.
struct Engine {
  std::string backend;
  std::string device;  // The CPU's tier, or the GPU's name.
  std::string precision;
  unsigned threads = 1;

  bool is_gpu() const { return backend != "cpu" && backend != "reference"; }
  std::string text() const;  // "cpu (avx2), 2 threads"
  Json json() const;
};

// One of the file's operators.
struct Operator {
  std::string type;
  std::string name;  // Of its first output.
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
};

// A runner of the main graph, or of the signature that the user chose.
class Session {
 public:
  explicit Session(const ModelFile& file) : Session(file, file.arguments().options()) {}
  Session(const ModelFile& file, const redpoll::Options& options);

  const ModelFile& file() const { return file_; }
  redpoll::Runner& runner() { return signature_ ? *signature_ : main_; }
  Engine engine();

  size_t graph() const { return graph_; }  // The runner's.
  size_t graph_count() const;
  std::vector<Operator> operators(size_t graph);
  redpoll::Tensor tensor(size_t graph, size_t index);

  // Where one of the runner's inputs or outputs is among those of the main graph, which the metadata describes.
  std::optional<size_t> main_input(size_t position);
  std::optional<size_t> main_output(size_t position);

 private:
  const ModelFile& file_;
  redpoll::Runner main_;
  std::optional<redpoll::Runner> signature_;
  size_t graph_ = 0;
};

// As the option fp32_operators takes them: "3-5,9", and in graph 2 "2:3-5,2:9". The indices are sorted.
std::string operator_ranges(size_t graph, std::span<const int32_t> indices);

}  // namespace cli
