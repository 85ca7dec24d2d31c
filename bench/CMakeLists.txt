add_executable(bench_kernels kernels.cc peak.cc)
target_link_libraries(bench_kernels PRIVATE redpoll_engine benchmark::benchmark)

get_property(gpu_drivers GLOBAL PROPERTY redpoll_gpu_drivers)
add_executable(bench_bound_buffers bound_buffers.cc ${PROJECT_SOURCE_DIR}/tests/gpu/application.cc)
target_include_directories(bench_bound_buffers PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(bench_bound_buffers PRIVATE ${gpu_drivers})
target_link_libraries(bench_bound_buffers PRIVATE redpoll_engine)
