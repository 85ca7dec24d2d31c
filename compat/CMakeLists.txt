# TensorFlow Lite's libraries, over libredpoll. Each defines its own symbols, as the linker and symbol versions demand,
# but only libredpoll holds the engine.

# One translation unit a group: the files are small, and their standard headers would be most of the time to build.
function(redpoll_compat_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE . include ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${name} PRIVATE -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections
                                         $<$<CONFIG:Release>:-Os>)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON
                                           UNITY_BUILD_BATCH_SIZE 0)
endfunction()

file(GLOB interpreter_sources CONFIGURE_DEPENDS c/*.cc)
redpoll_compat_objects(compat_delegate delegates/delegate.cc delegates/reporter.cc)
redpoll_compat_objects(compat_gpu delegates/gpu.cc)
redpoll_compat_objects(compat_interpreter ${interpreter_sources} delegates/foreign.cc delegates/nnapi.cc
                       delegates/xnnpack.cc)

# Headers at the other paths that TensorFlow Lite and LiteRT have had, each of which includes the real one.
set(forwards ${CMAKE_CURRENT_BINARY_DIR}/include)
function(redpoll_forward_header from to)
  file(CONFIGURE OUTPUT ${forwards}/${from} CONTENT "#include \"tensorflow/lite/${to}\"\n")
endfunction()
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include/tensorflow/lite
     include/tensorflow/lite/*.h)
set(aliases model.h=interpreter_builder.h op_resolver.h=mutable_op_resolver.h stderr_reporter.h=error_reporter.h
    api/error_reporter.h=error_reporter.h api/op_resolver.h=mutable_op_resolver.h context.h=c/common.h
    builtin_op_data.h=c/builtin_op_data.h kernels/register_ref.h=kernels/register.h string_type.h=string_util.h
    kernels/internal/tensor_ctypes.h=kernels/kernel_util.h kernels/internal/tensor.h=kernels/kernel_util.h
    portable_type_to_tflitetype.h=type_to_tflitetype.h tools/gen_op_registration.h=interpreter_builder.h)
foreach(entry IN LISTS headers aliases)
  string(REPLACE = ";" pair ${entry})
  list(GET pair 0 from)
  list(GET pair -1 to)
  redpoll_forward_header(tflite/${from} ${to})
  if(NOT from STREQUAL to)
    redpoll_forward_header(tensorflow/lite/${from} ${to})
  endif()
  if(NOT from MATCHES ^delegates/)
    redpoll_forward_header(tflite/core/${from} ${to})
    redpoll_forward_header(tensorflow/lite/core/${from} ${to})
  endif()
endforeach()

# ALSO lists the other names under which clients look for the same symbols.
function(redpoll_compat_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;ALSO")
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_library(${name} SHARED $<TARGET_OBJECTS:compat_delegate>)
  target_link_libraries(${name} PRIVATE ${arg_LINK} ${redpoll_system_libraries})
  target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<BUILD_INTERFACE:${forwards}>
                                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # An interpreter may still hold what a delegate's library made, so none is ever unloaded.
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports},--gc-sections,-Bsymbolic,-z,nodelete)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN
                                           BUILD_WITH_INSTALL_RPATH ON)
  add_library(redpoll::${name} ALIAS ${name})
  install(TARGETS ${name} EXPORT redpoll INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  foreach(other IN LISTS arg_ALSO)
    set(link $<TARGET_FILE_DIR:${name}>/lib${other}.so)
    add_custom_command(TARGET ${name} POST_BUILD
                       COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:${name}> ${link})
    install(FILES ${link} TYPE LIB)
  endforeach()
endfunction()

# Without a JDK these two still serve Unity and Flutter, which use them for the C functions.
file(GLOB jdk_folders /usr/lib/jvm/*/include)
find_path(REDPOLL_JNI_INCLUDE jni.h HINTS $ENV{JAVA_HOME}/include PATHS ${jdk_folders})
if(REDPOLL_JNI_INCLUDE)
  redpoll_compat_objects(compat_jni jni/interpreter.cc)
  redpoll_compat_objects(compat_gpu_jni jni/gpu_delegate.cc)
  set(jni_objects compat_jni)
  set(gpu_jni_objects compat_gpu_jni)
  string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
  foreach(target compat_jni compat_gpu_jni)
    target_include_directories(${target} SYSTEM PRIVATE ${REDPOLL_JNI_INCLUDE} ${REDPOLL_JNI_INCLUDE}/${system})
  endforeach()
else()
  message(STATUS "No jni.h, so the JNI libraries will have only their C functions; for Java, run `make java`")
endif()

redpoll_compat_library(tensorflowlite_c LINK compat_interpreter redpoll
  ALSO tensorflowlite tensorflow-lite tensorflowlite_c-linux tensorflowlite-delegate_xnnpack tensorflowlite-delegate_external)
redpoll_compat_library(tensorflowlite_jni LINK compat_interpreter ${jni_objects} redpoll)
redpoll_compat_library(tensorflowlite_gpu_delegate LINK compat_gpu ALSO tensorflowlite_c_delegate_gpu)
redpoll_compat_library(tensorflowlite_gpu_jni LINK compat_gpu ${gpu_jni_objects})
redpoll_compat_library(tensorflowlite_gpu_gl LINK compat_gpu)

install(DIRECTORY include/ ${forwards}/ TYPE INCLUDE)
