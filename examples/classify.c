/* Draws a disc and asks the demo model what it is: classify_c examples/shapes/shapes.tflite */
#include <redpoll/redpoll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kSize = 32, kRadius = 11, kClasses = 8 };

static void check(redpoll_status status) {
  if (status == REDPOLL_OK) return;
  fprintf(stderr, "%s\n", redpoll_last_error());
  exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  static const char* const kLabels[kClasses] = {"circle", "triangle", "square", "star",
                                                "heart",  "crescent", "cross",  "arrow"};
  static const int64_t kDims[] = {1, kSize, kSize, 3};

  /* The model takes int8 pixels: -128 is black and 127 is white. */
  int8_t pixels[kSize][kSize][3];
  for (int y = 0; y < kSize; ++y) {
    for (int x = 0; x < kSize; ++x) {
      const int across = x - kSize / 2, down = y - kSize / 2;
      memset(pixels[y][x], across * across + down * down < kRadius * kRadius ? 100 : -100, 3);
    }
  }

  redpoll_model* model = NULL;
  redpoll_runner* runner = NULL;
  redpoll_tensor *input = NULL, *output = NULL;
  int8_t scores[kClasses];
  check(redpoll_model_load_file(argc > 1 ? argv[1] : "examples/shapes/shapes.tflite", NULL, &model));
  check(redpoll_runner_create(model, NULL, &runner));
  check(redpoll_runner_input(runner, 0, &input));
  check(redpoll_runner_output(runner, 0, &output));
  check(redpoll_tensor_write(input, REDPOLL_INT8, kDims, 4, pixels));
  check(redpoll_runner_run(runner));
  check(redpoll_tensor_read(output, REDPOLL_INT8, scores, sizeof scores));

  int best = 0;
  for (int i = 1; i < kClasses; ++i) {
    if (scores[i] > scores[best]) best = i;
  }
  puts(kLabels[best]);

  redpoll_runner_free(runner);
  redpoll_model_free(model);
  return EXIT_SUCCESS;
}
