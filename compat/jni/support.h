// Between JNI's arrays and C++. Text crosses as bytes of UTF-8, which Java terminates.
#pragma once

#include <jni.h>

#include <cstdint>
#include <span>
#include <string_view>

// The name is that of the class within org.tensorflow.lite, then the method's.
#define JAVA(Result, name) extern "C" JNIEXPORT Result JNICALL Java_org_tensorflow_lite_##name

namespace compat::jni {

template <class T>
T* pointer(jlong handle) {
  return reinterpret_cast<T*>(static_cast<intptr_t>(handle));
}

inline jlong handle(const void* object) { return reinterpret_cast<intptr_t>(object); }

// The content of a Java array, for reading. Null for a null array.
class Bytes {
 public:
  Bytes(JNIEnv* env, jobject array)
      : env_(env),
        array_(static_cast<jbyteArray>(array)),
        data_(array != nullptr ? env->GetByteArrayElements(array_, nullptr) : nullptr) {}
  Bytes(const Bytes&) = delete;
  ~Bytes() {
    if (data_ != nullptr) env_->ReleaseByteArrayElements(array_, data_, JNI_ABORT);
  }

  const char* get() const { return reinterpret_cast<const char*>(data_); }

 private:
  JNIEnv* env_;
  jbyteArray array_;
  jbyte* data_;
};

// These give null, with Java's OutOfMemoryError pending, where there is no room.
template <class Array, class T>
Array to_java(JNIEnv* env, std::span<const T> values, Array (JNIEnv::*create)(jsize),
              void (JNIEnv::*fill)(Array, jsize, jsize, const T*)) {
  const auto size = static_cast<jsize>(values.size());
  const Array array = (env->*create)(size);
  if (array != nullptr && size != 0) (env->*fill)(array, 0, size, values.data());
  return array;
}

inline jbyteArray to_java(JNIEnv* env, std::string_view text) {
  return to_java(env, std::span(reinterpret_cast<const jbyte*>(text.data()), text.size()), &JNIEnv::NewByteArray,
                 &JNIEnv::SetByteArrayRegion);
}

inline jintArray to_java(JNIEnv* env, std::span<const jint> values) {
  return to_java(env, values, &JNIEnv::NewIntArray, &JNIEnv::SetIntArrayRegion);
}

inline jlongArray to_java(JNIEnv* env, std::span<const jlong> values) {
  return to_java(env, values, &JNIEnv::NewLongArray, &JNIEnv::SetLongArrayRegion);
}

inline jfloatArray to_java(JNIEnv* env, std::span<const jfloat> values) {
  return to_java(env, values, &JNIEnv::NewFloatArray, &JNIEnv::SetFloatArrayRegion);
}

// An array of `count` texts, from a function of the index.
template <class Text>
jobjectArray texts_to_java(JNIEnv* env, size_t count, Text text) {
  jobjectArray array = env->NewObjectArray(static_cast<jsize>(count), env->FindClass("[B"), nullptr);
  for (jsize i = 0; array != nullptr && static_cast<size_t>(i) < count; ++i) {
    jbyteArray element = to_java(env, std::string_view(text(i)));
    if (element == nullptr) return nullptr;
    env->SetObjectArrayElement(array, i, element);
    env->DeleteLocalRef(element);
  }
  return array;
}

}  // namespace compat::jni
