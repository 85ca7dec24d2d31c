// What only C can get wrong about a frame. tests/python/test_frames.py checks the pixels.
#include <gtest/gtest.h>

#include "api/demo_model.h"
#include "redpoll/redpoll.hpp"

namespace {

constexpr size_t kWidth = 37, kHeight = 21, kStride = 48, kColourRows = 11;

TEST(Frame, ReadsPaddedPlanesToTheirLastPixelAndNoFurther) {
  auto runner = redpoll::Runner::create(redpoll::Model::load_file(demo::kPath).value()).value();
  const redpoll::Tensor input = runner.input(0).value();
  constexpr struct {
    redpoll_pixel_format format;
    size_t size;
  } kCases[] = {
      {REDPOLL_PIXELS_GREY, (kHeight - 1) * kStride + kWidth},
      {REDPOLL_PIXELS_NV21, (kHeight + kColourRows - 1) * kStride + kWidth + 1},
      {REDPOLL_PIXELS_I420, kHeight * kStride + (2 * kColourRows - 1) * kStride / 2 + (kWidth + 1) / 2},
  };
  for (const auto [format, size] : kCases) {
    std::vector<uint8_t> bytes(size, 128);  // Of exactly that size, for the sanitisers.
    for (size_t row = 0; row < kHeight; ++row) std::fill_n(&bytes[row * kStride], kWidth, 200);
    redpoll_frame frame{format, kWidth, kHeight, 0, 0, {{bytes.data(), size, kStride}}};
    input.write_frame(frame).value();
    const auto pixels = input.values<int8_t>().value();
    EXPECT_EQ(std::ranges::count(pixels, 200 - 128) + std::ranges::count(pixels, 200 - 129), std::ssize(pixels));

    --frame.planes[0].size;
    const auto refused = input.write_frame(frame);
    ASSERT_FALSE(refused);
    EXPECT_NE(std::string_view(refused.error().what()).find("check the format"), std::string_view::npos);
  }
}

TEST(Frame, RefusesWhatIsNoFrame) {
  auto runner = redpoll::Runner::create(redpoll::Model::load_file(demo::kPath).value()).value();
  const uint8_t bytes[12] = {};
  const redpoll_frame good{REDPOLL_PIXELS_RGB, 2, 2, -90, 0, {{bytes, sizeof bytes}}};
  EXPECT_TRUE(runner.input(0)->write_frame(good));
  EXPECT_FALSE(runner.output(0)->write_frame(good));
  for (void (*spoil)(redpoll_frame&) :
       {+[](redpoll_frame& f) { f.width = 0; }, +[](redpoll_frame& f) { f.planes[0].data = nullptr; },
        +[](redpoll_frame& f) { f.planes[0].row_stride = 2; },
        +[](redpoll_frame& f) { f.planes[0].row_stride = SIZE_MAX; },
        +[](redpoll_frame& f) { f.planes[0].pixel_stride = 1; }}) {
    redpoll_frame bad = good;
    spoil(bad);
    EXPECT_EQ(redpoll_tensor_write_frame(runner.input(0)->handle(), &bad, nullptr, nullptr), REDPOLL_INVALID_ARGUMENT);
  }
}

}  // namespace
