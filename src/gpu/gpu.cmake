# Adds to redpoll_engine each GPU driver whose headers are here, and the shaders. Drivers are loaded at run time, so
# nothing is linked.
set(shader_folder ${CMAKE_CURRENT_LIST_DIR}/shaders)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/shaders)
file(GLOB shader_files CONFIGURE_DEPENDS ${shader_folder}/*)
foreach(path IN LISTS shader_files)
  cmake_path(GET path STEM name)
  string(REGEX REPLACE "matrix_units|excite" gemm name ${name})
  if(redpoll_selection AND path MATCHES "\\.comp$" AND NOT "shader ${name}" IN_LIST redpoll_selection)
    list(REMOVE_ITEM shader_files ${path})
  endif()
endforeach()

function(redpoll_gpu_driver name header package)
  string(TOUPPER ${name} upper)
  find_path(REDPOLL_${upper}_INCLUDE_DIR ${header} CMAKE_FIND_ROOT_PATH_BOTH)
  if(NOT REDPOLL_${upper}_INCLUDE_DIR)
    message(STATUS "Building without the ${name} back end: ${header} is missing (Debian: ${package})")
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}/*.cc)
  # The folder comes last, because it may also hold the C library of another processor.
  redpoll_add_batches(redpoll_engine SOURCES ${sources}
                      OPTIONS ${for_size} -I${generated} -idirafter${REDPOLL_${upper}_INCLUDE_DIR})
  set_property(GLOBAL APPEND PROPERTY redpoll_gpu_drivers RP_${upper})
  set(has_${name} TRUE PARENT_SCOPE)
endfunction()

find_program(REDPOLL_GLSLANG NAMES glslangValidator glslang HINTS ${PROJECT_SOURCE_DIR}/build/glslang/bin)
if(REDPOLL_GLSLANG)
  redpoll_gpu_driver(vulkan vulkan/vulkan_core.h libvulkan-dev)
else()
  message(STATUS "Building without the vulkan back end: glslangValidator is missing (Debian: glslang-tools)")
endif()
redpoll_gpu_driver(opencl CL/cl.h opencl-c-headers)
find_path(REDPOLL_EGL_INCLUDE_DIR EGL/eglext.h CMAKE_FIND_ROOT_PATH_BOTH)
if(REDPOLL_EGL_INCLUDE_DIR)
  redpoll_gpu_driver(gles GLES3/gl31.h libgles-dev)
else()
  message(STATUS "Building without the gles back end: EGL/eglext.h is missing (Debian: libegl-dev)")
endif()

# names.glsl: the opcodes as opcode.h numbers them, and a name for each constant, tensor and size of gpu/shader.h.
set(opcode_header ${PROJECT_SOURCE_DIR}/src/primitives/opcode.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${opcode_header})
file(READ ${opcode_header} opcodes)
string(REGEX MATCHALL "\n  k[A-Za-z0-9]+," opcodes "${opcodes}")
set(names "#define THREADS V0\n#define SHARED_VECTORS V1\n#define BAKED V2\n#define TERM_COUNT V3\n")
string(APPEND names "#define ROUNDS_HALVES V15\n#define FORMATS U0\n#define LOW_OPCODES U1\n#define HIGH_OPCODES U2\n")
set(number 0)
foreach(opcode IN LISTS opcodes)
  string(REGEX MATCH "k[A-Za-z0-9]+" opcode "${opcode}")
  string(APPEND names "#define ${opcode} ${number}\n")
  math(EXPR number "${number} + 1")
endforeach()
set(constants "")
set(term_code "")
foreach(i RANGE 47)
  math(EXPR format "16 + ${i}")
  math(EXPR term "32 + ${i}")
  math(EXPR size "64 + ${i}")
  if(i LESS 3)
    math(EXPR summary "128 + ${i}")
    string(APPEND constants "layout(constant_id = ${summary}) const int U${i} = 0;\n")
  endif()
  if(i LESS 16)
    math(EXPR offset "112 + ${i}")
    string(APPEND names "#define T${i} tensor(${i}, F${i}, O${i})\n")
    string(APPEND constants "layout(constant_id = ${i}) const int V${i} = 1;\n"
                            "layout(constant_id = ${format}) const int F${i} = 0;\n"
                            "layout(constant_id = ${offset}) const int O${i} = 0;\n")
  endif()
  string(APPEND names "#define S${i} SIZE(${i}, B${i})\n")
  string(APPEND constants "layout(constant_id = ${size}) const int B${i} = 0;\n")
  if(i LESS 32)
    string(APPEND constants "layout(constant_id = ${term}) const int C${i} = 0;\n")
    string(APPEND term_code "t == ${i} ? C${i} : ")
  endif()
endforeach()
file(CONFIGURE OUTPUT ${generated}/names.glsl CONTENT "${names}")
file(CONFIGURE OUTPUT ${generated}/constants.glsl CONTENT "${constants}int term_code(int t) { return ${term_code}0; }\n")

set(embedded ${shader_files} ${generated}/names.glsl)
add_custom_command(OUTPUT ${generated}/texts.inc DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed_shaders.cmake
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${generated}/texts.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_shaders.cmake VERBATIM)
target_sources(redpoll_engine PRIVATE ${generated}/texts.inc)
file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cc)
get_property(definitions GLOBAL PROPERTY redpoll_gpu_drivers)
list(TRANSFORM definitions PREPEND -D)
redpoll_add_batches(redpoll_engine SOURCES ${sources} OPTIONS ${for_size} -I${generated} ${definitions})

if(has_vulkan)
  set(arrays "")
  set(rows "")
  list(FILTER shader_files INCLUDE REGEX "\\.comp$")
  execute_process(COMMAND ${REDPOLL_GLSLANG} --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "Glslang Version: [0-9]+:([0-9.]+)" OR CMAKE_MATCH_1 VERSION_LESS 13)
    message(STATUS "Building without the GPU's matrix units: they need glslang 13 or later")
    list(FILTER shader_files EXCLUDE REGEX "matrix_units.comp$")
  endif()
  set(pack ${PROJECT_SOURCE_DIR}/cmake/pack_spirv.cmake)
  foreach(path IN LISTS shader_files)
    cmake_path(GET path STEM name)
    set(extensions GOOGLE_include_directive EXT_control_flow_attributes)
    if(name STREQUAL matrix_units)
      list(APPEND extensions KHR_cooperative_matrix KHR_memory_scope_semantics KHR_shader_subgroup_basic
                             EXT_shader_explicit_arithmetic_types_float16)
    endif()
    list(TRANSFORM extensions REPLACE ".+" "#extension GL_\\0 : require")
    list(JOIN extensions "\n" extensions)
    file(CONFIGURE OUTPUT ${generated}/vulkan_${name}.comp CONTENT [[#version 450
${extensions}
#include "names.glsl"
#include "constants.glsl"
#include "glsl_prelude.glsl"
#include "${name}.comp"
]])
    add_custom_command(OUTPUT ${generated}/${name}.spv.inc DEPENDS ${embedded} ${generated}/constants.glsl ${pack}
      COMMAND ${REDPOLL_GLSLANG} --quiet --target-env vulkan1.1 -g0 -x -I${shader_folder}
              -o ${generated}/${name}.words ${generated}/vulkan_${name}.comp
      COMMAND ${CMAKE_COMMAND} -DINPUT=${generated}/${name}.words -DOUTPUT=${generated}/${name}.spv.inc -P ${pack}
      VERBATIM)
    target_sources(redpoll_engine PRIVATE ${generated}/${name}.spv.inc)
    string(APPEND arrays "constexpr uint16_t k_${name}[] = {\n#include \"${name}.spv.inc\"\n};\n")
    string(APPEND rows "{\"${name}\", k_${name}},")
  endforeach()
  file(CONFIGURE OUTPUT ${generated}/modules.inc CONTENT "${arrays}constexpr Module kModules[] = {${rows}};\n")
endif()
