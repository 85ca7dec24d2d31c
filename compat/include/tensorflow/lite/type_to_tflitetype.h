// The TfLiteType of a C++ type.
#pragma once

#include <complex>
#include <string>
#include <type_traits>

#include "tensorflow/lite/c/common.h"

namespace tflite {

template <class T>
constexpr TfLiteType typeToTfLiteType() {
  using U = typename std::remove_cv<T>::type;
  return std::is_same<U, float>::value                  ? kTfLiteFloat32
         : std::is_same<U, double>::value               ? kTfLiteFloat64
         : std::is_same<U, TfLiteFloat16>::value        ? kTfLiteFloat16
         : std::is_same<U, TfLiteBFloat16>::value       ? kTfLiteBFloat16
         : std::is_same<U, bool>::value                 ? kTfLiteBool
         : std::is_same<U, int8_t>::value               ? kTfLiteInt8
         : std::is_same<U, int16_t>::value              ? kTfLiteInt16
         : std::is_same<U, int32_t>::value              ? kTfLiteInt32
         : std::is_same<U, int64_t>::value              ? kTfLiteInt64
         : std::is_same<U, uint8_t>::value              ? kTfLiteUInt8
         : std::is_same<U, uint16_t>::value             ? kTfLiteUInt16
         : std::is_same<U, uint32_t>::value             ? kTfLiteUInt32
         : std::is_same<U, uint64_t>::value             ? kTfLiteUInt64
         : std::is_same<U, std::complex<float>>::value  ? kTfLiteComplex64
         : std::is_same<U, std::complex<double>>::value ? kTfLiteComplex128
         : std::is_same<U, std::string>::value          ? kTfLiteString
                                                        : kTfLiteNoType;
}

}  // namespace tflite
