#include "c/kernel_context.h"

#include <algorithm>

namespace compat {
namespace {

void report_error(TfLiteContext* context, const char* format, ...) {
  va_list args;
  va_start(args, format);
  KernelContext::of(context).reporter.fail(text_of(format, args));
  va_end(args);
}

template <class... Arguments>
TfLiteStatus refused(TfLiteContext* context, Arguments...) {
  return KernelContext::of(context).refuse("a function of TfLiteContext");
}

TfLiteStatus get_metadata(const TfLiteContext* context, const char* name, const char** data, size_t* bytes) {
  if (!given("GetModelMetadata", name, data, bytes)) return kTfLiteError;
  const std::string_view content = ModelFile(KernelContext::of(context).model).metadata(name);
  *data = content.data();
  *bytes = content.size();
  return *data != nullptr ? kTfLiteOk : kTfLiteError;
}

}  // namespace

KernelContext::KernelContext(const redpoll_model* whole, size_t index, Reporter errors)
    : model(whole),
      graph(index),
      reporter(errors),
      name(ModelFile(model).graph_name(graph)),
      ports{ModelFile(model).inputs(graph), ModelFile(model).outputs(graph)},
      variables(ModelFile(model).variables(graph)),
      context_{
          .GetExecutionPlan = &refused,
          .impl_ = this,
          .ResizeTensor =
              [](TfLiteContext* c, TfLiteTensor* tensor, TfLiteIntArray* dims) {
                return given("ResizeTensor", tensor, dims) ? of(c).resize(*tensor, dims) : kTfLiteError;
              },
          .ReportError = &report_error,
          .AddTensors = [](TfLiteContext* c, int count, int* first) { return of(c).add_tensors(count, first); },
          .GetNodeAndRegistration = &refused,
          .ReplaceNodeSubsetsWithDelegateKernels = &refused,
          .recommended_num_threads = 1,
          .GetExternalContext =
              [](TfLiteContext* c, TfLiteExternalContextType type) {
                return static_cast<size_t>(type) < kTfLiteMaxExternalContexts ? of(c).external_[type] : nullptr;
              },
          .SetExternalContext =
              [](TfLiteContext* c, TfLiteExternalContextType type, TfLiteExternalContext* external) {
                if (static_cast<size_t>(type) < kTfLiteMaxExternalContexts) of(c).external_[type] = external;
              },
          .AllocatePersistentBuffer = [](TfLiteContext* c,
                                         size_t bytes) { return of(c).persistent_.emplace_back().reserve(bytes); },
          .AllocateBufferForEval = &refused,
          .RequestScratchBufferInArena = &refused,
          .GetScratchBuffer = [](TfLiteContext*, int) -> void* { return nullptr; },
          .ResizeTensorExplicit =
              [](TfLiteContext* c, TfLiteTensor* tensor, int rank, const int* dims) {
                return c->ResizeTensor(c, tensor, rank >= 0 ? make_array({dims, static_cast<size_t>(rank)}) : nullptr);
              },
          .PreviewDelegatePartitioning = &refused,
          .GetTensor = [](const TfLiteContext* c, int i) { return of(c).tensor(i); },
          .GetEvalTensor = [](const TfLiteContext*, int) -> TfLiteEvalTensor* { return nullptr; },
          .GetModelMetadata = &get_metadata,
          .AcquireSubgraphContext = &refused,
          .ReleaseSubgraphContext = &refused,
      },
      tensors_(redpoll_model_tensor_count(model, graph)) {
  make_headroom();
}

KernelContext::~KernelContext() {
  for (TfLiteTensor& each : tensors_) TfLiteTensorFree(&each);
}

TfLiteTensor* KernelContext::tensor(int index) {
  return static_cast<size_t>(index) < tensors_.size() ? &tensors_[static_cast<size_t>(index)] : nullptr;
}

void KernelContext::make_headroom() {
  constexpr size_t kHeadroom = 16;
  tensors_.reserve(tensors_.size() + kHeadroom);
  context_.tensors = tensors_.data();
  context_.tensors_size = tensors_.size();
}

TfLiteStatus KernelContext::add_tensors(int count, int* first_index) {
  constexpr int kMost = 1 << 16;
  if (count < 0 || count > kMost) return reporter.fail(text("a kernel can't add %d tensors", count));
  if (first_index != nullptr) *first_index = static_cast<int>(tensors_.size());
  tensors_.insert(tensors_.end(), static_cast<size_t>(count), {.buffer_handle = kTfLiteNullBufferHandle});
  temporaries_.resize(temporaries_.size() + static_cast<size_t>(count));
  context_.tensors = tensors_.data();
  context_.tensors_size = tensors_.size();
  return kTfLiteOk;
}

bool KernelContext::allocate_temporaries() {
  TfLiteTensor* added = tensors_.data() + (tensors_.size() - temporaries_.size());
  for (Block& block : temporaries_) {
    TfLiteTensor& each = *added++;
    if (each.allocation_type != kTfLiteArenaRw && each.allocation_type != kTfLiteArenaRwPersistent) continue;
    if ((each.data.data = block.reserve(each.bytes)) == nullptr) return false;
  }
  return true;
}

TfLiteStatus KernelContext::resize(TfLiteTensor& target, TfLiteIntArray* dims) {
  size_t bytes = 0;
  const char* fault = nullptr;
  if (!byte_size(target.type, span_of(dims), bytes)) {
    fault = "a dimension is negative, or they are too large";
  } else if (target.allocation_type == kTfLiteMmapRo) {
    fault = "it is a constant";
  } else if (invoking && !owns_data(target) && !TfLiteIntArrayEqual(dims, target.dims)) {
    fault = "`invoke` may resize only a tensor that `prepare` made dynamic";
  } else if (target.type != kTfLiteString && TfLiteTensorRealloc(bytes, &target) != kTfLiteOk) {
    fault = "there is no memory";
  }
  if (fault != nullptr) {
    reporter.fail(
        text("tensor \"%s\" can't be resized to %s: %s", name_of(target), spell(span_of(dims)).c_str(), fault));
    if (dims != target.dims) TfLiteIntArrayFree(dims);
    return kTfLiteError;
  }
  if (target.type != kTfLiteString) target.bytes = bytes;
  if (dims != target.dims) TfLiteIntArrayFree(target.dims);
  target.dims = dims;
  return kTfLiteOk;
}

TfLiteStatus KernelContext::refuse(const char* function) const {
  return reporter.fail(text(
      "a kernel called %s, which Redpoll leaves out because only foreign delegates and TensorFlow Lite Micro need it",
      function));
}

}  // namespace compat
