add_executable(bench_kernels kernels.cc peak.cc)
target_link_libraries(bench_kernels PRIVATE redpoll_engine benchmark::benchmark)
