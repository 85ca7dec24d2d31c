/* The rest of TensorFlow Lite's C interface: state, delegates after creation, and custom operators. */
#ifndef REDPOLL_TFLITE_C_C_API_EXPERIMENTAL_H_
#define REDPOLL_TFLITE_C_C_API_EXPERIMENTAL_H_

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/c/common.h"

#ifdef __cplusplus
extern "C" {
#endif

struct TfLiteTelemetryProfilerStruct;

TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterResetVariableTensors(TfLiteInterpreter* interpreter);
TFL_CAPI_EXPORT int32_t TfLiteInterpreterGetVariableTensorCount(const TfLiteInterpreter* interpreter);
TFL_CAPI_EXPORT TfLiteTensor* TfLiteInterpreterGetVariableTensor(const TfLiteInterpreter* interpreter,
                                                                 int32_t position);
TFL_CAPI_EXPORT int32_t TfLiteInterpreterGetInputTensorIndex(const TfLiteInterpreter* interpreter, int32_t position);
TFL_CAPI_EXPORT int32_t TfLiteInterpreterGetOutputTensorIndex(const TfLiteInterpreter* interpreter, int32_t position);
TFL_CAPI_EXPORT TfLiteStatus TfLiteSignatureRunnerCancel(TfLiteSignatureRunner* runner);

/* Makes the caller's memory an input's or an output's data. The next allocation checks its size. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterSetCustomAllocationForTensor(TfLiteInterpreter* interpreter, int index,
                                                                           const TfLiteCustomAllocation* allocation,
                                                                           int64_t flags);

/* ---- Delegates ---- */

/* At any time, any number of times. It keeps inputs and state, and leaves the tensors allocated. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterModifyGraphWithDelegate(const TfLiteInterpreter* interpreter,
                                                                      TfLiteDelegate* delegate);

/* Draws a warning; Redpoll's own kernels run. */
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetUseNNAPI(TfLiteInterpreterOptions* options, bool enable);

/* A run that fails on the GPU is repeated on the CPU, where the model then stays, and returns kTfLiteDelegateError. */
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetEnableDelegateFallback(TfLiteInterpreterOptions* options, bool enable);

/* Unless this is allowed, each run copies the outputs that are bound to GL buffers into their tensors. */
TFL_CAPI_EXPORT void TfLiteSetAllowBufferHandleOutput(const TfLiteInterpreter* interpreter, bool allow);

/* Makes that copy for one tensor. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterEnsureTensorDataIsReadable(TfLiteInterpreter* interpreter, int index);

/* A handle is the name of a bound GL buffer. Setting one fails; the GPU delegate's own calls bind. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterGetBufferHandle(TfLiteInterpreter* interpreter, int index,
                                                              TfLiteBufferHandle* handle,
                                                              TfLiteOpaqueDelegate** delegate);
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterSetBufferHandle(TfLiteInterpreter* interpreter, TfLiteTensor* tensor,
                                                              TfLiteBufferHandle handle,
                                                              TfLiteOpaqueDelegate* delegate);

/* Draws a warning; no events are sent. */
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetTelemetryProfiler(TfLiteInterpreterOptions* options,
                                                                  struct TfLiteTelemetryProfilerStruct* profiler);

/* ---- Operators. Whatever has no kernel from these calls runs on Redpoll's own. ---- */

TFL_CAPI_EXPORT void TfLiteInterpreterOptionsAddCustomOp(TfLiteInterpreterOptions* options, const char* name,
                                                         const TfLiteRegistration* registration, int32_t min_version,
                                                         int32_t max_version);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsAddBuiltinOp(TfLiteInterpreterOptions* options, TfLiteBuiltinOperator code,
                                                          const TfLiteRegistration* registration, int32_t min_version,
                                                          int32_t max_version);

/* Fails unless the options give a kernel for each builtin operator. */
TFL_CAPI_EXPORT TfLiteInterpreter* TfLiteInterpreterCreateWithSelectedOps(const TfLiteModel* model,
                                                                          const TfLiteInterpreterOptions* options);

TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolver(
    TfLiteInterpreterOptions* options, const TfLiteRegistration* (*find_builtin)(void*, TfLiteBuiltinOperator, int),
    const TfLiteRegistration* (*find_custom)(void*, const char*, int), void* user_data);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolverV1(
    TfLiteInterpreterOptions* options, const TfLiteRegistration_V1* (*find_builtin)(void*, TfLiteBuiltinOperator, int),
    const TfLiteRegistration_V1* (*find_custom)(void*, const char*, int), void* user_data);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolverV2(
    TfLiteInterpreterOptions* options, const TfLiteRegistration_V2* (*find_builtin)(void*, TfLiteBuiltinOperator, int),
    const TfLiteRegistration_V2* (*find_custom)(void*, const char*, int), void* user_data);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolverV3(
    TfLiteInterpreterOptions* options, const TfLiteRegistration_V3* (*find_builtin)(void*, TfLiteBuiltinOperator, int),
    const TfLiteRegistration_V3* (*find_custom)(void*, const char*, int), void* user_data);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolverExternal(
    TfLiteInterpreterOptions* options, const TfLiteOperator* (*find_builtin)(void*, int, int),
    const TfLiteOperator* (*find_custom)(void*, const char*, int), void* user_data);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolverExternalWithFallback(
    TfLiteInterpreterOptions* options, const TfLiteOperator* (*find_builtin)(void*, int, int),
    const TfLiteOperator* (*find_custom)(void*, const char*, int),
    const TfLiteRegistration* (*else_builtin)(void*, TfLiteBuiltinOperator, int),
    const TfLiteRegistration* (*else_custom)(void*, const char*, int), void* user_data);

#ifdef __cplusplus
}
#endif

#endif
