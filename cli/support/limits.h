#pragma once

namespace cli {

// A small file can claim a size that would exhaust memory.
struct Limits {
  unsigned unpacked_mb = 1024;  // Of a gzip file or a zip's member, in units of 2^20 bytes.
  double megapixels = 250;
};

}  // namespace cli
