// What a selective shared library has in place of the calls that REDPOLL_EXTRAS doesn't name, so that it still serves
// every binding. Where the real ones are linked too, they win.
#include "api/report.h"

namespace {

redpoll_status lacks(const char* extra) {
  return rp::report(
      rp::unsupported("this build of Redpoll leaves out {}; rebuild it with -DREDPOLL_EXTRAS={}", extra, extra));
}

}  // namespace

[[gnu::weak]] redpoll_status redpoll_tensor_write_frame(redpoll_tensor*, const redpoll_frame*,
                                                        const redpoll_preprocessing*, redpoll_box*) {
  return lacks("frames");
}

[[gnu::weak]] redpoll_status redpoll_model_input_normalization(const redpoll_model*, size_t, size_t, float*, float*,
                                                               int*) {
  return lacks("metadata");
}
[[gnu::weak]] redpoll_status redpoll_model_input_sample_rate(const redpoll_model*, size_t, uint32_t*) {
  return lacks("metadata");
}
[[gnu::weak]] redpoll_status redpoll_model_metadata(const redpoll_model*, const char*, redpoll_string*) {
  return lacks("metadata");
}
[[gnu::weak]] redpoll_status redpoll_model_output_labels(const redpoll_model*, size_t, redpoll_string*) {
  return lacks("metadata");
}

[[gnu::weak]] redpoll_status redpoll_runner_profile(redpoll_runner*, const redpoll_step**, size_t*) {
  return lacks("profiles");
}
[[gnu::weak]] redpoll_status redpoll_runner_statistics(redpoll_runner*, redpoll_statistics*) {
  return lacks("profiles");
}

[[gnu::weak]] redpoll_status redpoll_options_add_operator(redpoll_options*, const char*, redpoll_operator_function,
                                                          redpoll_operator_function, void*) {
  return lacks("custom_operators");
}
[[gnu::weak]] redpoll_status redpoll_options_plan_operator(redpoll_options*, const char*, redpoll_operator_function) {
  return lacks("custom_operators");
}
[[gnu::weak]] size_t redpoll_call_graph(const redpoll_call*) { return 0; }
[[gnu::weak]] size_t redpoll_call_index(const redpoll_call*) { return 0; }
[[gnu::weak]] size_t redpoll_call_input_count(const redpoll_call*) { return 0; }
[[gnu::weak]] size_t redpoll_call_output_count(const redpoll_call*) { return 0; }
[[gnu::weak]] const redpoll_tensor* redpoll_call_input(const redpoll_call*, size_t) { return nullptr; }
[[gnu::weak]] const redpoll_tensor* redpoll_call_output(const redpoll_call*, size_t) { return nullptr; }
[[gnu::weak]] const void* redpoll_call_options(const redpoll_call*, size_t*) { return nullptr; }
[[gnu::weak]] redpoll_status redpoll_call_set_output(redpoll_call*, size_t, redpoll_type, const int64_t*, size_t) {
  return lacks("custom_operators");
}
[[gnu::weak]] redpoll_status redpoll_call_fail(redpoll_call*, const char*) { return lacks("custom_operators"); }

[[gnu::weak]] redpoll_status redpoll_model_selection(const redpoll_model*, const redpoll_options*, const char**, int*) {
  return rp::report(rp::unsupported("a selective build can't select; use one that has no -DREDPOLL_MODELS"));
}
