add_library(redpoll_engine OBJECT)
target_include_directories(redpoll_engine PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(redpoll_engine PRIVATE REDPOLL_VERSION="${PROJECT_VERSION}")
# Contraction is off so that results don't depend on which sums a compiler fuses; kernels ask for FMA by name.
target_compile_options(redpoll_engine PRIVATE -fno-exceptions -fno-math-errno -ffp-contract=off -ffunction-sections
                                              -fdata-sections PUBLIC -fno-rtti)
set_target_properties(redpoll_engine PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(redpoll_engine PUBLIC Threads::Threads ${CMAKE_DL_LIBS} PRIVATE redpoll_flatbuffers)

# Loading and planning are built for size; what a run spends its time in is built for speed.
target_compile_options(redpoll_engine PRIVATE $<$<CONFIG:Release>:-O2>)
file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS graph/*.cc import/*.cc ops/*.cc passes/*.cc)
redpoll_add_batches(redpoll_engine SOURCES ${cold_sources} OPTIONS $<$<CONFIG:Release>:-Os>)
file(GLOB hot_sources CONFIGURE_DEPENDS base/*.cc cpu/*.cc frame/*.cc primitives/*.cc runtime/*.cc)
list(FILTER hot_sources EXCLUDE REGEX "/plain_folds.cc$")
redpoll_add_batches(redpoll_engine SOURCES ${hot_sources})
target_sources(redpoll_engine PRIVATE cpu/plain_folds.cc)
set_source_files_properties(cpu/plain_folds.cc PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cc gpu/*.cc)
target_sources(redpoll_engine PRIVATE ${api_sources})
set_source_files_properties(${api_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)

include(cpu/tiers.cmake)
include(gpu/gpu.cmake)

add_library(redpoll SHARED $<TARGET_OBJECTS:redpoll_engine>)
add_library(redpoll_static STATIC $<TARGET_OBJECTS:redpoll_engine>)
foreach(library redpoll redpoll_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME redpoll LINKER_LANGUAGE CXX)
endforeach()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(redpoll PROPERTIES SOVERSION 0 LINK_DEPENDS ${exports})
target_link_options(redpoll PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)

install(TARGETS redpoll redpoll_static)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/redpoll TYPE INCLUDE)
