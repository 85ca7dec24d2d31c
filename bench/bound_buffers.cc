// Times a model whose inputs and outputs are an application's buffers on the GPU, each run waited for.
//
//   bench_bound_buffers MODEL vulkan|opencl|gles [OPTION VALUE]...
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "gpu/application.h"

namespace {

void check(redpoll_status status) {
  if (status == REDPOLL_OK) return;
  std::fprintf(stderr, "%s\n", redpoll_last_error());
  std::exit(1);
}

void bind(rp::testing::Application& application, redpoll_tensor* tensor) {
  const size_t bytes = (redpoll_tensor_byte_size(tensor) + 3) / 4 * 4;
  const redpoll_buffer buffer{
      application.memory(), redpoll_tensor_type(tensor), {}, application.make_device_buffer(bytes), 0, bytes};
  check(redpoll_tensor_bind(tensor, &buffer));
}

// Of the runs in the last third of a second and a half; until then the GPU's clock may be rising.
double median_milliseconds(redpoll_runner* runner) {
  using Clock = std::chrono::steady_clock;
  check(redpoll_runner_run(runner));  // Some drivers finish compiling only now.
  std::vector<double> times;
  for (const auto end = Clock::now() + std::chrono::milliseconds(1500); Clock::now() < end;) {
    const auto start = Clock::now();
    check(redpoll_runner_start(runner));
    check(redpoll_runner_wait(runner));
    times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  times.erase(times.begin(), times.begin() + std::ssize(times) * 2 / 3);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main(int count, char** arguments) {
  const auto api = count >= 3 && count % 2 == 1 ? rp::gpu::parse_api(arguments[2]) : std::nullopt;
  const auto application = api ? rp::testing::start_application(*api) : nullptr;
  if (!application) {
    std::fprintf(stderr, "usage: %s MODEL vulkan|opencl|gles [OPTION VALUE]..., with a device of that API\n",
                 arguments[0]);
    return 2;
  }
  redpoll_options* options = nullptr;
  redpoll_model* model = nullptr;
  redpoll_runner* runner = nullptr;
  check(redpoll_options_create(&options));
  for (int i = 3; i < count; i += 2) check(redpoll_options_set(options, arguments[i], arguments[i + 1]));
  check(application->share_device(options));
  check(redpoll_model_load_file(arguments[1], nullptr, &model));
  check(redpoll_runner_create(model, options, &runner));
  check(redpoll_runner_prepare(runner));
  redpoll_tensor* tensor = nullptr;
  for (size_t i = 0; redpoll_runner_input(runner, i, &tensor) == REDPOLL_OK; ++i) bind(*application, tensor);
  for (size_t i = 0; redpoll_runner_output(runner, i, &tensor) == REDPOLL_OK; ++i) bind(*application, tensor);
  std::printf("%.3f\n", median_milliseconds(runner));
  redpoll_runner_free(runner);
  redpoll_model_free(model);
  redpoll_options_free(options);
}
