#include "ops/audio.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/watch.h"
#include "graph/host_call.h"
#include "graph/lowering.h"
#include "ops/complex.h"
#include "ops/formula.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/fft.h"
#include "primitives/matmul.h"

namespace rp::ops {
namespace {

template <class T>
T load(std::string_view bytes, size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

// Empty if there is none.
std::string_view find_chunk(std::string_view file, std::string_view name) {
  constexpr size_t kFileHeader = 12;
  constexpr size_t kChunkHeader = 8;
  if (file.size() < kFileHeader || !file.starts_with("RIFF") || file.substr(8, 4) != "WAVE") return {};
  for (file.remove_prefix(kFileHeader); file.size() >= kChunkHeader;) {
    const std::string_view content = file.substr(kChunkHeader, load<uint32_t>(file, 4));
    if (file.starts_with(name)) return content;
    file.remove_prefix(std::min(file.size(), kChunkHeader + content.size() + content.size() % 2));
  }
  return {};
}

double mel_of(double hertz) { return 1127 * std::log1p(hertz / 700); }

// [bins, bands]: triangles that are evenly spaced in mel.
Operand* mel_filters(Builder& b, const Mfcc& op, int64_t bins, double sample_rate) {
  Operand* filters = b.constant(DataType::kFloat32, {bins, op.bands});
  const double bin_hertz = 0.5 * sample_rate / static_cast<double>(bins - 1);
  const double lowest = mel_of(op.lowest_hertz);
  const double spacing = (mel_of(op.highest_hertz) - lowest) / static_cast<double>(op.bands + 1);
  Pacer pacer;
  for (int64_t i = 0; i < filters->elements() && pacer.step(8).ok(); ++i) {
    const int64_t row = i / op.bands;
    const auto bin = static_cast<double>(row);
    if (bin < std::floor(1.5 + op.lowest_hertz / bin_hertz) || bin > op.highest_hertz / bin_hertz) continue;
    const double distance = (mel_of(bin * bin_hertz) - lowest) / spacing - static_cast<double>(i % op.bands + 1);
    filters->as<float>()[i] = static_cast<float>(std::max(1 - std::abs(distance), 0.0));
  }
  return filters;
}

// [bands, coefficients]: the discrete cosine transform of type II.
Operand* cosines(Builder& b, const Mfcc& op) {
  Operand* basis = b.constant(DataType::kFloat32, {op.bands, op.coefficients});
  const auto bands = static_cast<double>(op.bands);
  Pacer pacer;
  for (int64_t i = 0; i < basis->elements() && pacer.step(8).ok(); ++i) {
    const int64_t quarter_turns = (2 * (i / op.coefficients) + 1) * (i % op.coefficients);
    const double angle = std::numbers::pi * static_cast<double>(quarter_turns) / (2 * bands);
    basis->as<float>()[i] = static_cast<float>(std::sqrt(2 / bands) * std::cos(angle));
  }
  return basis;
}

}  // namespace

Status DecodeWav::run(HostCall& call) const {
  enum { kEncoding = 0, kChannels = 2, kRate = 4, kBits = 14, kFormatSize = 16 };
  RP_TRY(call.expect(0, DataType::kString));
  const std::string_view file = call.in(0)->elements() == 1 ? call.in(0)->as<Text>()->view() : std::string_view();
  const std::string_view format = find_chunk(file, "fmt ");
  const std::string_view data = find_chunk(file, "data");
  if (format.size() < kFormatSize || data.data() == nullptr || load<uint16_t>(format, kChannels) == 0) {
    return invalid_data("its input is not a WAV file; pass the bytes of one whole file as one string");
  }
  if (load<uint16_t>(format, kEncoding) != 1 || load<uint16_t>(format, kBits) != 16) {
    return invalid_data("the WAV file has {}-bit samples in encoding {}; convert it to 16-bit PCM",
                        load<uint16_t>(format, kBits), load<uint16_t>(format, kEncoding));
  }
  const int64_t stored_channels = load<uint16_t>(format, kChannels);
  const int64_t stored_samples = std::ssize(data) / (2 * stored_channels);
  const Shape shape{samples < 0 ? stored_samples : samples, channels < 0 ? stored_channels : channels};
  RP_TRY(call.out(0).allocate(DataType::kFloat32, shape));
  for (int64_t i = 0; float& level : call.out(0).span<float>()) {
    const int64_t sample = i / shape[1];
    const auto place = static_cast<size_t>(sample * stored_channels + std::min(i++ % shape[1], stored_channels - 1));
    level = sample < stored_samples ? static_cast<float>(load<int16_t>(data, 2 * place)) / 32768 : 0;
  }
  return call.write_scalar(1, DataType::kInt32, load<uint32_t>(format, kRate));
}

Status Spectrogram::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 2));
  RP_TRY(b.expect_type(0, DataType::kFloat32));
  if (window < 2 || window > kMaxElements || stride < 1) {
    return invalid_model("it has a window of {} and a stride of {}; export the model again", window, stride);
  }
  Operand* hann = b.constant(DataType::kFloat32, {window});
  Pacer pacer;
  for (int64_t i = 0; i < hann->elements() && pacer.step(8).ok(); ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(window);
    hann->as<float>()[i] = static_cast<float>(0.5 - 0.5 * std::cos(angle));
  }
  const int64_t samples = b.in(0)->shape[0];
  const int64_t count = samples < window ? 0 : (samples - window) / stride + 1;
  Operand* frames =
      strided(b, b.in(0), Layout::of(b.in(0)->shape).permute({1, 0}).windows(1, count, stride, window, 1));
  const int64_t padding = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(window))) - window;
  Operand* padded = pad(b, binary(b, Opcode::kMul, frames, hann), {0, 0, 0}, {0, 0, padding});
  const auto [real, imaginary] = split_complex(b, fft(b, padded, 2));
  return b.finish(compute(b, {real, imaginary}, [&](const Symbol* z) {
    const Symbol power = z[0] * z[0] + z[1] * z[1];
    return squared ? power : apply(Opcode::kSqrt, power);
  }));
}

Status Mfcc::lower(Lowering& b) const {
  constexpr double kLeastEnergy = 1e-12;
  double sample_rate = 0;
  RP_TRY(b.expect_rank(0, 3));
  RP_TRY(b.expect_type(0, DataType::kFloat32));
  RP_TRY(b.read_real(1, sample_rate));
  const int64_t bins = b.in(0)->shape[2];
  if (!(sample_rate > 0 && lowest_hertz >= 0 && highest_hertz > lowest_hertz) || bins < 2 || coefficients < 1 ||
      coefficients > bands) {
    return invalid_data("{} bins at {} Hz can't give {} coefficients of {} bands from {} to {} Hz; check the inputs",
                        bins, sample_rate, coefficients, bands, lowest_hertz, highest_hertz);
  }
  Operand* magnitudes = unary(b, Opcode::kSqrt, b.in(0));
  Operand* energies = matmul(b, {}, magnitudes, mel_filters(b, *this, bins, sample_rate), nullptr, DataType::kFloat32);
  Operand* levels =
      compute(b, {energies}, [](const Symbol* x) { return apply(Opcode::kLog, larger(x[0], kLeastEnergy)); });
  return b.finish(matmul(b, {}, levels, cosines(b, *this), nullptr, DataType::kFloat32));
}

}  // namespace rp::ops
