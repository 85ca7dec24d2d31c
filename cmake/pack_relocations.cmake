# Packs the relocations of the shared library, where the C library that it is built against can load them.
include(CheckCXXSourceCompiles)

set(CMAKE_REQUIRED_LINK_OPTIONS LINKER:-z,pack-relative-relocs)
check_cxx_source_compiles("#include <features.h>\nstatic_assert(__GLIBC_PREREQ(2, 36));\nint main() {}" REDPOLL_HAS_RELR
                          FAIL_REGEX "ignored")
if(REDPOLL_HAS_RELR)
  target_link_options(redpoll PRIVATE LINKER:-z,pack-relative-relocs)
endif()
unset(CMAKE_REQUIRED_LINK_OPTIONS)
