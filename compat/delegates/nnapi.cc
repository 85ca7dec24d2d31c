#include "delegates/delegate.h"
#include "tensorflow/lite/delegates/nnapi/nnapi_delegate_c_api.h"

TfLiteNnapiDelegateOptions TfLiteNnapiDelegateOptionsDefault() {
  return {.execution_preference = -1, .disallow_nnapi_cpu = 1, .max_number_delegated_partitions = 3};
}

TfLiteDelegate* TfLiteNnapiDelegateCreate(const TfLiteNnapiDelegateOptions*) {
  return compat::make_delegate(compat::Request::Kind::kNnapi);
}

void TfLiteNnapiDelegateDelete(TfLiteDelegate* delegate) { compat::delete_delegate(delegate); }
