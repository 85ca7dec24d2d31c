// The functions of EGL and OpenGL ES, their devices, and contexts on those.
#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>

#include "gpu/device.h"

// clang-format off
#define RP_EGL_FUNCTIONS(X)                                                                                    \
  X(GetProcAddress) X(QueryString) X(GetDisplay) X(Initialize) X(BindAPI) X(QueryAPI) X(ChooseConfig)          \
  X(CreateContext) X(DestroyContext) X(MakeCurrent) X(GetCurrentContext) X(GetCurrentDisplay)                  \
  X(GetCurrentSurface) X(GetError)
#define RP_GL_FUNCTIONS(X)                                                                                     \
  X(GetString) X(GetIntegerv) X(GetInteger64v) X(GenBuffers) X(DeleteBuffers) X(BindBuffer) X(BufferData)      \
  X(BufferSubData) X(CopyBufferSubData) X(MapBufferRange) X(UnmapBuffer) X(BindBufferRange) X(CreateShader)    \
  X(ShaderSource) X(CompileShader) X(GetShaderInfoLog) X(DeleteShader) X(CreateProgram) X(AttachShader)        \
  X(LinkProgram) X(GetProgramiv) X(GetProgramInfoLog) X(DeleteProgram) X(ProgramParameteri) X(ProgramBinary)   \
  X(GetProgramBinary) X(UseProgram) X(DispatchCompute) X(MemoryBarrier) X(Finish) X(GetError)
// clang-format on

namespace rp::gpu::gles {

struct Adapter {
  EGLDisplay display = EGL_NO_DISPLAY;
  DeviceInfo info;
};

struct Library {
  std::string problem;  // Why OpenGL ES is unavailable; empty if it is not.
  std::vector<Adapter> adapters;
#define RP_DECLARE(name) decltype(&::egl##name) name = nullptr;
  struct {
    RP_EGL_FUNCTIONS(RP_DECLARE)
  } egl;
#undef RP_DECLARE
#define RP_DECLARE(name) decltype(&::gl##name) name = nullptr;
  struct {
    RP_GL_FUNCTIONS(RP_DECLARE)
  } gl;
#undef RP_DECLARE
};

const Library& library();

// A context of our own, without a surface. It is current on no thread between calls.
class Context {
 public:
  explicit Context(const Library& functions) : library_(functions) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  Status create(EGLDisplay display);

 private:
  friend class Current;

  const Library& library_;
  EGLDisplay display_ = EGL_NO_DISPLAY;
  EGLContext handle_ = EGL_NO_CONTEXT;
};

// Makes a context current on this thread, and afterwards the one that was.
class Current {
 public:
  explicit Current(const Context& context);
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current();

  // Unless this is so, GL calls would go to another's context.
  bool entered() const { return failure_ == EGL_SUCCESS; }
  Status status() const { return entered() ? Status() : call_failed("eglMakeCurrent", failure_, false); }

 private:
  const Context& context_;
  EGLenum api_;
  EGLDisplay display_;
  EGLContext previous_;
  EGLSurface draw_;
  EGLSurface read_;
  EGLint failure_ = EGL_SUCCESS;
};

}  // namespace rp::gpu::gles
