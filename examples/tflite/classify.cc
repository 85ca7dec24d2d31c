// A TensorFlow Lite program that knows nothing of Redpoll. It draws a square and asks the demo model what it is:
//   c++ classify.cc -ltensorflowlite_c && ./a.out examples/shapes/shapes.tflite
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"

int main(int argc, char** argv) {
  const char* const kLabels[] = {"circle", "triangle", "square", "star", "heart", "crescent", "cross", "arrow"};

  const auto model = tflite::FlatBufferModel::BuildFromFile(argc > 1 ? argv[1] : "examples/shapes/shapes.tflite");
  if (!model) return EXIT_FAILURE;
  tflite::ops::builtin::BuiltinOpResolver resolver;
  std::unique_ptr<tflite::Interpreter> interpreter;
  tflite::InterpreterBuilder(*model, resolver)(&interpreter, 2);
  if (!interpreter || interpreter->AllocateTensors() != kTfLiteOk) return EXIT_FAILURE;

  int8_t* pixel = interpreter->typed_input_tensor<int8_t>(0);
  for (int y = -16; y < 16; ++y) {
    for (int x = -16; x < 16; ++x) pixel = std::fill_n(pixel, 3, std::max(x * x, y * y) < 81 ? 100 : -100);
  }
  if (interpreter->Invoke() != kTfLiteOk) return EXIT_FAILURE;

  const int8_t* scores = interpreter->typed_output_tensor<int8_t>(0);
  std::puts(kLabels[std::max_element(scores, scores + 8) - scores]);
}
