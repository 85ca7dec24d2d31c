add_executable(bench_steps steps.cc)
target_link_libraries(bench_steps PRIVATE redpoll_engine)

add_executable(bench_kernels kernels.cc peak.cc)
target_link_libraries(bench_kernels PRIVATE redpoll_engine benchmark::benchmark)
