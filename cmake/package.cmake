# What lets other builds find an installation: a CMake package and a pkg-config file. Both may be moved with it.
include(CMakePackageConfigHelpers)

set(folder ${CMAKE_INSTALL_LIBDIR}/cmake/redpoll)
install(EXPORT redpoll NAMESPACE redpoll:: FILE redpoll-targets.cmake DESTINATION ${folder})
file(CONFIGURE OUTPUT redpoll-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/redpoll-targets.cmake)
]])
write_basic_package_version_file(redpoll-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/redpoll-config.cmake ${PROJECT_BINARY_DIR}/redpoll-config-version.cmake
        DESTINATION ${folder})

file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
list(REMOVE_DUPLICATES runtime)
# For a project that has not enabled C++.
foreach(library IN LISTS runtime)
  set_property(TARGET redpoll_static APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<$<LINK_LANGUAGE:C>:${library}>")
endforeach()
list(APPEND runtime ${CMAKE_DL_LIBS})
list(JOIN runtime " -l" runtime)
file(CONFIGURE OUTPUT redpoll.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@headers@

Name: redpoll
Description: A drop-in replacement for TensorFlow Lite
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -lredpoll
Libs.private: -l@runtime@ -pthread
]])
install(FILES ${PROJECT_BINARY_DIR}/redpoll.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
