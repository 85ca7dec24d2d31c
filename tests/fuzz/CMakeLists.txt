set(ignored ${CMAKE_CURRENT_SOURCE_DIR}/no_coverage.txt)
set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table -fsanitize-coverage-ignorelist=${ignored})
target_compile_options(redpoll_engine PRIVATE ${coverage} -O1)
target_compile_definitions(redpoll_engine PRIVATE RP_EXACT_BUFFERS)

# The command's formats have no mutator of their own, so the fuzzer must see what their bytes are compared with.
set(cli ${PROJECT_SOURCE_DIR}/cli)
file(GLOB sources CONFIGURE_DEPENDS ${cli}/formats/*.cc)
list(APPEND sources ${cli}/support/array.cc ${cli}/support/bytes.cc ${cli}/support/text.cc)
list(REMOVE_ITEM sources ${cli}/formats/stb.cc)
add_library(fuzz_formats STATIC ${cli}/formats/stb.cc ${cli}/support/fmt.cc)
redpoll_add_batches(fuzz_formats SOURCES ${sources})
target_compile_options(fuzz_formats PRIVATE ${coverage} -fsanitize-coverage=trace-cmp)
target_include_directories(fuzz_formats PUBLIC ${cli})
target_link_libraries(fuzz_formats PUBLIC redpoll_static redpoll_fmt PRIVATE redpoll_stb)

# What only makes inputs needs no watching, and is much of a fuzzer's time.
add_library(fuzz_support STATIC)
file(GLOB sources CONFIGURE_DEPENDS *_tree.cc change_fields.cc exercise.cc)
redpoll_add_batches(fuzz_support SOURCES ${sources} OPTIONS -O1 -fno-sanitize=all)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_support PUBLIC fuzz_formats)

add_executable(fuzz fuzz.cc ${PROJECT_SOURCE_DIR}/src/gpu/disk_cache.cc)
target_compile_definitions(fuzz PRIVATE REDPOLL_VERSION="${PROJECT_VERSION}")
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/gpu/disk_cache.cc PROPERTIES COMPILE_OPTIONS "${coverage}")
target_link_libraries(fuzz PRIVATE fuzz_support)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

add_executable(damaged_copies damaged_copies.cc)
target_link_libraries(damaged_copies PRIVATE fuzz_support)
