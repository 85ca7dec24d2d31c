#include "formats/wav.h"

#include <bit>
#include <cstring>

#include "support/bytes.h"
#include "support/failure.h"

namespace cli {

bool is_wav(std::string_view bytes) {
  return bytes.size() >= 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WAVE";
}

Sound decode_wav(std::string_view bytes, const std::string& path) {
  enum { kInteger = 1, kFloat = 3, kExtensible = 0xfffe };
  std::string_view format;
  std::string_view data;
  for (size_t offset = 12; offset + 8 <= bytes.size() && data.empty();) {
    // A recorder that writes to a pipe can't know the size, and gives one that is too large.
    const std::string_view content = bytes.substr(offset + 8, read_uint(bytes, offset + 4, 4));
    if (bytes.substr(offset, 4) == "fmt ") format = content;
    if (bytes.substr(offset, 4) == "data") data = content;
    offset += 8 + content.size() + content.size() % 2;
  }
  const uint32_t encoding = read_uint(format, read_uint(format, 0, 2) == kExtensible ? 24 : 0, 2);
  const uint32_t bits = read_uint(format, 14, 2);
  const size_t width = bits / 8;
  Sound sound{.rate = read_uint(format, 4, 4), .channels = read_uint(format, 2, 2)};
  if (sound.channels == 0 || sound.rate == 0 || data.empty())
    fail("{} is a WAV file that is damaged or has no sound; copy it again", path);
  if (!(encoding == kInteger && bits % 8 == 0 && width >= 1 && width <= 4) &&
      !(encoding == kFloat && (bits == 32 || bits == 64))) {
    fail("{} has {}-bit samples in encoding {}; convert it to 16-bit PCM", path, bits, encoding);
  }
  sound.samples.resize(data.size() / (width * sound.channels) * sound.channels);
  for (size_t i = 0; i < sound.samples.size(); ++i) {
    if (bits == 64) {
      std::memcpy(&sound.samples[i], &data[i * width], width);
      continue;
    }
    // Only 8-bit samples have no sign.
    const uint32_t stored = (read_uint(data, i * width, width) ^ (width == 1 ? 0x80 : 0)) << (32 - bits);
    sound.samples[i] = encoding == kFloat ? std::bit_cast<float>(stored) : static_cast<int32_t>(stored) * 0x1p-31;
  }
  return sound;
}

}  // namespace cli
