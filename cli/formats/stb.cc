// The one compiled copy of stb_image: JPEG, PNG, and the inflate that gzip uses too.
#include <cstdlib>

// A damaged JPEG file can use tables that it never defines, so they must start as zeros.
#define STBI_MALLOC(size) std::calloc(1, size)
#define STBI_REALLOC std::realloc
#define STBI_FREE std::free

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_FAILURE_USERMSG
#include <stb_image.h>
