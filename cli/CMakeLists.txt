# Only headers and the static library go in, so the commands run wherever the C++ runtime is present.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cc)
# Most of a file's compile time goes to the headers that all share, so each folder is one translation unit.
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_source_files_properties(formats/stb.cc support/fmt.cc support/json.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(benchmark_model_sources ${sources})
list(FILTER benchmark_model_sources INCLUDE REGEX ^benchmark_model/)
list(FILTER sources EXCLUDE REGEX ^benchmark_model/)

foreach(part html css js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.${part})
  file(READ page/page.${part} page_${part})
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
file(CONFIGURE OUTPUT page.inc CONTENT [[R"page(@page@)page"]] @ONLY)

add_library(redpoll_tools STATIC ${sources})
target_include_directories(redpoll_tools PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(redpoll_tools PUBLIC redpoll_static redpoll_fmt PRIVATE redpoll_json redpoll_stb)
# Little time is spent here, and -Os halves the time to compile these libraries' templates.
target_compile_options(redpoll_tools PUBLIC $<$<CONFIG:Release>:-Os>)
target_link_options(redpoll_tools INTERFACE LINKER:--gc-sections)

add_executable(redpoll_cli main.cc)
set_target_properties(redpoll_cli PROPERTIES OUTPUT_NAME redpoll)
target_link_libraries(redpoll_cli PRIVATE redpoll_tools redpoll_cli11)

add_executable(benchmark_model ${benchmark_model_sources})
target_link_libraries(benchmark_model PRIVATE redpoll_tools)
set_target_properties(redpoll_tools benchmark_model PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

if(SKBUILD)
  install(TARGETS redpoll_cli benchmark_model DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
else()
  install(TARGETS redpoll_cli benchmark_model)
endif()
