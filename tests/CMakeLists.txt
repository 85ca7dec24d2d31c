# One GoogleTest binary, <name>_tests, from the sources of the given folders. CTest starts it once, not once a case.
function(redpoll_test_binary name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LINK")
  list(TRANSFORM arg_FOLDERS APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests)
  # A test's own code takes little of its time.
  redpoll_add_batches(${name}_tests SOURCES ${sources} OPTIONS $<$<CONFIG:Release>:-O1>)
  target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name}_tests PRIVATE ${arg_LINK} GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
endfunction()

redpoll_test_binary(engine FOLDERS engine cpu LINK redpoll_engine)
target_compile_definitions(engine_tests PRIVATE REDPOLL_OPERATOR_DOCS="${PROJECT_SOURCE_DIR}/docs/operators.md")

redpoll_test_binary(gpu FOLDERS gpu LINK redpoll_engine)
target_sources(gpu_tests PRIVATE cpu/harness.cc)
get_property(gpu_drivers GLOBAL PROPERTY redpoll_gpu_drivers)
target_compile_definitions(gpu_tests PRIVATE ${gpu_drivers})
# The validation layer only prints what it finds.
set_tests_properties(gpu PROPERTIES FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)" ENVIRONMENT
  "VK_LOADER_LAYERS_ENABLE=*validation;VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")

redpoll_test_binary(api FOLDERS api LINK redpoll)
target_compile_definitions(api_tests PRIVATE REDPOLL_DEMO_MODEL="${PROJECT_SOURCE_DIR}/examples/shapes/shapes.tflite")

add_executable(count_allocations allocations/count_allocations.cc)
target_link_libraries(count_allocations PRIVATE redpoll_static)
target_link_options(count_allocations PRIVATE LINKER:--wrap=malloc,--wrap=posix_memalign,--wrap=mmap)

add_executable(fail_allocations allocations/fail_allocations.cc)
target_link_libraries(fail_allocations PRIVATE redpoll ${CMAKE_DL_LIBS})
target_compile_options(fail_allocations PRIVATE -O0)

# These need the models that tests/python/compat writes, so pytest runs them.
if(REDPOLL_COMPAT)
  file(GLOB compat_sources CONFIGURE_DEPENDS compat/*_test.cc)
  add_executable(compat_tests ${compat_sources})
  target_link_libraries(compat_tests PRIVATE tensorflowlite_c tensorflowlite_gpu_delegate redpoll GTest::gtest_main)
  target_compile_options(compat_tests PRIVATE -O0)
  set_target_properties(compat_tests PROPERTIES UNITY_BUILD ON)

  find_library(REDPOLL_EGL_LIBRARY EGL)
  find_library(REDPOLL_GLES_LIBRARY GLESv2)
  if(REDPOLL_EGL_LIBRARY AND REDPOLL_GLES_LIBRARY)
    add_executable(gl_binding compat/gl_binding.c)
    target_link_libraries(gl_binding PRIVATE tensorflowlite_c tensorflowlite_gpu_delegate redpoll m
                                             ${REDPOLL_EGL_LIBRARY} ${REDPOLL_GLES_LIBRARY})
  endif()
endif()

if(REDPOLL_FUZZERS)
  add_subdirectory(fuzz)
endif()
