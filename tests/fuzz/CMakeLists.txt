# An optimised build is for long runs. The other is for a short pass, which coverage would make unrepeatable.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-O[1-3]")
  set(ignored ${CMAKE_CURRENT_SOURCE_DIR}/no_coverage.txt)
  set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table -fsanitize-coverage-ignorelist=${ignored})
  set(comparisons -fsanitize-coverage=trace-cmp)
endif()
target_compile_options(redpoll_engine PRIVATE ${coverage})
target_compile_definitions(redpoll_engine PRIVATE RP_EXACT_BUFFERS RP_VULKAN)
target_sources(redpoll_engine PRIVATE idle_gpu.cc)

# Checks that are calls compile faster and run slower. With inline ones, optimised kernels take minutes to compile.
get_target_property(compact redpoll_engine SOURCES)
if(coverage)
  list(FILTER compact INCLUDE REGEX /tiers/)
else()
  list(FILTER compact INCLUDE REGEX "/(tiers|batches)/")
endif()
set_property(SOURCE ${compact} TARGET_DIRECTORY redpoll_engine APPEND PROPERTY COMPILE_OPTIONS
             -mllvm -asan-instrumentation-with-call-threshold=0)

# The command's formats have no mutator of their own, so the fuzzer must see what their bytes are compared with.
set(cli ${PROJECT_SOURCE_DIR}/cli)
file(GLOB sources CONFIGURE_DEPENDS ${cli}/formats/*.cc)
list(APPEND sources ${cli}/support/array.cc ${cli}/support/bytes.cc ${cli}/support/text.cc)
list(REMOVE_ITEM sources ${cli}/formats/stb.cc)
add_library(fuzz_formats STATIC ${cli}/formats/stb.cc ${cli}/support/fmt.cc)
redpoll_add_batches(fuzz_formats SOURCES ${sources})
target_compile_options(fuzz_formats PRIVATE ${coverage} ${comparisons})
target_include_directories(fuzz_formats PUBLIC ${cli})
target_link_libraries(fuzz_formats PUBLIC redpoll_static redpoll_fmt PRIVATE redpoll_stb)

# What only makes inputs needs no watching, and is much of a fuzzer's time.
add_library(fuzz_support STATIC)
file(GLOB sources CONFIGURE_DEPENDS *_tree.cc change_fields.cc exercise.cc)
redpoll_add_batches(fuzz_support SOURCES ${sources} OPTIONS -O1 -fno-sanitize=all)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_support PUBLIC fuzz_formats)

add_executable(fuzz fuzz.cc)
target_compile_definitions(fuzz PRIVATE RP_MAX_RANK=${REDPOLL_MAX_RANK})
target_link_libraries(fuzz PRIVATE fuzz_support)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

add_executable(damaged_copies damaged_copies.cc)
target_link_libraries(damaged_copies PRIVATE fuzz_support)
