#include <gtest/gtest.h>

#include <cstdio>
#include <cstring>

#include "api/demo_model.h"
#include "redpoll/redpoll.hpp"

namespace {

// The demo model between other bytes, as in an APK.
std::FILE* archive_with_model_at(size_t offset, size_t trailer) {
  const std::string content = std::string(offset, 'x') + demo::content() + std::string(trailer, 'x');
  std::FILE* file = std::tmpfile();
  std::fwrite(content.data(), 1, content.size(), file);
  std::fflush(file);
  return file;
}

TEST(Descriptor, LoadsAtAnyOffsetAndMayThenBeClosed) {
  for (const size_t offset : {0, 4, 4097, 70'000}) {
    for (const size_t trailer : {0, 100}) {
      std::FILE* file = archive_with_model_at(offset, trailer);
      const auto model = redpoll::Model::load_descriptor(fileno(file), offset, trailer ? demo::content().size() : 0);
      std::fclose(file);
      ASSERT_TRUE(model) << offset << ": " << model.error().what();
      size_t size = 0;
      const void* bytes = redpoll_model_bytes(model->handle(), &size);
      EXPECT_TRUE(std::string_view(static_cast<const char*>(bytes), size) == demo::content()) << offset;

      redpoll::Runner runner = redpoll::Runner::create(*model).value();
      redpoll_tensor *input = nullptr, *output = nullptr;
      int8_t scores[demo::kClasses];
      ASSERT_FALSE(
          redpoll_runner_input(runner.handle(), 0, &input) || redpoll_runner_output(runner.handle(), 0, &output) ||
          redpoll_tensor_write(input, REDPOLL_INT8, demo::kInputDims.data(), 4,
                               demo::picture_of(demo::kSquare).data()) ||
          redpoll_runner_run(runner.handle()) || redpoll_tensor_read(output, REDPOLL_INT8, scores, sizeof scores));
      EXPECT_EQ(demo::best_class(scores), demo::kSquare) << offset;
    }
  }
}

TEST(Descriptor, RefusesWhatIsNotInTheFile) {
  std::FILE* file = archive_with_model_at(16, 0);
  const uint64_t size = demo::content().size();
  redpoll_model* model = nullptr;
  EXPECT_EQ(redpoll_model_load_descriptor(fileno(file), 16, size + 1, nullptr, &model), REDPOLL_INVALID_ARGUMENT);
  EXPECT_EQ(redpoll_model_load_descriptor(fileno(file), UINT64_MAX, 32, nullptr, &model), REDPOLL_INVALID_ARGUMENT);
  EXPECT_EQ(redpoll_model_load_descriptor(fileno(file), 12, size, nullptr, &model), REDPOLL_INVALID_MODEL);
  std::fclose(file);
  EXPECT_EQ(redpoll_model_load_descriptor(-1, 0, 0, nullptr, &model), REDPOLL_IO_ERROR);
  EXPECT_NE(std::strstr(redpoll_last_error(), "descriptor -1"), nullptr) << redpoll_last_error();
}

}  // namespace
