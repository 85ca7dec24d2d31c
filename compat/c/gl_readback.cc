#include "c/gl_readback.h"

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "c/tensor.h"

namespace compat {
namespace {

// The little of OpenGL ES that is needed, so that this builds without its headers.
constexpr unsigned kCopyReadBuffer = 0x8F36;  // Also the name of the query for its binding.
constexpr unsigned kMapReadBit = 0x1;
constexpr unsigned kBufferUpdateBarrierBit = 0x200;

struct Gl {
  void* (*current_context)();
  void (*get_integer)(unsigned name, int* value);
  void (*bind_buffer)(unsigned target, unsigned buffer);
  void (*memory_barrier)(unsigned bits);
  void* (*map_range)(unsigned target, intptr_t offset, intptr_t bytes, unsigned access);
  unsigned char (*unmap)(unsigned target);
};

// The engine has run in a context by now, so all of these exist.
Gl load_gl() {
  void* egl = dlopen("libEGL.so.1", RTLD_LAZY);
  if (egl == nullptr) egl = dlopen("libEGL.so", RTLD_LAZY);
  if (egl == nullptr) return {};
  const auto address_of = reinterpret_cast<void* (*)(const char*)>(dlsym(egl, "eglGetProcAddress"));
  const auto find = [&]<class F>(F& function, const char* name) { function = reinterpret_cast<F>(address_of(name)); };
  Gl gl{reinterpret_cast<void* (*)()>(dlsym(egl, "eglGetCurrentContext"))};
  find(gl.get_integer, "glGetIntegerv");
  find(gl.bind_buffer, "glBindBuffer");
  find(gl.memory_barrier, "glMemoryBarrier");
  find(gl.map_range, "glMapBufferRange");
  find(gl.unmap, "glUnmapBuffer");
  return gl;
}

float from_half(uint16_t half) {
  const int exponent = half >> 10 & 31;
  const int fraction = half & 1023;
  const float magnitude = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                          : exponent == 0 ? std::ldexp(static_cast<float>(fraction), -24)
                                          : std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
  return half >> 15 != 0 ? -magnitude : magnitude;
}

template <class T>
T quantize(float value, TfLiteQuantizationParams params) {
  const float steps = std::round(value / params.scale) + static_cast<float>(params.zero_point);
  return static_cast<T>(std::fmin(std::fmax(steps, std::numeric_limits<T>::min()), std::numeric_limits<T>::max()));
}

bool store(float value, TfLiteTensor& tensor, size_t index) {
  switch (tensor.type) {
    case kTfLiteFloat32: tensor.data.f[index] = value; return true;
    case kTfLiteUInt8: tensor.data.uint8[index] = quantize<uint8_t>(value, tensor.params); return true;
    case kTfLiteInt8: tensor.data.int8[index] = quantize<int8_t>(value, tensor.params); return true;
    case kTfLiteInt16: tensor.data.i16[index] = quantize<int16_t>(value, tensor.params); return true;
    default: return false;
  }
}

// A tensor as [batch, pixels, channels], and where its elements lie in a buffer.
struct Layout {
  size_t batch = 1, pixels = 1, channels = 1;
  bool planes;

  Layout(std::span<const int> dims, redpoll_layout layout) : planes(layout == REDPOLL_LAYOUT_DHWC4) {
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      (axis == 0 ? batch : axis + 1 == dims.size() ? channels : pixels) *= static_cast<size_t>(dims[axis]);
    }
  }
  size_t elements() const { return batch * pixels * channels; }
  size_t stored() const { return batch * pixels * (planes ? (channels + 3) / 4 * 4 : channels); }
  size_t find(size_t index) const {
    if (!planes) return index;
    const size_t c = index % channels, pixel = index / channels % pixels, b = index / channels / pixels;
    return ((b * ((channels + 3) / 4) + c / 4) * pixels + pixel) * 4 + c % 4;
  }
};

bool convert(const void* source, TfLiteType type, const Layout& layout, TfLiteTensor& tensor) {
  if (type == tensor.type && !layout.planes) return std::memcpy(tensor.data.data, source, tensor.bytes) != nullptr;
  const size_t width = bits_of(type) / 8;
  for (size_t i = 0; i < layout.elements(); ++i) {
    const void* element = static_cast<const char*>(source) + layout.find(i) * width;
    if (type == tensor.type) {
      std::memcpy(tensor.data.raw + i * width, element, width);
    } else if (!store(type == kTfLiteFloat16 ? from_half(*static_cast<const uint16_t*>(element))
                                             : *static_cast<const float*>(element),
                      tensor, i)) {
      return false;
    }
  }
  return true;
}

}  // namespace

const char* read_gl_buffer(const redpoll_buffer& buffer, TfLiteTensor& tensor) {
  static const Gl gl = load_gl();
  if (gl.current_context == nullptr || gl.current_context() == nullptr) {
    return "no GL context is current; read it on the thread that runs the model";
  }
  const auto type = static_cast<TfLiteType>(buffer.type);
  const Layout layout(span_of(tensor.dims), buffer.layout);
  if (layout.elements() == 0) return nullptr;
  int earlier = 0;
  gl.get_integer(kCopyReadBuffer, &earlier);
  gl.memory_barrier(kBufferUpdateBarrierBit);
  gl.bind_buffer(kCopyReadBuffer, static_cast<unsigned>(buffer.handle));
  const char* cause = "the buffer can't be mapped; keep it alive and unmapped";
  if (const void* mapped =
          gl.map_range(kCopyReadBuffer, 0, static_cast<intptr_t>(layout.stored() * bits_of(type) / 8), kMapReadBit)) {
    cause =
        convert(mapped, type, layout, tensor) ? nullptr : "its type differs from the tensor's; read the buffer itself";
    gl.unmap(kCopyReadBuffer);
  }
  gl.bind_buffer(kCopyReadBuffer, static_cast<unsigned>(earlier));
  return cause;
}

}  // namespace compat
