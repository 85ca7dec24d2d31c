/* A TensorFlow Lite program that knows nothing of Redpoll. It draws a disc and asks the demo model what it is:
 *   cc classify.c -ltensorflowlite_c -ltensorflowlite_gpu_delegate && ./a.out examples/shapes/shapes.tflite */
#include <stdio.h>
#include <string.h>

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/delegates/gpu/delegate.h"

enum { kSize = 32, kRadius = 11, kClasses = 8 };

int main(int argc, char** argv) {
  static const char* const kLabels[kClasses] = {"circle", "triangle", "square", "star",
                                                "heart",  "crescent", "cross",  "arrow"};
  int8_t pixels[kSize][kSize][3], scores[kClasses];
  for (int y = 0; y < kSize; ++y) {
    for (int x = 0; x < kSize; ++x) {
      const int across = x - kSize / 2, down = y - kSize / 2;
      memset(pixels[y][x], across * across + down * down < kRadius * kRadius ? 100 : -100, 3);
    }
  }

  TfLiteModel* model = TfLiteModelCreateFromFile(argc > 1 ? argv[1] : "examples/shapes/shapes.tflite");
  TfLiteDelegate* gpu = TfLiteGpuDelegateV2Create(NULL);
  TfLiteInterpreterOptions* options = TfLiteInterpreterOptionsCreate();
  TfLiteInterpreterOptionsAddDelegate(options, gpu);
  TfLiteInterpreter* interpreter = model != NULL ? TfLiteInterpreterCreate(model, options) : NULL;
  if (interpreter == NULL || TfLiteInterpreterAllocateTensors(interpreter) != kTfLiteOk ||
      TfLiteTensorCopyFromBuffer(TfLiteInterpreterGetInputTensor(interpreter, 0), pixels, sizeof pixels) != kTfLiteOk ||
      TfLiteInterpreterInvoke(interpreter) != kTfLiteOk ||
      TfLiteTensorCopyToBuffer(TfLiteInterpreterGetOutputTensor(interpreter, 0), scores, sizeof scores) != kTfLiteOk) {
    return EXIT_FAILURE;
  }

  int best = 0;
  for (int i = 1; i < kClasses; ++i) {
    if (scores[i] > scores[best]) best = i;
  }
  puts(kLabels[best]);

  TfLiteInterpreterDelete(interpreter);
  TfLiteInterpreterOptionsDelete(options);
  TfLiteGpuDelegateV2Delete(gpu);
  TfLiteModelDelete(model);
  return EXIT_SUCCESS;
}
