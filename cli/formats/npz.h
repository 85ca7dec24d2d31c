#pragma once

#include <set>
#include <string>

#include "support/array.h"

namespace cli {

// Builds what numpy.savez writes: an uncompressed zip archive of .npy files.
class NpzWriter {
 public:
  // A name that is empty, taken or unsafe as a file name becomes "output_N", by position. Returns the name used.
  std::string add(std::string name, const Array& array);

  std::string finish() &&;

 private:
  std::string members_;
  std::string directory_;
  std::set<std::string> names_;
};

}  // namespace cli
