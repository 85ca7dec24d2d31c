#include "c/resolver.h"

#include "c/interpreter.h"
#include "tensorflow/lite/c/c_api_experimental.h"

namespace compat {
namespace {

template <class T>
T opaque(T value) {
  return value;
}
TfLiteOpaqueNode* opaque(TfLiteNode* node) { return reinterpret_cast<TfLiteOpaqueNode*>(node); }

template <class Function, class Callback>
void adapt(Function& function, Callback callback, void* user_data) {
  if (callback.plain == nullptr && callback.with_data == nullptr) return;
  function = [=](TfLiteContext* context, auto... arguments) {
    auto* hidden = reinterpret_cast<TfLiteOpaqueContext*>(context);
    return callback.with_data != nullptr ? callback.with_data(user_data, hidden, opaque(arguments)...)
                                         : callback.plain(hidden, opaque(arguments)...);
  };
}

std::optional<Kernel> kernel_of(const TfLiteOperator* op) {
  if (op == nullptr) return {};
  Kernel kernel;
  adapt(kernel.init, op->init, op->user_data);
  adapt(kernel.free, op->free, op->user_data);
  adapt(kernel.prepare, op->prepare, op->user_data);
  adapt(kernel.invoke, op->invoke, op->user_data);
  return kernel;
}

// Go leaves all but the callbacks uninitialised, so the rest is read only of a registration that has none.
template <class Registration>
std::optional<Kernel> kernel_of(const Registration* r) {
  if (r == nullptr) return {};
  if constexpr (requires { r->registration_external; }) {
    const bool bare = r->init == nullptr && r->free == nullptr && r->prepare == nullptr && r->invoke == nullptr;
    if (bare && r->registration_external != nullptr)
      return kernel_of(static_cast<const TfLiteOperator*>(r->registration_external));
  }
  return Kernel{r->init, r->free, r->prepare, r->invoke};
}

template <class Found, class Code>
auto lookup_with(const Found* (*find_builtin)(void*, Code, int), const Found* (*find_custom)(void*, const char*, int),
                 void* user_data) {
  return [=](const FileOperator& op) -> std::optional<Kernel> {
    if (op.code == kTfLiteBuiltinCustom)
      return kernel_of(find_custom != nullptr ? find_custom(user_data, op.name, op.version) : nullptr);
    return kernel_of(find_builtin != nullptr ? find_builtin(user_data, static_cast<Code>(op.code), op.version)
                                             : nullptr);
  };
}

template <class Lookup>
void set_lookup(TfLiteInterpreterOptions* options, Lookup lookup) {
  if (given("TfLiteInterpreterOptionsSetOpResolver", options)) options->resolver.lookup = lookup;
}

template <class Callback, class Function>
TfLiteStatus set_callback(TfLiteOperator* op, Callback TfLiteOperator::*field, Function function) {
  if (!given("a setter of TfLiteOperator", op)) return kTfLiteError;
  if constexpr (std::is_same_v<Function, decltype(Callback::plain)>) {
    op->*field = {function, nullptr};
  } else {
    op->*field = {nullptr, function};
  }
  return kTfLiteOk;
}

}  // namespace

std::optional<Kernel> Resolver::find(const FileOperator& op) const {
  if (lookup) return lookup(op);
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (entry->code != op.code || (op.code == kTfLiteBuiltinCustom && entry->custom_name != op.name)) continue;
    if (op.version >= entry->min_version && op.version <= entry->max_version) return entry->kernel;
  }
  return {};
}

}  // namespace compat

using compat::given;
using compat::lookup_with;
using compat::set_callback;
using compat::set_lookup;

void TfLiteInterpreterOptionsAddCustomOp(TfLiteInterpreterOptions* options, const char* name,
                                         const TfLiteRegistration* registration, int32_t min_version,
                                         int32_t max_version) {
  if (!given(__func__, options, name, registration)) return;
  options->resolver.entries.push_back(
      {kTfLiteBuiltinCustom, name, min_version, max_version, *compat::kernel_of(registration)});
}

void TfLiteInterpreterOptionsAddBuiltinOp(TfLiteInterpreterOptions* options, TfLiteBuiltinOperator code,
                                          const TfLiteRegistration* registration, int32_t min_version,
                                          int32_t max_version) {
  if (!given(__func__, options, registration)) return;
  options->resolver.entries.push_back({code, "", min_version, max_version, *compat::kernel_of(registration)});
}

void TfLiteInterpreterOptionsAddOperator(TfLiteInterpreterOptions* options, TfLiteOperator* op) {
  if (given(__func__, options, op)) options->operators.push_back(op);
}

compat::Resolver TfLiteInterpreterOptions::whole_resolver() const {
  compat::Resolver whole = resolver;
  for (const TfLiteOperator* op : operators) {
    const int code = op->custom_name ? kTfLiteBuiltinCustom : op->code;
    whole.entries.push_back({code, op->custom_name.value_or(""), op->version, op->version, *compat::kernel_of(op)});
  }
  return whole;
}

void TfLiteInterpreterOptionsSetOpResolver(TfLiteInterpreterOptions* options,
                                           const TfLiteRegistration* (*find_builtin)(void*, TfLiteBuiltinOperator, int),
                                           const TfLiteRegistration* (*find_custom)(void*, const char*, int),
                                           void* user_data) {
  set_lookup(options, lookup_with(find_builtin, find_custom, user_data));
}

void TfLiteInterpreterOptionsSetOpResolverV1(
    TfLiteInterpreterOptions* options, const TfLiteRegistration_V1* (*find_builtin)(void*, TfLiteBuiltinOperator, int),
    const TfLiteRegistration_V1* (*find_custom)(void*, const char*, int), void* user_data) {
  set_lookup(options, lookup_with(find_builtin, find_custom, user_data));
}

void TfLiteInterpreterOptionsSetOpResolverV2(
    TfLiteInterpreterOptions* options, const TfLiteRegistration_V2* (*find_builtin)(void*, TfLiteBuiltinOperator, int),
    const TfLiteRegistration_V2* (*find_custom)(void*, const char*, int), void* user_data) {
  set_lookup(options, lookup_with(find_builtin, find_custom, user_data));
}

void TfLiteInterpreterOptionsSetOpResolverV3(
    TfLiteInterpreterOptions* options, const TfLiteRegistration_V3* (*find_builtin)(void*, TfLiteBuiltinOperator, int),
    const TfLiteRegistration_V3* (*find_custom)(void*, const char*, int), void* user_data) {
  set_lookup(options, lookup_with(find_builtin, find_custom, user_data));
}

void TfLiteInterpreterOptionsSetOpResolverExternal(TfLiteInterpreterOptions* options,
                                                   const TfLiteOperator* (*find_builtin)(void*, int, int),
                                                   const TfLiteOperator* (*find_custom)(void*, const char*, int),
                                                   void* user_data) {
  set_lookup(options, lookup_with(find_builtin, find_custom, user_data));
}

void TfLiteInterpreterOptionsSetOpResolverExternalWithFallback(
    TfLiteInterpreterOptions* options, const TfLiteOperator* (*find_builtin)(void*, int, int),
    const TfLiteOperator* (*find_custom)(void*, const char*, int),
    const TfLiteRegistration* (*else_builtin)(void*, TfLiteBuiltinOperator, int),
    const TfLiteRegistration* (*else_custom)(void*, const char*, int), void* user_data) {
  set_lookup(options, [=](const compat::FileOperator& op) {
    auto kernel = lookup_with(find_builtin, find_custom, user_data)(op);
    return kernel ? kernel : lookup_with(else_builtin, else_custom, user_data)(op);
  });
}

TfLiteOperator* TfLiteOperatorCreate(TfLiteBuiltinOperator code, const char* custom_name, int version,
                                     void* user_data) {
  auto* op = new TfLiteOperator{code, {}, version, user_data};
  if (custom_name != nullptr && (code == kTfLiteBuiltinCustom || *custom_name != 0)) op->custom_name = custom_name;
  return op;
}

void TfLiteOperatorDelete(TfLiteOperator* op) { delete op; }

TfLiteBuiltinOperator TfLiteOperatorGetBuiltInCode(const TfLiteOperator* op) {
  return op != nullptr ? op->code : kTfLiteBuiltinCustom;
}

const char* TfLiteOperatorGetCustomName(const TfLiteOperator* op) {
  return op != nullptr && op->custom_name ? op->custom_name->c_str() : nullptr;
}

int TfLiteOperatorGetVersion(const TfLiteOperator* op) { return op != nullptr ? op->version : -1; }

void* TfLiteOperatorGetUserData(const TfLiteOperator* op) { return op != nullptr ? op->user_data : nullptr; }

void TfLiteOperatorSetInit(TfLiteOperator* op, void* (*init)(TfLiteOpaqueContext*, const char*, size_t)) {
  set_callback(op, &TfLiteOperator::init, init);
}

TfLiteStatus TfLiteOperatorSetInitWithData(TfLiteOperator* op,
                                           void* (*init)(void*, TfLiteOpaqueContext*, const char*, size_t)) {
  return set_callback(op, &TfLiteOperator::init, init);
}

void TfLiteOperatorSetFree(TfLiteOperator* op, void (*release)(TfLiteOpaqueContext*, void*)) {
  set_callback(op, &TfLiteOperator::free, release);
}

TfLiteStatus TfLiteOperatorSetFreeWithData(TfLiteOperator* op, void (*release)(void*, TfLiteOpaqueContext*, void*)) {
  return set_callback(op, &TfLiteOperator::free, release);
}

void TfLiteOperatorSetPrepare(TfLiteOperator* op, TfLiteStatus (*prepare)(TfLiteOpaqueContext*, TfLiteOpaqueNode*)) {
  set_callback(op, &TfLiteOperator::prepare, prepare);
}

TfLiteStatus TfLiteOperatorSetPrepareWithData(TfLiteOperator* op,
                                              TfLiteStatus (*prepare)(void*, TfLiteOpaqueContext*, TfLiteOpaqueNode*)) {
  return set_callback(op, &TfLiteOperator::prepare, prepare);
}

void TfLiteOperatorSetInvoke(TfLiteOperator* op, TfLiteStatus (*invoke)(TfLiteOpaqueContext*, TfLiteOpaqueNode*)) {
  set_callback(op, &TfLiteOperator::invoke, invoke);
}

TfLiteStatus TfLiteOperatorSetInvokeWithData(TfLiteOperator* op,
                                             TfLiteStatus (*invoke)(void*, TfLiteOpaqueContext*, TfLiteOpaqueNode*)) {
  return set_callback(op, &TfLiteOperator::invoke, invoke);
}

void TfLiteOperatorSetAsyncKernel(TfLiteOperator*, TfLiteAsyncKernel* (*)(TfLiteOpaqueContext*, TfLiteOpaqueNode*)) {}

TfLiteStatus TfLiteOperatorSetAsyncKernelWithData(TfLiteOperator*, TfLiteAsyncKernel* (*)(void*, TfLiteOpaqueContext*,
                                                                                          TfLiteOpaqueNode*)) {
  return kTfLiteOk;
}

void TfLiteOperatorSetInplaceOperator(TfLiteOperator*, uint64_t) {}
