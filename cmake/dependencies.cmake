# Every dependency comes from the system where it is installed, and otherwise from a pinned release.
include(FetchContent)

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
set(redpoll_system_libraries Threads::Threads ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Android>:log>)

# Defines redpoll_<name>, which carries a library's headers and nothing to link, so that it serves cross builds too.
function(redpoll_header_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;REPOSITORY;TAG;FOLDER" "")
  string(TOUPPER "REDPOLL_${name}_INCLUDE_DIR" variable)
  find_path(${variable} ${arg_HEADER} PATH_SUFFIXES ${name} CMAKE_FIND_ROOT_PATH_BOTH)
  set(folder ${${variable}})
  if(NOT folder)
    message(STATUS "${arg_HEADER} is not installed; fetching ${arg_REPOSITORY} at ${arg_TAG}")
    # A SOURCE_SUBDIR that doesn't exist keeps the library's own build out of ours.
    FetchContent_Declare(redpoll_${name} GIT_REPOSITORY ${arg_REPOSITORY} GIT_TAG ${arg_TAG} SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(redpoll_${name})
    set(folder ${redpoll_${name}_SOURCE_DIR}/${arg_FOLDER})
  endif()
  add_library(redpoll_${name} INTERFACE IMPORTED)
  if(CMAKE_CROSSCOMPILING AND NOT folder IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
    # The folder comes last, because it may also hold the C library of this machine.
    target_compile_options(redpoll_${name} INTERFACE -idirafter${folder})
  else()
    target_include_directories(redpoll_${name} INTERFACE ${folder})
  endif()
endfunction()

redpoll_header_library(flatbuffers HEADER flatbuffers/flatbuffers.h
  REPOSITORY https://github.com/google/flatbuffers.git TAG v2.0.8 FOLDER include)

if(REDPOLL_CLI)
  redpoll_header_library(cli11 HEADER CLI/CLI.hpp
    REPOSITORY https://github.com/CLIUtils/CLI11.git TAG v2.1.2 FOLDER include)
  redpoll_header_library(fmt HEADER fmt/format.h
    REPOSITORY https://github.com/fmtlib/fmt.git TAG 9.1.0 FOLDER include)
  redpoll_header_library(json HEADER nlohmann/json.hpp
    REPOSITORY https://github.com/nlohmann/json.git TAG v3.11.2 FOLDER include)
  redpoll_header_library(stb HEADER stb_image.h
    REPOSITORY https://github.com/nothings/stb.git TAG 8b5f1f37b5b75829fc72d38e7b5d4bcbf8a26d55 FOLDER .)
endif()

if(REDPOLL_TESTS)
  find_package(GTest CONFIG QUIET)
  if(NOT GTest_FOUND)
    set(INSTALL_GTEST OFF)
    set(BUILD_GMOCK OFF)
    # Debian also installs its source, which serves cross builds.
    if(EXISTS /usr/src/googletest/CMakeLists.txt)
      set(FETCHCONTENT_SOURCE_DIR_GOOGLETEST /usr/src/googletest)
    endif()
    FetchContent_Declare(googletest GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG release-1.12.1)
    FetchContent_MakeAvailable(googletest)
  endif()
endif()

if(REDPOLL_BENCHMARKS)
  find_package(benchmark CONFIG QUIET)
  if(NOT benchmark_FOUND)
    set(BENCHMARK_ENABLE_TESTING OFF)
    set(BENCHMARK_ENABLE_INSTALL OFF)
    FetchContent_Declare(benchmark GIT_REPOSITORY https://github.com/google/benchmark.git GIT_TAG v1.7.1)
    FetchContent_MakeAvailable(benchmark)
  endif()
endif()
