include(${PROJECT_SOURCE_DIR}/cmake/selection.cmake)

# Sets of axes are bits of a word.
if(NOT REDPOLL_MAX_RANK MATCHES "^(1[0-9]|2[0-4])$")
  message(FATAL_ERROR "REDPOLL_MAX_RANK is '${REDPOLL_MAX_RANK}'; choose from 10 to 24")
endif()

add_library(redpoll_engine OBJECT)
target_include_directories(redpoll_engine PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(redpoll_engine PRIVATE REDPOLL_VERSION="${PROJECT_VERSION}"
                                          PUBLIC RP_MAX_RANK=${REDPOLL_MAX_RANK})
# Contraction is off so that results don't depend on which sums a compiler fuses; kernels ask for FMA by name.
target_compile_options(redpoll_engine PRIVATE -fno-exceptions -fno-math-errno -ffp-contract=off -ffunction-sections
                                              -fdata-sections PUBLIC -fno-rtti)
set_target_properties(redpoll_engine PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(redpoll_engine PUBLIC ${redpoll_system_libraries} PRIVATE redpoll_flatbuffers)

# For selection/kept.h.
list(TRANSFORM redpoll_selection REPLACE ".+" ", \"\\0\"" OUTPUT_VARIABLE lines)
list(JOIN lines "" lines)
set(keeps_gpu true)
if(redpoll_selection AND NOT REDPOLL_GPU)
  set(keeps_gpu false)
endif()
file(CONFIGURE OUTPUT selection/selection.inc CONTENT "inline constexpr bool kKeepsGpu = ${keeps_gpu};
inline constexpr std::string_view kSelection[] = {\"\"${lines}};\n")
target_include_directories(redpoll_engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/selection)

# Loading and planning are built for size, and what a run spends its time in for speed. A selective build has
# selection/shrink.cmake.
target_compile_options(redpoll_engine PRIVATE $<$<CONFIG:Release>:-O2>)
# At -Os, GCC still copies blocks to thread jumps, and underrates what a function's entry and exit take.
set(gcc_for_size --param=max-jump-thread-duplication-stmts=0 --param=max-fsm-thread-path-insns=1
                 --param=uninlined-function-insns=8 -fno-caller-saves -fno-sized-deallocation)
set(gcc_for_size "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:${gcc_for_size}>")
if(NOT redpoll_selection)
  set(for_size $<$<CONFIG:Release>:-Os> ${gcc_for_size})
endif()
# Unwind tables would add a fifth to these folders, where a profiler finds little.
set(no_unwinding "$<$<CONFIG:Release>:-fno-asynchronous-unwind-tables;-fno-unwind-tables>")
file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS graph/*.cc import/*.cc ops/*.cc passes/*.cc selection/*.cc)
redpoll_add_batches(redpoll_engine SOURCES ${cold_sources} OPTIONS ${for_size} ${no_unwinding})
file(GLOB hot_sources CONFIGURE_DEPENDS base/*.cc cpu/*.cc frame/*.cc primitives/*.cc runtime/*.cc)
list(FILTER hot_sources EXCLUDE REGEX "/(plain_folds|shared_library).cc$")
redpoll_add_batches(redpoll_engine SOURCES ${hot_sources})
target_sources(redpoll_engine PRIVATE base/shared_library.cc cpu/plain_folds.cc)
set_source_files_properties(cpu/plain_folds.cc PROPERTIES COMPILE_OPTIONS -ftree-vectorize)

# What some builds leave out is compiled alone.
if(REDPOLL_GPU)
  set(lone_sources api/gpu.cc)
else()
  set(lone_sources api/stand_ins/gpu.cc)
endif()
list(APPEND lone_sources api/custom_operator.cc api/frame.cc api/metadata.cc api/profile.cc api/selection.cc
                         api/statistics.cc)
target_sources(redpoll_engine PRIVATE ${lone_sources})
set_source_files_properties(${lone_sources} PROPERTIES COMPILE_OPTIONS "${for_size}")
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cc)
list(JOIN lone_sources | lone_pattern)
list(FILTER api_sources EXCLUDE REGEX "/(api/gpu.cc|${lone_pattern})$")
redpoll_add_batches(redpoll_engine SOURCES ${api_sources} OPTIONS ${for_size})

include(cpu/tiers.cmake)
if(REDPOLL_GPU)
  include(gpu/gpu.cmake)
endif()

# Unoptimised, the standard headers are a third of a sanitizer's build.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_precompile_headers(redpoll_engine PRIVATE <algorithm> <chrono> <cmath> <functional> <map> <memory> <span>
                                                   <string> <vector>)
  set_source_files_properties(${kernel_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endif()

# A program takes from the static library only what it calls, so that one has every extra.
set(shared_objects $<TARGET_OBJECTS:redpoll_engine>)
if(redpoll_selection)
  set(custom_operators_files custom_operator)
  set(frames_files frame)
  set(metadata_files metadata)
  set(profiles_files profile|statistics)
  set(dropped selection)
  foreach(extra IN LISTS redpoll_all_extras)
    if(NOT "extra ${extra}" IN_LIST redpoll_selection)
      string(APPEND dropped |${${extra}_files})
    endif()
  endforeach()
  set(shared_objects "$<FILTER:${shared_objects},EXCLUDE,/api/(${dropped})\\.cc\\.o>" api/stand_ins/extras.cc)
endif()

add_library(redpoll SHARED ${shared_objects})
target_include_directories(redpoll PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(redpoll PRIVATE RP_MAX_RANK=${REDPOLL_MAX_RANK})
target_compile_options(redpoll PRIVATE -fno-exceptions -fno-rtti -Os)
add_dependencies(redpoll redpoll_engine)
add_library(redpoll_static STATIC $<TARGET_OBJECTS:redpoll_engine>)
foreach(library redpoll redpoll_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${redpoll_system_libraries})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME redpoll LINKER_LANGUAGE CXX)
  add_library(redpoll::${library} ALIAS ${library})
endforeach()

# A static library can't keep an operator new to itself, and a sanitizer brings its own.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_sources(redpoll PRIVATE api/shared/operator_new.cc)
  set_source_files_properties(api/shared/operator_new.cc PROPERTIES COMPILE_OPTIONS -fexceptions)
endif()
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(redpoll PROPERTIES SOVERSION 0 LINK_DEPENDS ${exports})
target_link_options(redpoll PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)

if(redpoll_selection)
  include(selection/shrink.cmake)
endif()
if(redpoll_selection OR NOT REDPOLL_GPU)
  include(${PROJECT_SOURCE_DIR}/cmake/pack_relocations.cmake)
endif()

install(TARGETS redpoll redpoll_static EXPORT redpoll)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/redpoll TYPE INCLUDE)
