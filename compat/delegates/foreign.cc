// The calls that make or load other parties' delegates. An interpreter refuses those, by name.
#include <dlfcn.h>

#include "delegates/delegate.h"
#include "delegates/reporter.h"
#include "tensorflow/lite/delegates/external/external_delegate.h"

using compat::Reporter;

TfLiteDelegate TfLiteDelegateCreate() { return {}; }

TfLiteOpaqueDelegate* TfLiteOpaqueDelegateCreate(const TfLiteOpaqueDelegateBuilder* builder) {
  if (builder == nullptr) return nullptr;
  return new TfLiteDelegate{.opaque_delegate_builder = new TfLiteOpaqueDelegateBuilder(*builder)};
}

void TfLiteOpaqueDelegateDelete(TfLiteOpaqueDelegate* delegate) {
  if (delegate == nullptr || compat::request_of(delegate)) return compat::delete_delegate(delegate);
  delete delegate->opaque_delegate_builder;
  delete delegate;
}

void* TfLiteOpaqueDelegateGetData(const TfLiteOpaqueDelegate* delegate) {
  if (delegate == nullptr) return nullptr;
  return delegate->opaque_delegate_builder != nullptr ? delegate->opaque_delegate_builder->data : delegate->data_;
}

TfLiteExternalDelegateOptions TfLiteExternalDelegateOptionsDefault(const char* lib_path) {
  return {.lib_path = lib_path, .insert = &TfLiteExternalDelegateOptionsInsert};
}

TfLiteStatus TfLiteExternalDelegateOptionsInsert(TfLiteExternalDelegateOptions* options, const char* key,
                                                 const char* value) {
  if (!compat::given(__func__, options, key, value)) return kTfLiteError;
  if (options->count < 0 || options->count >= kExternalDelegateMaxOptions) {
    return Reporter().fail(compat::text("a delegate takes at most %d options", kExternalDelegateMaxOptions));
  }
  options->keys[options->count] = key;
  options->values[options->count++] = value;
  return kTfLiteOk;
}

TfLiteDelegate* TfLiteExternalDelegateCreate(const TfLiteExternalDelegateOptions* options) {
  if (!compat::given(__func__, options) || !compat::given(__func__, options->lib_path)) return nullptr;
  void* library = dlopen(options->lib_path, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    Reporter().fail(compat::text("the delegate's library can't be loaded: %s", dlerror()));
    return nullptr;
  }
  TfLiteDelegate* delegate = nullptr;
  if (dlsym(library, "redpoll_tflite_delegate_option") == nullptr) {
    Reporter().fail(compat::foreign_delegate_message(options->lib_path));
  } else if (void* create = dlsym(library, "tflite_plugin_create_delegate")) {
    delegate = reinterpret_cast<decltype(&tflite_plugin_create_delegate)>(create)(
        options->keys, options->values, static_cast<size_t>(options->count), nullptr);
  }
  dlclose(library);  // Redpoll's libraries are never unloaded.
  return delegate;
}

void TfLiteExternalDelegateDelete(TfLiteDelegate* delegate) { compat::delete_delegate(delegate); }
