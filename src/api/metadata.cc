#include "import/tflite/metadata.h"

#include "api/model.h"
#include "api/report.h"

namespace rp {
namespace {

Status check_position(const char* kind, size_t position, size_t count) {
  return position < count ? Status() : invalid_argument("there is no {} {}; the model has {}", kind, position, count);
}

}  // namespace
}  // namespace rp

redpoll_status redpoll_model_input_normalization(const redpoll_model* model, size_t position, size_t channels,
                                                 float* mean, float* stddev, int* found) {
  if (model == nullptr || mean == nullptr || stddev == nullptr || found == nullptr) return rp::report_null(__func__);
  const rp::Module& module = model->shared->module;
  bool present = false;
  rp::Status status = rp::check_position("input", position, module.graphs[0].inputs.size());
  if (status.ok()) {
    status = rp::tflite::read_normalization(module, position, {mean, channels}, {stddev, channels}, present);
  }
  *found = present;
  return rp::report(status);
}

redpoll_status redpoll_model_input_sample_rate(const redpoll_model* model, size_t position, uint32_t* rate) {
  if (model == nullptr || rate == nullptr) return rp::report_null(__func__);
  const rp::Module& module = model->shared->module;
  rp::Status status = rp::check_position("input", position, module.graphs[0].inputs.size());
  if (status.ok()) status = rp::tflite::read_sample_rate(module, position, *rate);
  return rp::report(status);
}

redpoll_status redpoll_model_metadata(const redpoll_model* model, const char* name, redpoll_string* value) {
  if (model == nullptr || name == nullptr || value == nullptr) return rp::report_null(__func__);
  std::string_view text;
  const rp::Status status = rp::tflite::read_property(model->shared->module, name, text);
  *value = {text.data(), text.size()};
  return rp::report(status);
}

redpoll_status redpoll_model_output_labels(const redpoll_model* model, size_t position, redpoll_string* labels) {
  if (model == nullptr || labels == nullptr) return rp::report_null(__func__);
  const rp::Model& loaded = *model->shared;
  std::string_view text;
  rp::Status status = rp::check_position("output", position, loaded.module.graphs[0].outputs.size());
  if (status.ok()) status = rp::tflite::read_labels(loaded.module, loaded.bytes, position, text);
  *labels = {text.data(), text.size()};
  return rp::report(status);
}
