set(library_name libredpoll${CMAKE_SHARED_LIBRARY_SUFFIX})

if(SKBUILD)
  # A wheel can't hold symbolic links, so the library goes without its version numbers.
  set_property(TARGET redpoll PROPERTY VERSION)
  set_property(TARGET redpoll PROPERTY SOVERSION)
  install(TARGETS redpoll LIBRARY DESTINATION redpoll COMPONENT wheel)
  install(TARGETS tensorflowlite_gpu_delegate LIBRARY DESTINATION redpoll COMPONENT wheel)
  return()
endif()

# Links the sources and the library into <build>/python/redpoll, so that PYTHONPATH=<build>/python is never stale.
set(stage ${PROJECT_BINARY_DIR}/python/redpoll)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/redpoll redpoll/*.py redpoll/py.typed)
file(MAKE_DIRECTORY ${stage})
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/redpoll/${file} ${stage}/${file} SYMBOLIC)
endforeach()

add_custom_command(OUTPUT ${stage}/${library_name} DEPENDS redpoll
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:redpoll> ${stage}/${library_name})
add_custom_target(redpoll_python ALL DEPENDS ${stage}/${library_name})

if(REDPOLL_COMPAT)
  set(delegate_name libtensorflowlite_gpu_delegate${CMAKE_SHARED_LIBRARY_SUFFIX})
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib/${delegate_name} ${stage}/${delegate_name} SYMBOLIC)
  add_dependencies(redpoll_python tensorflowlite_gpu_delegate)
endif()
