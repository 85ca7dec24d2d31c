/* The GPU delegate. The three kinds in this folder are one, so each takes the others' calls. */
#ifndef REDPOLL_TFLITE_DELEGATES_GPU_DELEGATE_H_
#define REDPOLL_TFLITE_DELEGATES_GPU_DELEGATE_H_

#include <stddef.h>
#include <stdint.h>

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/delegates/gpu/delegate_options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NULL means the defaults. Invalid options fail when the delegate is applied. */
TFL_CAPI_EXPORT TfLiteDelegate* TfLiteGpuDelegateV2Create(const TfLiteGpuDelegateOptionsV2* options);
TFL_CAPI_EXPORT TfLiteDelegate* TfLiteGpuDelegateV2CreateAsync(const TfLiteGpuDelegateOptionsV2* options);
TFL_CAPI_EXPORT void TfLiteGpuDelegateV2Delete(TfLiteDelegate* delegate);

/* Makes runs read an input from a GL buffer, or write an output to one, as dense float32; buffer 0 unbinds. These only
 * take note: they need no context, and may come before or after the delegate is applied. The model then runs in the
 * caller's context, which must be current when the delegate is applied and for each run. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteGpuDelegateV2BindInputBuffer(TfLiteDelegate* delegate, int position,
                                                                unsigned int buffer);
TFL_CAPI_EXPORT TfLiteStatus TfLiteGpuDelegateV2BindOutputBuffer(TfLiteDelegate* delegate, int position,
                                                                 unsigned int buffer);

/* The keys are the names of the options' fields. */
TFL_CAPI_EXPORT TfLiteDelegate* tflite_plugin_create_delegate(const char* const* keys, const char* const* values,
                                                              size_t count, void (*report_error)(const char*));
TFL_CAPI_EXPORT void tflite_plugin_destroy_delegate(TfLiteDelegate* delegate);

#ifdef __cplusplus
}
#endif

#endif
