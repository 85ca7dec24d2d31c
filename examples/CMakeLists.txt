add_executable(classify_c classify.c)
add_executable(classify_cpp classify.cc)
target_link_libraries(classify_c PRIVATE redpoll)
target_link_libraries(classify_cpp PRIVATE redpoll)

# The same program as it would be built in a code base that bans exceptions.
add_executable(classify_cpp_no_exceptions classify.cc)
target_compile_options(classify_cpp_no_exceptions PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(classify_cpp_no_exceptions PRIVATE redpoll_static)
