#pragma once

#include "graph/op.h"

namespace rp::ops {

// Takes the bytes of a 16-bit PCM WAV file. Outputs: [samples, channels] in [-1, 1), and the sample rate.
struct DecodeWav : HostOpOf<DecodeWav> {
  static constexpr OpTraits kTraits{.min_outputs = 2, .max_outputs = 2};
  int64_t samples = -1;   // If not negative, the audio is cut or padded with zeros.
  int64_t channels = -1;  // Likewise, but the last channel is repeated.
  Status run(HostCall& call) const override;
};

// Takes [samples, channels] to magnitudes [channels, frames, bins]. Each frame has a periodic Hann window, and is
// padded to a power of two.
struct Spectrogram : TensorOpOf<Spectrogram> {
  static constexpr OpTraits kTraits{};
  int64_t window = 0;
  int64_t stride = 0;
  bool squared = false;
  Status lower(Lowering& b) const override;
};

// Mel-frequency cepstral coefficients. Inputs: a squared Spectrogram, and the sample rate.
struct Mfcc : TensorOpOf<Mfcc> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  double lowest_hertz = 20;
  double highest_hertz = 4000;
  int64_t bands = 40;
  int64_t coefficients = 13;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
