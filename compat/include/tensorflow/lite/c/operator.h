/* A custom operator over opaque types. */
#ifndef REDPOLL_TFLITE_C_OPERATOR_H_
#define REDPOLL_TFLITE_C_OPERATOR_H_

#include <stddef.h>
#include <stdint.h>

#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/c/c_api_types.h"

#ifdef __cplusplus
extern "C" {
#endif

struct TfLiteAsyncKernel;

TFL_CAPI_EXPORT TfLiteOperator* TfLiteOperatorCreate(TfLiteBuiltinOperator code, const char* custom_name, int version,
                                                     void* user_data);
TFL_CAPI_EXPORT void TfLiteOperatorDelete(TfLiteOperator* op);
TFL_CAPI_EXPORT TfLiteBuiltinOperator TfLiteOperatorGetBuiltInCode(const TfLiteOperator* op);
TFL_CAPI_EXPORT const char* TfLiteOperatorGetCustomName(const TfLiteOperator* op);
TFL_CAPI_EXPORT int TfLiteOperatorGetVersion(const TfLiteOperator* op);
TFL_CAPI_EXPORT void* TfLiteOperatorGetUserData(const TfLiteOperator* op);

TFL_CAPI_EXPORT void TfLiteOperatorSetInit(TfLiteOperator* op,
                                           void* (*init)(TfLiteOpaqueContext*, const char*, size_t));
TFL_CAPI_EXPORT void TfLiteOperatorSetFree(TfLiteOperator* op, void (*release)(TfLiteOpaqueContext*, void*));
TFL_CAPI_EXPORT void TfLiteOperatorSetPrepare(TfLiteOperator* op,
                                              TfLiteStatus (*prepare)(TfLiteOpaqueContext*, TfLiteOpaqueNode*));
TFL_CAPI_EXPORT void TfLiteOperatorSetInvoke(TfLiteOperator* op,
                                             TfLiteStatus (*invoke)(TfLiteOpaqueContext*, TfLiteOpaqueNode*));

/* These callbacks get the operator's `user_data` first. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteOperatorSetInitWithData(TfLiteOperator* op,
                                                           void* (*init)(void*, TfLiteOpaqueContext*, const char*,
                                                                         size_t));
TFL_CAPI_EXPORT TfLiteStatus TfLiteOperatorSetFreeWithData(TfLiteOperator* op,
                                                           void (*release)(void*, TfLiteOpaqueContext*, void*));
TFL_CAPI_EXPORT TfLiteStatus TfLiteOperatorSetPrepareWithData(TfLiteOperator* op,
                                                              TfLiteStatus (*prepare)(void*, TfLiteOpaqueContext*,
                                                                                      TfLiteOpaqueNode*));
TFL_CAPI_EXPORT TfLiteStatus TfLiteOperatorSetInvokeWithData(TfLiteOperator* op,
                                                             TfLiteStatus (*invoke)(void*, TfLiteOpaqueContext*,
                                                                                    TfLiteOpaqueNode*));

/* No call here runs asynchronously or makes an operator's output overwrite its input, so these have no effect. */
TFL_CAPI_EXPORT void TfLiteOperatorSetAsyncKernel(TfLiteOperator* op,
                                                  struct TfLiteAsyncKernel* (*kernel)(TfLiteOpaqueContext*,
                                                                                      TfLiteOpaqueNode*));
TFL_CAPI_EXPORT TfLiteStatus TfLiteOperatorSetAsyncKernelWithData(
    TfLiteOperator* op, struct TfLiteAsyncKernel* (*kernel)(void*, TfLiteOpaqueContext*, TfLiteOpaqueNode*));
TFL_CAPI_EXPORT void TfLiteOperatorSetInplaceOperator(TfLiteOperator* op, uint64_t flags);

#ifdef __cplusplus
}
#endif

#endif
