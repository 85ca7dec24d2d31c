add_executable(bench_steps steps.cc)
target_link_libraries(bench_steps PRIVATE redpoll_engine)
