#include "delegates/delegate.h"

#include <algorithm>

#include "delegates/reporter.h"

namespace compat {
namespace {

// In the upper half of `flags`: the one way to know our own delegates without following a stranger's pointers. It
// stands for the layout of Request, so it changes with that.
constexpr int64_t kMark = 0x52504431;

struct Delegate : TfLiteDelegate {
  std::shared_ptr<Request> request;
};

// Only TensorFlow Lite itself calls this.
TfLiteStatus refuse(TfLiteContext* context, TfLiteDelegate*) {
  context->ReportError(context, "Redpoll's delegates need Redpoll's interpreter; replace all the libraries together");
  return kTfLiteError;
}

}  // namespace

std::string check_binding(const GlBinding& binding, const PortIndices& ports) {
  if (binding.by == GlBinding::By::kTensorIndex) {
    const auto has = [&](const std::vector<int>& indices) { return std::ranges::count(indices, binding.index) != 0; };
    if (has(ports.inputs) || has(ports.outputs)) return {};
    return text("tensor %d is no input or output of the model, so no GL buffer can be bound to it", binding.index);
  }
  const bool input = binding.by == GlBinding::By::kInputPosition;
  const size_t count = (input ? ports.inputs : ports.outputs).size();
  if (static_cast<size_t>(binding.index) < count) return {};
  return text("a GL buffer is bound to %s %d, which is out of range; the model has %zu", input ? "input" : "output",
              binding.index, count);
}

TfLiteDelegate* make_delegate(std::shared_ptr<Request> request) {
  auto* delegate = new Delegate{{.Prepare = &refuse, .flags = kMark << 32}, std::move(request)};
  delegate->data_ = delegate;
  return delegate;
}

TfLiteDelegate* make_delegate(Request::Kind kind, Settings settings, std::string problem) {
  return make_delegate(std::shared_ptr<Request>(new Request{kind, std::move(settings), std::move(problem)}));
}

void delete_delegate(TfLiteDelegate* delegate) {
  if (request_of(delegate)) delete static_cast<Delegate*>(delegate->data_);
}

std::shared_ptr<Request> request_of(const TfLiteDelegate* delegate) {
  const bool ours = delegate != nullptr && delegate->flags >> 32 == kMark;
  return ours ? static_cast<const Delegate*>(delegate->data_)->request : nullptr;
}

std::string add_binding(const TfLiteDelegate* delegate, const GlBinding& binding) {
  const std::shared_ptr<Request> request = request_of(delegate);
  if (!request || request->kind != Request::Kind::kGpu) return "the delegate is not one of Redpoll's for the GPU";
  if (binding.index < 0) return text("index %d is out of range", binding.index);
  if (binding.type != kTfLiteFloat32 && binding.type != kTfLiteFloat16) {
    return text("a buffer holds kTfLiteFloat32 or kTfLiteFloat16, not type %d", binding.type);
  }
  if (static_cast<unsigned>(binding.layout) > TFLITE_GPU_DATA_LAYOUT_DHWC4) {
    return text("a buffer's layout is BHWC or DHWC4, not %d", binding.layout);
  }
  const std::lock_guard lock(request->mutex);
  if (request->ports) {
    if (std::string cause = check_binding(binding, *request->ports); !cause.empty()) return cause;
  }
  std::erase_if(request->bindings, [&](const GlBinding& b) { return b.by == binding.by && b.index == binding.index; });
  if (binding.buffer != 0) request->bindings.push_back(binding);
  ++request->bindings_version;
  return {};
}

std::string foreign_delegate_message(const std::string& delegate) {
  return delegate +
         " belongs to another runtime, and Redpoll can't host foreign delegates such as the Edge TPU's; leave it out, "
         "or use Redpoll's GPU delegate, with a model that was not compiled for that accelerator";
}

}  // namespace compat
