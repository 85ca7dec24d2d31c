#include "inputs/seeded.h"

#include <algorithm>
#include <cmath>

#include "inputs/shapes.h"
#include "support/failure.h"

namespace cli {
namespace {

// SplitMix64, in [0, 1).
double next_share(uint64_t& state) {
  uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

std::optional<IntegerRange> usual_range(redpoll::Tensor tensor) {
  const auto [kind, size] = element_of(tensor.type());
  if (kind == 'f' || kind == 'c') return {};
  if (kind == 'b' || size > 2 || (size == 2 && !Quantization(tensor))) {
    return IntegerRange{tensor.element_count() == 1 && kind != 'b', 1};  // A lone integer is often a size or a divisor.
  }
  const int64_t values = int64_t{1} << (8 * size);
  return kind == 'u' ? IntegerRange{0, values - 1} : IntegerRange{-values / 2, values / 2 - 1};
}

// Cuts off the digits that don't fit, and flushes subnormals.
double half_bits(double value) {
  int exponent = 0;
  const double fraction = std::frexp(std::min(std::abs(value), 65504.0), &exponent);
  if (fraction == 0 || exponent < -13) return 0;
  return (value < 0 ? 0x8000 : 0) + (exponent + 13) * 0x400 + std::floor(fraction * 0x800);
}

}  // namespace

void write_seeded(redpoll::Tensor tensor, uint32_t seed, std::optional<IntegerRange> range) {
  constexpr size_t kMostElements = size_t{1} << 28;  // More is a slip or damage, which would take minutes to fill.
  Array array{tensor.type(), Dims(tensor.dims().begin(), tensor.dims().end())};
  if (tensor.element_count() > kMostElements) {
    fail("input \"{}\" is {}, which is too large to fill with seeded values; give a smaller shape, or a file",
         tensor.name(), describe(array.type, array.dims));
  }
  if (array.type == REDPOLL_STRING) {
    array.strings.assign(tensor.element_count(), "a few words to read");
    return write_tensor(tensor, array);
  }
  const auto [kind, size] = element_of(array.type);
  if (kind == 0) {
    array.bytes.resize(redpoll_tensor_byte_size(tensor.handle()));  // Zeros suit packed and unusual types.
    return write_tensor(tensor, array);
  }
  if (!range) range = usual_range(tensor);
  const double least = range ? static_cast<double>(range->least) : -1;
  const double width = range ? static_cast<double>(range->greatest) - least + (kind != 'f' && kind != 'c') : 2;
  const redpoll_type stored = kind == 'b'                     ? REDPOLL_UINT8
                              : kind == 'c'                   ? type_of({'f', size / 2})
                              : array.type == REDPOLL_FLOAT16 ? REDPOLL_UINT16
                                                              : array.type;
  uint64_t state = uint64_t{seed} << 32 | redpoll_tensor_index(tensor.handle());
  // In blocks, so that this adds little to the peak memory that a benchmark reports.
  const size_t bytes = redpoll_tensor_byte_size(tensor.handle());
  array.bytes.reserve(bytes);
  std::vector<double> numbers(1024);
  while (array.bytes.size() < bytes) {
    for (double& number : numbers) {
      number = least + width * next_share(state);
      if (kind != 'f' && kind != 'c') number = std::floor(number);
      if (array.type == REDPOLL_FLOAT16) number = half_bits(number);
    }
    array.bytes.append(array_of(numbers, stored, {}).array.bytes, 0, bytes - array.bytes.size());
  }
  write_tensor(tensor, array);
}

void feed_or_seed(const Files& files, Session& session, const InputArguments& arguments, Notes& notes) {
  if (!files.empty()) return void(feed_files(files, session, arguments, notes));
  redpoll::Runner& runner = session.runner();
  apply_shapes(arguments.shapes, runner, notes);
  for (size_t i = 0; i < runner.input_count(); ++i) write_seeded(runner.input(i).value(), arguments.seed);
}

void run_first(redpoll::Runner& runner, bool is_seeded) {
  const redpoll::Result<void> ran = runner.run();
  if (!ran && is_seeded && ran.error().status() == REDPOLL_INVALID_DATA) {
    fail("{} (the inputs were made up; give files that suit the model)", ran.error().what());
  }
  ran.value();
}

}  // namespace cli
