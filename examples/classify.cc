// Draws a square and asks the demo model what it is: classify_cpp examples/shapes/shapes.tflite
#include <algorithm>
#include <cstdio>
#include <redpoll/redpoll.hpp>
#include <vector>

int main(int argc, char** argv) {
  constexpr const char* kLabels[] = {"circle", "triangle", "square", "star", "heart", "crescent", "cross", "arrow"};
  constexpr size_t kSize = 32, kMargin = 8, kChannels = 3;

  // The model takes int8 pixels: -128 is black and 127 is white.
  std::vector<int8_t> pixels(kSize * kSize * kChannels, -100);
  for (size_t y = kMargin; y < kSize - kMargin; ++y) {
    std::fill_n(&pixels[(y * kSize + kMargin) * kChannels], (kSize - 2 * kMargin) * kChannels, 100);
  }

  // Test a result where failure is to be expected...
  const auto model = redpoll::Model::load_file(argc > 1 ? argv[1] : "examples/shapes/shapes.tflite");
  if (!model) {
    std::fprintf(stderr, "%s\n", model.error().what());
    return 1;
  }

  // ...and elsewhere let value() throw.
  auto runner = redpoll::Runner::create(*model, {{"threads", "2"}}).value();
  runner.input(0).value().write(pixels).value();
  runner.run().value();
  const std::span<const int8_t> scores = runner.output(0).value().values<int8_t>().value();
  std::puts(kLabels[std::ranges::max_element(scores) - scores.begin()]);
}
