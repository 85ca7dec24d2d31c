cmake_minimum_required(VERSION 3.22)
project(redpoll VERSION 0.1.0 LANGUAGES C CXX)

option(REDPOLL_CLI "Build the redpoll command" ${PROJECT_IS_TOP_LEVEL})
option(REDPOLL_TESTS "Build the tests" OFF)
option(REDPOLL_BENCHMARKS "Build the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

add_subdirectory(src)
