# How a selective build is compiled, beyond what it leaves out. Its time goes into the kernels, so all else is built
# for size.
include(CheckCXXCompilerFlag)
include(CheckIPOSupported)
include(CheckLinkerFlag)

set(release $<CONFIG:Release>)
check_cxx_compiler_flag(-Oz REDPOLL_HAS_OZ)
set(small ${no_unwinding} -fno-plt $<IF:$<BOOL:${REDPOLL_HAS_OZ}>,-Oz,-Os>)
get_target_property(other_sources redpoll_engine SOURCES)
list(REMOVE_ITEM other_sources ${kernel_sources})
set_property(SOURCE ${other_sources} api/stand_ins/extras.cc APPEND PROPERTY COMPILE_OPTIONS
             "$<${release}:${small}>" ${gcc_for_size})
set_property(SOURCE ${kernel_sources} APPEND PROPERTY COMPILE_OPTIONS "$<${release}:-fno-lto;${no_unwinding};-fno-plt>"
             "$<$<CXX_COMPILER_ID:GNU>:-fno-align-functions;-fno-align-jumps;-fno-align-labels>")
# Its exceptions would bring back the unwind tables of all that is optimised with it.
set_property(SOURCE api/shared/operator_new.cc APPEND PROPERTY COMPILE_OPTIONS -fno-lto)
target_link_options(redpoll PRIVATE "$<${release}:${small};LINKER:-z,noseparate-code>")
check_linker_flag(CXX LINKER:--no-ld-generated-unwind-info REDPOLL_CAN_SKIP_STUB_UNWINDING)
if(REDPOLL_CAN_SKIP_STUB_UNWINDING)
  target_link_options(redpoll PRIVATE LINKER:--no-ld-generated-unwind-info)
endif()

check_ipo_supported(RESULT has_lto LANGUAGES CXX)
if(has_lto)
  set_target_properties(redpoll_engine redpoll redpoll_static PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
  target_link_options(redpoll PRIVATE $<$<CXX_COMPILER_ID:GNU>:-flto-partition=one>)
  target_link_options(redpoll_static INTERFACE $<${release}:-flto>)
endif()

add_custom_command(TARGET redpoll POST_BUILD VERBATIM COMMAND ${CMAKE_COMMAND} -DSTRIP=${CMAKE_STRIP}
                   -DLIBRARY=$<TARGET_FILE:redpoll> -P ${PROJECT_SOURCE_DIR}/cmake/report_size.cmake)
