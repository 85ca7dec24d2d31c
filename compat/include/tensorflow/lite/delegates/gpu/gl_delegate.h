/* The older form of the GPU delegate; see delegate.h. */
#ifndef REDPOLL_TFLITE_DELEGATES_GPU_GL_DELEGATE_H_
#define REDPOLL_TFLITE_DELEGATES_GPU_GL_DELEGATE_H_

#include <stdint.h>

#include "tensorflow/lite/c/common.h"

#ifdef __cplusplus
extern "C" {
#endif

enum TfLiteGlObjectType {
  TFLITE_GL_OBJECT_TYPE_FASTEST = 0,
  TFLITE_GL_OBJECT_TYPE_TEXTURE = 1,
  TFLITE_GL_OBJECT_TYPE_BUFFER = 2
};

/* Only `precision_loss_allowed` and `inline_parameters` have an effect. */
typedef struct TfLiteGlCompileOptions {
  int32_t precision_loss_allowed;
  int32_t preferred_gl_object_type;
  int32_t dynamic_batch_enabled;
  int32_t inline_parameters;
} TfLiteGlCompileOptions;

typedef struct TfLiteGpuDelegateOptions {
  const uint8_t* metadata;
  TfLiteGlCompileOptions compile_options;
} TfLiteGpuDelegateOptions;

TFL_CAPI_EXPORT TfLiteGlCompileOptions TfLiteGlCompileOptionsDefault(void);
TFL_CAPI_EXPORT TfLiteGpuDelegateOptions TfLiteGpuDelegateOptionsDefault(void);
TFL_CAPI_EXPORT TfLiteDelegate* TfLiteGpuDelegateCreate(const TfLiteGpuDelegateOptions* options);
TFL_CAPI_EXPORT void TfLiteGpuDelegateDelete(TfLiteDelegate* delegate);

/* As TfLiteGpuDelegateV2BindInputBuffer(), by the file's index of an input or an output. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteGpuDelegateBindBufferToTensor(TfLiteDelegate* delegate, unsigned int buffer,
                                                                 int tensor_index);

/* Always NULL: work-group sizes for TensorFlow Lite's shaders don't apply to Redpoll's. */
TFL_CAPI_EXPORT const uint8_t* TfLiteGpuDelegateGetModelMetadata(const void* model);

#ifdef __cplusplus
}
#endif

#endif
