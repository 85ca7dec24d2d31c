#pragma once

#include <cstdio>

#include "tensorflow/lite/interpreter.h"

namespace tflite {

// Lists the main graph's tensors on standard output.
inline void PrintInterpreterState(const Interpreter* interpreter) {
  std::printf("Interpreter has %zu tensors and %zu nodes\n", interpreter->tensors_size(), interpreter->nodes_size());
  for (int index = 0; const TfLiteTensor* tensor = interpreter->tensor(index); ++index) {
    const auto among = [&](const std::vector<int>& list) { return std::count(list.begin(), list.end(), index) != 0; };
    std::printf("Tensor %3d %-6s %-10s [", index,
                among(interpreter->inputs())    ? "input"
                : among(interpreter->outputs()) ? "output"
                                                : "",
                TfLiteTypeGetName(tensor->type));
    for (int axis = 0; axis < tensor->dims->size; ++axis)
      std::printf(axis == 0 ? "%d" : ",%d", tensor->dims->data[axis]);
    std::printf("] %zu bytes %s\n", tensor->bytes, tensor->name);
  }
}

}  // namespace tflite
