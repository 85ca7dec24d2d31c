// The TfLiteContext that one node's kernel sees. It has the file's tensor indices, but only the node's own operands and
// temporaries are filled in.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "c/model_file.h"
#include "c/tensor.h"
#include "delegates/delegate.h"
#include "delegates/reporter.h"

namespace compat {

class KernelContext {
 public:
  KernelContext(const redpoll_model* model, size_t graph, Reporter reporter);
  KernelContext(const KernelContext&) = delete;
  ~KernelContext();

  static KernelContext& of(const TfLiteContext* context) { return *static_cast<KernelContext*>(context->impl_); }
  TfLiteContext* get() { return &context_; }
  // Null out of range.
  TfLiteTensor* tensor(int index);

  // Lets the next callback add a few tensors without moving the others, as TensorFlow Lite promises.
  void make_headroom();
  // Gives the tensors that the kernel added their memory. False where there is none.
  bool allocate_temporaries();
  // For what only another runtime's delegates need.
  TfLiteStatus refuse(const char* function) const;

  const redpoll_model* const model;
  const size_t graph;
  const Reporter reporter;
  const std::string name;
  const PortIndices ports;
  const std::vector<int> variables;
  bool invoking = false;  // Only dynamic tensors may then change size.

 private:
  TfLiteStatus resize(TfLiteTensor& tensor, TfLiteIntArray* dims);
  TfLiteStatus add_tensors(int count, int* first_index);

  TfLiteContext context_;
  std::vector<TfLiteTensor> tensors_;
  std::vector<Block> temporaries_;  // For the last tensors.
  std::list<Block> persistent_;
  TfLiteExternalContext* external_[kTfLiteMaxExternalContexts] = {};
};

}  // namespace compat
