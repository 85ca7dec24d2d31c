// The native methods of GpuDelegate.java.
#include "delegates/delegate.h"
#include "jni/support.h"

using namespace compat::jni;

JAVA(jlong, gpu_GpuDelegate_create)
(JNIEnv* env, jclass, jint first, jint second, jint third, jint preference, jint backend, jbyteArray cache) {
  constexpr int kBackendFlags[] = {0, TFLITE_GPU_EXPERIMENTAL_FLAGS_CL_ONLY, TFLITE_GPU_EXPERIMENTAL_FLAGS_GL_ONLY};
  const Bytes folder(env, cache);
  const TfLiteGpuDelegateOptionsV2 options{
      .is_precision_loss_allowed = -1,
      .inference_preference = preference,
      .inference_priority1 = first,
      .inference_priority2 = second,
      .inference_priority3 = third,
      .experimental_flags = kBackendFlags[backend] | TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_SERIALIZATION,
      .serialization_dir = folder.get()};
  return handle(TfLiteGpuDelegateV2Create(&options));
}

JAVA(jbyteArray, gpu_GpuDelegate_bind)
(JNIEnv* env, jclass, jlong delegate, jboolean input, jint position, jint buffer, jboolean half, jint layout) {
  using By = compat::GlBinding::By;
  const std::string fault =
      compat::add_binding(pointer<TfLiteDelegate>(delegate),
                          {input ? By::kInputPosition : By::kOutputPosition, position, static_cast<uint32_t>(buffer),
                           half ? kTfLiteFloat16 : kTfLiteFloat32, static_cast<TfLiteGpuDataLayout>(layout)});
  return fault.empty() ? nullptr : to_java(env, fault);
}

JAVA(void, gpu_GpuDelegate_delete)(JNIEnv*, jclass, jlong delegate) {
  TfLiteGpuDelegateV2Delete(pointer<TfLiteDelegate>(delegate));
}
