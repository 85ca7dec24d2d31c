#include "api/model.h"

#include <cstring>

#include "api/options.h"
#include "api/report.h"
#include "base/watch.h"
#include "graph/validate.h"
#include "import/foreign_files.h"
#include "import/import.h"
#include "passes/graph_passes.h"
#include "selection/require.h"

namespace rp {
namespace {

Status read_graphs(Model& model, Bytes bytes, const redpoll_options* options) {
  if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(uint32_t) != 0) {
    RP_TRY(model.aligned_copy.reserve(bytes.size()));
    std::memcpy(model.aligned_copy.data(), bytes.data(), bytes.size());
    bytes = {model.aligned_copy.data(), bytes.size()};
  }
  model.bytes = bytes;
  model.weights.expect(bytes.size());
  const ImportOptions defaults;
  const ImportOptions& how = options != nullptr ? options->import : defaults;
  RP_TRY(import_model(bytes, how, model.module));
  RP_TRY(validate(model.module, how.limits));
  return optimize(model.module, uint64_t{how.limits.max_folded_mb} << 20);
}

Status load(Model& model, Bytes bytes, const redpoll_options* options) {
  Watch watch;
  watch.set_limits(options != nullptr ? options->deadline_ms : 0, options != nullptr ? options->memory_limit_mb : 0);
  return watched(watch, [&] { return read_graphs(model, bytes, options); });
}

Status open(Model& model, const char* path) {
  Status status = model.file.open(path);
  if (!status.ok() && !is_selective_build() && is_directory(path))
    RP_TRY(refuse_foreign_folder(path).within(format("{}", Quoted{path})));
  return status;
}

redpoll_status publish(const Status& status, std::shared_ptr<Model> loaded, redpoll_model** model) {
  *model = status.ok() ? new redpoll_model{std::move(loaded)} : nullptr;
  return report(status);
}

const Graph* find_graph(const redpoll_model* model, size_t index) {
  return model != nullptr && index < model->shared->module.graphs.size() ? &model->shared->module.graphs[index]
                                                                         : nullptr;
}

}  // namespace
}  // namespace rp

redpoll_status redpoll_model_load_file(const char* path, const redpoll_options* options, redpoll_model** model) {
  if (path == nullptr || model == nullptr) return rp::report_null(__func__);
  auto loaded = std::make_shared<rp::Model>();
  rp::Status status = rp::open(*loaded, path);
  if (status.ok()) status = rp::load(*loaded, loaded->file.bytes(), options).within(rp::format("{}", rp::Quoted{path}));
  return rp::publish(status, std::move(loaded), model);
}

redpoll_status redpoll_model_load_descriptor(int descriptor, uint64_t offset, uint64_t size,
                                             const redpoll_options* options, redpoll_model** model) {
  if (model == nullptr) return rp::report_null(__func__);
  auto loaded = std::make_shared<rp::Model>();
  rp::Status status = loaded->file.map(descriptor, offset, size, rp::format("descriptor {}", descriptor));
  if (status.ok()) status = rp::load(*loaded, loaded->file.bytes(), options);
  return rp::publish(status, std::move(loaded), model);
}

redpoll_status redpoll_model_load_memory(const void* data, size_t size, const redpoll_options* options,
                                         redpoll_model** model) {
  if ((data == nullptr && size != 0) || model == nullptr) return rp::report_null(__func__);
  auto loaded = std::make_shared<rp::Model>();
  const rp::Status status = rp::load(*loaded, {static_cast<const std::byte*>(data), size}, options);
  return rp::publish(status, std::move(loaded), model);
}

void redpoll_model_free(redpoll_model* model) { delete model; }

redpoll_status redpoll_model_check_operators(const redpoll_model* model) {
  if (model == nullptr) return rp::report_null(__func__);
  return rp::report(rp::check_operators(model->shared->module));
}

const void* redpoll_model_bytes(const redpoll_model* model, size_t* size) {
  if (size != nullptr) *size = model != nullptr ? model->shared->bytes.size() : 0;
  return model != nullptr ? model->shared->bytes.data() : nullptr;
}

size_t redpoll_model_signature_count(const redpoll_model* model) {
  return model != nullptr ? model->shared->module.signatures.size() : 0;
}

const char* redpoll_model_signature_key(const redpoll_model* model, size_t index) {
  return index < redpoll_model_signature_count(model) ? model->shared->module.signatures[index].key.c_str() : nullptr;
}

size_t redpoll_model_graph_count(const redpoll_model* model) {
  return model != nullptr ? model->shared->module.graphs.size() : 0;
}

size_t redpoll_model_tensor_count(const redpoll_model* model, size_t graph) {
  const rp::Graph* found = rp::find_graph(model, graph);
  return found != nullptr ? found->file_values : 0;
}

size_t redpoll_model_operator_count(const redpoll_model* model, size_t graph) {
  const rp::Graph* found = rp::find_graph(model, graph);
  return found != nullptr ? found->sources.size() : 0;
}

redpoll_status redpoll_model_operator(const redpoll_model* model, size_t graph, size_t index, redpoll_operator* info) {
  if (model == nullptr || info == nullptr) return rp::report_null(__func__);
  const size_t count = redpoll_model_operator_count(model, graph);
  if (index >= count) {
    return rp::report(rp::invalid_argument("there is no operator {}; graph {} has {}", index, graph, count));
  }
  const rp::SourceOperator& op = rp::find_graph(model, graph)->sources[index];
  *info = {op.name.c_str(), op.inputs.data(), op.inputs.size(), op.outputs.data(), op.outputs.size()};
  return REDPOLL_OK;
}
