#pragma once

#include "base/mapped_file.h"

namespace rp {

// Recognises the files that people mistake for a model, and says what to do about each. Succeeds for any other.
Status refuse_foreign_file(Bytes bytes);
Status refuse_foreign_folder(const char* path);

}  // namespace rp
