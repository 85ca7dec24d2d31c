# Only headers and the static library go in, so the command runs wherever the C++ runtime is present.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(redpoll_cli ${sources})
set_target_properties(redpoll_cli PROPERTIES OUTPUT_NAME redpoll)
target_include_directories(redpoll_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(redpoll_cli PRIVATE redpoll_static redpoll_cli11 redpoll_fmt redpoll_json redpoll_stb)
# Little time is spent here, and -Os halves the time to compile these libraries' templates.
target_compile_options(redpoll_cli PRIVATE $<$<CONFIG:Release>:-Os>)

if(SKBUILD)
  install(TARGETS redpoll_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
else()
  install(TARGETS redpoll_cli)
endif()
