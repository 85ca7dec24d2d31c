#include "fuzz/exercise.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "fuzz/tree.h"

namespace fuzz {
namespace {

constexpr size_t kMostWritten = size_t{8} << 20;  // Larger inputs stay zero.

// Has AddressSanitizer check that these bytes can be read.
void touch(const void* data, size_t size) {
  char copy[4096];
  for (size_t at = 0; at < size; at += sizeof copy) {
    std::memcpy(copy, static_cast<const char*>(data) + at, std::min(sizeof copy, size - at));
    __asm__ volatile("" : : "r"(copy) : "memory");
  }
}

void look_at(const redpoll::Tensor& tensor) {
  touch(tensor.bytes().data(), tensor.bytes().size());
  if (tensor.type() != REDPOLL_STRING || tensor.bytes().empty()) return;
  const std::span<const redpoll_string> strings = tensor.values<redpoll_string>().value();
  for (const redpoll_string& text : strings.first(std::min<size_t>(strings.size(), 4096))) touch(text.data, text.size);
}

// Small integers are valid as most indices, axes and sizes.
void append_element(std::string& bytes, redpoll_type type, size_t size, bool extreme, Random& random) {
  static constexpr std::string_view kTexts[] = {"", "a", "12", "-1.5e3", " two  words ", "a,b,,c", "\xce\xa3\xff\xe2"};
  static constexpr int64_t kIntegers[] = {-1, -2, 100, 65536, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
  static constexpr float kReals[] = {0, 1e-40F, 1e10F, -3e38F, INFINITY, -INFINITY, NAN};
  const auto append = [&](auto value) {
    bytes.append(reinterpret_cast<const char*>(&value), std::min(size, sizeof value));
  };
  const auto pick = [&](const auto& list) { return list[random() % std::size(list)]; };
  const size_t end = bytes.size() + size;
  if (type == REDPOLL_STRING) {
    const std::string_view text = pick(kTexts);
    append(redpoll_string{text.data(), text.size()});
  } else if (type == REDPOLL_FLOAT32) {
    append(extreme ? pick(kReals) : static_cast<float>(random() % 300) / 100 - 1);
  } else if (type == REDPOLL_INT32 || type == REDPOLL_INT64) {
    append(extreme ? pick(kIntegers) : static_cast<int64_t>(random() % 3));
  } else {
    append(type == REDPOLL_BOOL ? random() % 2 : random());
  }
  bytes.resize(end);
}

void fill(const redpoll::Tensor& input, bool with_extremes, Random& random) {
  constexpr size_t kDistinct = 61;
  const size_t total = redpoll_tensor_byte_size(input.handle());
  if (total == 0 || total > kMostWritten) return;
  const size_t size = std::max<size_t>(total / input.element_count(), 1);
  std::string bytes;
  for (size_t i = 0; i < kDistinct; ++i)
    append_element(bytes, input.type(), size, with_extremes && random() % 3 == 0, random);
  while (bytes.size() < total) bytes += bytes;
  redpoll_tensor_write(input.handle(), input.type(), input.dims().data(), input.dims().size(), bytes.data());
}

void resize_an_input(redpoll::Runner& runner, Random& random) {
  if (runner.input_count() == 0) return;
  const redpoll::Tensor input = runner.input(random() % runner.input_count()).value();
  std::vector<int64_t> dims(input.dims().begin(), input.dims().end());
  if (dims.empty() || random() % 8 == 0) dims.push_back(1);
  dims[random() % dims.size()] = static_cast<int64_t>(random() % 20);
  static_cast<void>(input.resize(dims));
}

bool run_twice(redpoll::Runner& runner, Random& random) {
  bool ran = false;
  if (random() % 4 == 0) redpoll_runner_prepare(runner.handle());
  for (int round = 0; round < 2; ++round) {
    if (round == 1 && random() % 4 == 0) resize_an_input(runner, random);
    for (size_t i = 0; i < runner.input_count(); ++i) fill(runner.input(i).value(), round == 1, random);
    const redpoll_status status = redpoll_runner_run(runner.handle());
    for (size_t i = 0; i < runner.output_count(); ++i) look_at(runner.output(i).value());
    ran |= status == REDPOLL_OK;
    if (status == REDPOLL_DEADLINE_EXCEEDED) break;
  }
  return ran;
}

void choose_engine(redpoll::Options& options, Random& random) {
  // A tier that the build or the processor lacks gives way to the one below it.
  static constexpr const char* kTiers[] = {"", "", "avx2", "portable"};
  const char* tier = kTiers[random() % std::size(kTiers)];
  setenv("REDPOLL_ISA", tier, 1);
  if (redpoll_cpu_tier() == std::string_view("none")) unsetenv("REDPOLL_ISA");
  if (random() % 16 == 0) options.set("preserve_tensors", "true");
  if (random() % 16 == 0) options.set("threads", "2");
  const uint64_t backend = random() % 6;
  if (backend == 0) options.set("backend", "reference");
  if (backend != 1) return;
  options.set("backend", "vulkan").set("device", std::to_string(random() % 2));
  options.set("precision", random() % 2 == 0 ? "fp32" : "fp16");
  if (random() % 4 == 0) options.set("usage", "sustained_speed");
  if (random() % 4 == 0) options.set("priorities", "min_memory_usage");
  if (random() % 2 == 0) options.set("fallback", "false");
}

}  // namespace

void read_metadata(const redpoll::Model& model) {
  redpoll_string text{};
  float mean[3];
  float stddev[3];
  int found = 0;
  uint32_t rate = 0;
  redpoll_model_input_normalization(model.handle(), 0, 3, mean, stddev, &found);
  redpoll_model_input_sample_rate(model.handle(), 0, &rate);
  if (redpoll_model_output_labels(model.handle(), 0, &text) == REDPOLL_OK) touch(text.data, text.size);
  if (redpoll_model_metadata(model.handle(), "name", &text) == REDPOLL_OK) touch(text.data, text.size);
}

bool run_model(const redpoll::Model& model, redpoll::Options options, uint64_t seed) {
  constexpr size_t kMostSignatures = 3;
  Random random(seed);
  choose_engine(options, random);
  auto runner = redpoll::Runner::create(model, options);
  if (!runner) return false;
  bool ran = run_twice(*runner, random);
  for (size_t i = 0; i < std::min(model.signature_count(), kMostSignatures); ++i) {
    auto signature = runner->signature(std::string(model.signature_key(i)));
    if (signature && (model.signature_count() > 1 || random() % 4 == 0)) ran |= run_twice(*signature, random);
  }
  switch (random() % 32) {
    case 0: static_cast<void>(runner->profile()); break;
    case 1: static_cast<void>(runner->statistics()); break;
    case 2: static_cast<void>(runner->placement()); break;
    case 3: static_cast<void>(runner->reset_state()); break;
    case 4:
      for (size_t i = 0; i < redpoll_model_tensor_count(model.handle(), 0); ++i) {
        redpoll_tensor* tensor = nullptr;
        if (redpoll_runner_tensor(runner->handle(), 0, i, &tensor) == REDPOLL_OK) look_at(redpoll::Tensor(tensor));
      }
  }
  return ran;
}

}  // namespace fuzz
