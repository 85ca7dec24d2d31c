/* The form of the GPU delegate whose binding call takes a type and a layout; see ../delegate.h. */
#ifndef REDPOLL_TFLITE_DELEGATES_GPU_CL_GPU_API_DELEGATE_H_
#define REDPOLL_TFLITE_DELEGATES_GPU_CL_GPU_API_DELEGATE_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/delegates/gpu/delegate.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TfLiteGpuCompileOptions_New {
  int32_t precision_loss_allowed;
  int32_t inference_priority; /* A TfLiteGpuInferencePriority. */
} TfLiteGpuCompileOptions_New;

/* Bound buffers are those of the context that is current, so only `compile_options` is read. */
typedef struct TfLiteGpuDelegateOptions_New {
  TfLiteGpuCompileOptions_New compile_options;
  void* egl_display;
  void* egl_context;
  const uint8_t* serialized_binary_cache_data;
  size_t serialized_binary_cache_size;
} TfLiteGpuDelegateOptions_New;

typedef enum TfLiteGpuDataLayout {
  TFLITE_GPU_DATA_LAYOUT_BHWC = 0,
  TFLITE_GPU_DATA_LAYOUT_DHWC4 = 1 /* Planes of four channels, the last one padded with zeros. */
} TfLiteGpuDataLayout;

TFL_CAPI_EXPORT TfLiteDelegate* TfLiteGpuDelegateCreate_New(const TfLiteGpuDelegateOptions_New* options);
TFL_CAPI_EXPORT void TfLiteGpuDelegateDelete_New(TfLiteDelegate* delegate);

/* As TfLiteGpuDelegateV2BindInputBuffer(), by the file's index of an input or an output, as float32 or float16. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteGpuDelegateBindGlBufferToTensor(TfLiteDelegate* delegate, unsigned int buffer,
                                                                   int tensor_index, TfLiteType type,
                                                                   TfLiteGpuDataLayout layout);

/* Always false. Compiled shaders are kept in a folder instead: see `serialization_dir`. */
TFL_CAPI_EXPORT bool TfLiteGpuDelegateGetSerializedBinaryCache(TfLiteDelegate* delegate, size_t* size,
                                                               const uint8_t** data);

#ifdef __cplusplus
}
#endif

#endif
