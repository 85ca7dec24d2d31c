# An application's project. It takes Redpoll from the sources in REDPOLL_SOURCE, or else from an installation.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

if(REDPOLL_SOURCE)
  include(FetchContent)
  FetchContent_Declare(redpoll SOURCE_DIR ${REDPOLL_SOURCE} BINARY_DIR ${PROJECT_BINARY_DIR}/redpoll)
  FetchContent_MakeAvailable(redpoll)
else()
  find_package(redpoll 0.1 REQUIRED)
endif()

set(examples ${PROJECT_SOURCE_DIR}/../../examples)
add_executable(with_shared ${examples}/classify.c)
add_executable(with_static ${examples}/classify.c)
add_executable(with_tflite_api ${examples}/tflite/classify.c)
target_link_libraries(with_shared PRIVATE redpoll::redpoll)
target_link_libraries(with_static PRIVATE redpoll::redpoll_static)
target_link_libraries(with_tflite_api PRIVATE redpoll::tensorflowlite_c redpoll::tensorflowlite_gpu_delegate)
