// One graph of an interpreter: its TfLiteTensor structs, kept in step with a runner's tensors.
#pragma once

#include <memory>
#include <vector>

#include "c/tensor.h"
#include "delegates/delegate.h"
#include "delegates/reporter.h"

namespace compat {

struct FreeRunner {
  void operator()(redpoll_runner* runner) const { redpoll_runner_free(runner); }
};
using Runner = std::unique_ptr<redpoll_runner, FreeRunner>;

// An input or an output.
struct Port {
  TfLiteTensor* tensor;
  redpoll_tensor* handle;
  bool is_input;
  bool repeats;                   // An output whose struct is an input's or an earlier output's.
  void* shown = nullptr;          // What we last put in `data`; anything else there is the application's doing.
  TfLiteCustomAllocation lent{};  // The application's memory, if it serves as the data.
  redpoll_buffer gl{};            // With handle 0 where no GL buffer is bound.
  Block copy;                     // For an output that the engine may move.
};

class Graph {
 public:
  Graph(const redpoll_model* model, size_t index, Runner runner, Reporter reporter);
  ~Graph();

  // The graph whose struct this is, if any. It takes a lock, so it is for errors and other rare cases.
  static Graph* owner_of(const TfLiteTensor* tensor);

  size_t index() const { return index_; }
  redpoll_runner* runner() const { return runner_.get(); }
  const Reporter& reporter() const { return reporter_; }
  const PortIndices& indices() const { return indices_; }
  const std::vector<int>& variables() const { return variables_; }
  std::vector<Port>& inputs() { return inputs_; }
  std::vector<Port>& outputs() { return outputs_; }
  size_t tensor_count() const { return tensors_.size(); }
  int index_of(const TfLiteTensor& tensor) const { return static_cast<int>(&tensor - tensors_.data()); }

  // Both give null for what doesn't exist.
  TfLiteTensor* tensor(int index);
  Port* port(const TfLiteTensor* tensor);

  TfLiteStatus resize(Port& input, std::span<const int> dims, bool strict);
  // `quietly` is for a caller that only tries, and leaves errors to a later call.
  TfLiteStatus allocate(bool quietly = false);
  // Whether the engine could use this memory of the application's for the port, with no copy.
  bool works_in(const Port& port, TfLiteCustomAllocation memory) const;
  // Makes the application's memory the port's data; null data ends that.
  void lend(Port& port, TfLiteCustomAllocation memory);
  // Handle 0 unbinds.
  TfLiteStatus bind(Port& port, const redpoll_buffer& buffer, TfLiteDelegate* delegate);
  TfLiteStatus write_frame(Port& input, const redpoll_frame& frame, const redpoll_preprocessing* preprocessing,
                           redpoll_box* box);
  // Copies a bound output's GL buffer into its tensor, if that is behind.
  TfLiteStatus make_readable(TfLiteTensor& tensor);

  // A run is these two, with redpoll_runner_run() between them.
  TfLiteStatus feed();
  TfLiteStatus collect();

  // Reports the engine's latest error, with the phrases that TensorFlow Lite's users look for.
  TfLiteStatus fail(redpoll_status status, const char* stage) const;

 private:
  Port make_port(redpoll_tensor* handle, bool is_input);
  TfLiteStatus feed_strings(Port& input);
  TfLiteStatus check_room(const Port& port) const;
  void show(Port& port);
  void show_variables();

  const redpoll_model* model_;
  size_t index_;
  Runner runner_;
  Reporter reporter_;
  std::vector<TfLiteTensor> tensors_;  // Filled in on demand, and never moved.
  PortIndices indices_;
  std::vector<int> variables_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<redpoll_string> strings_;
  bool outputs_may_move_ = false;
  bool allocated_ = false;
};

}  // namespace compat
