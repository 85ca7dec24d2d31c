#include "formats/exif.h"

#include "formats/jpeg.h"
#include "support/bytes.h"

namespace cli {
namespace {

using namespace std::string_view_literals;

std::string_view jpeg_exif(std::string_view file) {
  constexpr uint8_t kApp1 = 0xE1;
  constexpr auto kSignature = "Exif\0\0"sv;
  for (const std::string_view segment : jpeg_segments(file, kApp1)) {
    if (segment.starts_with(kSignature)) return segment.substr(kSignature.size());
  }
  return {};
}

std::string_view png_exif(std::string_view file) {
  constexpr size_t kSignature = 8, kFraming = 12;  // A chunk is its size, type, data and checksum.
  for (uint64_t at = kSignature; at + kFraming <= file.size();) {
    const uint32_t size = read_uint(file, at, 4, Endian::kBig);
    if (file.substr(at + 4, 4) == "eXIf") return file.substr(at + 8, size);
    at += uint64_t{size} + kFraming;
  }
  return {};
}

}  // namespace

int exif_orientation(std::string_view file) {
  constexpr uint32_t kOrientationTag = 0x112;
  constexpr size_t kEntrySize = 12, kValueOffset = 8;
  const std::string_view tiff = file.starts_with(kJpegMagic) ? jpeg_exif(file) : png_exif(file);
  const Endian endian = tiff.starts_with("MM") ? Endian::kBig : Endian::kLittle;
  const size_t directory = read_uint(tiff, 4, 4, endian);
  for (size_t i = 0, count = read_uint(tiff, directory, 2, endian); i < count; ++i) {
    const size_t entry = directory + 2 + i * kEntrySize;
    if (read_uint(tiff, entry, 2, endian) != kOrientationTag) continue;
    const uint32_t orientation = read_uint(tiff, entry + kValueOffset, 2, endian);
    if (orientation >= 1 && orientation <= 8) return static_cast<int>(orientation);
  }
  return 1;
}

}  // namespace cli
