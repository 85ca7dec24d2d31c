/* What Redpoll's TensorFlow Lite libraries offer beyond TensorFlow Lite. */
#ifndef REDPOLL_TFLITE_H_
#define REDPOLL_TFLITE_H_

#include "redpoll/redpoll.h"
#include "tensorflow/lite/c/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets one of the options of redpoll.h, such as "deadline_ms". */
TFL_CAPI_EXPORT TfLiteStatus redpoll_tflite_options_set(TfLiteInterpreterOptions* options, const char* name,
                                                        const char* value);

/* Loads the file at `path` or, if that is NULL, borrows `data`. The options give the error reporter, the limits, and
 * a GraphDef's "input_names" and "output_names". */
TFL_CAPI_EXPORT TfLiteModel* redpoll_tflite_load(const char* path, const void* data, size_t size,
                                                 const TfLiteInterpreterOptions* options);

/* The objects of redpoll.h behind an interpreter, for its placement, counters, resolved options and metadata. Change
 * shapes and options only through the interpreter. */
TFL_CAPI_EXPORT redpoll_runner* redpoll_tflite_runner(const TfLiteInterpreter* interpreter);
TFL_CAPI_EXPORT const redpoll_model* redpoll_tflite_model(const TfLiteInterpreter* interpreter);

/* Changes one of the options of redpoll.h, such as "threads", at any time. */
TFL_CAPI_EXPORT TfLiteStatus redpoll_tflite_set_option(TfLiteInterpreter* interpreter, const char* name,
                                                       const char* value);

/* Resizes an input of the interpreter or of any of its signatures. `strict` lets only open dimensions change. */
TFL_CAPI_EXPORT TfLiteStatus redpoll_tflite_resize(TfLiteInterpreter* interpreter, TfLiteTensor* input, const int* dims,
                                                   int32_t rank, bool strict);

/* redpoll_tensor_write_frame() for such an input, once it is allocated. */
TFL_CAPI_EXPORT TfLiteStatus redpoll_tflite_write_frame(TfLiteInterpreter* interpreter, TfLiteTensor* input,
                                                        const redpoll_frame* frame,
                                                        const redpoll_preprocessing* preprocessing, redpoll_box* box);

/* `check` is called before each run and about every 40 ms of it; true ends it with kTfLiteCancelled. NULL removes it.
 */
TFL_CAPI_EXPORT void redpoll_tflite_set_cancel_check(TfLiteInterpreter* interpreter, bool (*check)(void* context),
                                                     void* context);

/* The file's index of an interpreter's tensor, within its graph; -1 for any other tensor. */
TFL_CAPI_EXPORT int redpoll_tflite_tensor_index(const TfLiteTensor* tensor);

/* Of the main graph. */
TFL_CAPI_EXPORT size_t redpoll_tflite_tensor_count(const TfLiteInterpreter* interpreter);
TFL_CAPI_EXPORT size_t redpoll_tflite_operator_count(const TfLiteInterpreter* interpreter);

/* In the GPU libraries: the value that a delegate gives to one of the options of redpoll.h, or NULL. */
TFL_CAPI_EXPORT const char* redpoll_tflite_delegate_option(const TfLiteDelegate* delegate, const char* name);

#ifdef __cplusplus
}
#endif

#endif
