// The one compiled copy of stb: JPEG, PNG, and the inflate that gzip and zip use too.
#include "formats/stb.h"

#include <cstdlib>

// A damaged JPEG file can use tables that it never defines, so they must start as zeros.
#define STBI_MALLOC(size) std::calloc(1, size)
#define STBI_REALLOC(data, size) \
  (static_cast<double>(size) <= cli::stb_growth_limit ? std::realloc(data, size) : nullptr)
#define STBI_FREE std::free

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_FAILURE_USERMSG
#include <stb_image.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>
