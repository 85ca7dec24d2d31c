#include "formats/picture.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <climits>
#include <memory>

#include "formats/exif.h"
#include "formats/jpeg.h"
#include "formats/stb.h"
#include "support/failure.h"

namespace cli {
namespace {

constexpr int kRgba = 4;

Picture upright_on_white(const uint8_t* rgba, size_t width, size_t height, int orientation) {
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Picture picture{transposed ? height : width, transposed ? width : height};
  picture.pixels.resize(width * height * Picture::kChannels);
  for (size_t y = 0; y < height; ++y) {
    for (size_t x = 0; x < width; ++x, rgba += kRgba) {
      const size_t across = from_right ? width - 1 - x : x, down = from_bottom ? height - 1 - y : y;
      uint8_t* pixel = &picture.pixels[(transposed ? across * height + down : down * width + across) * 3];
      for (size_t c = 0; c < Picture::kChannels; ++c) pixel[c] = 255 - ((255 - rgba[c]) * rgba[3] + 127) / 255;
    }
  }
  return picture;
}

[[noreturn]] void fail_to_decode(const std::string& path, const char* reason) {
  fail("{} is a truncated, damaged or unusual picture ({}); copy it again, or save it as a plain JPEG or PNG", path,
       reason && *reason ? reason : "unreadable");
}

}  // namespace

bool is_picture(std::string_view bytes) { return bytes.starts_with(kJpegMagic) || bytes.starts_with("\x89PNG"); }

Picture decode_picture(std::string_view bytes, const std::string& path, const Limits& limits) {
  if (!is_picture(bytes)) fail_to_decode(path, "neither JPEG nor PNG");  // stb takes some that the next check misses.
  if (bytes.size() > INT_MAX) fail_to_decode(path, "larger than 2 GiB");
  if (bytes.starts_with(kJpegMagic) && has_oversized_huffman_table(bytes)) fail_to_decode(path, "Corrupt JPEG");
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  int width = 0, height = 0;
  if (!stbi_info_from_memory(data, size, &width, &height, nullptr)) fail_to_decode(path, stbi_failure_reason());
  const double pixels = static_cast<double>(width) * height;
  if (pixels > limits.megapixels * 1e6) {
    fail(
        "{} is a picture of {}x{} pixels, which is too large for the limit of {:g} million; scale it down, or raise "
        "--max-megapixels",
        path, width, height, limits.megapixels);
  }
  // Up to 8 bytes a pixel and a few a row, in buffers that grow by doubling.
  stb_growth_limit = 2 * (size + 8 * pixels + 16.0 * height) + 0x1p16;
  const std::unique_ptr<stbi_uc, void (*)(void*)> rgba(
      stbi_load_from_memory(data, size, &width, &height, nullptr, kRgba), stbi_image_free);
  if (!rgba) fail_to_decode(path, stbi_failure_reason());
  return upright_on_white(rgba.get(), width, height, exif_orientation(bytes));
}

std::string encode_png(const Picture& picture) {
  std::string file;
  const auto collect = [](void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data), static_cast<size_t>(size));
  };
  if (!stbi_write_png_to_func(collect, &file, static_cast<int>(picture.width), static_cast<int>(picture.height),
                              Picture::kChannels, picture.pixels.data(), 0)) {
    throw std::bad_alloc();
  }
  return file;
}

}  // namespace cli
