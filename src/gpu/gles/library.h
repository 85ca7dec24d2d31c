// The functions of EGL and OpenGL ES, and their devices.
#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>

#include "gpu/drivers.h"

// clang-format off
#define RP_EGL_FUNCTIONS(X)                                                                                    \
  X(GetProcAddress) X(QueryString) X(GetDisplay) X(Initialize) X(BindAPI) X(QueryAPI) X(ChooseConfig)          \
  X(CreateContext) X(DestroyContext) X(MakeCurrent) X(GetCurrentContext) X(GetCurrentDisplay)                  \
  X(GetCurrentSurface) X(GetError) X(QueryContext) X(CreatePbufferSurface) X(DestroySurface)
#define RP_GL_FUNCTIONS(X)                                                                                     \
  X(GetString) X(GetIntegerv) X(GetInteger64v) X(GenBuffers) X(DeleteBuffers) X(BindBuffer) X(BufferData)      \
  X(BufferSubData) X(CopyBufferSubData) X(MapBufferRange) X(UnmapBuffer) X(BindBufferRange) X(CreateShader)    \
  X(ShaderSource) X(CompileShader) X(GetShaderInfoLog) X(DeleteShader) X(CreateProgram) X(AttachShader)        \
  X(LinkProgram) X(GetProgramiv) X(GetProgramInfoLog) X(DeleteProgram) X(ProgramParameteri) X(ProgramBinary)   \
  X(GetProgramBinary) X(UseProgram) X(DispatchCompute) X(MemoryBarrier) X(Finish) X(GetError)         \
  X(Flush) X(IsBuffer) X(GetBufferParameteri64v) X(BindBufferBase) X(GetIntegeri_v) X(GetInteger64i_v)         \
  X(GenQueries) X(DeleteQueries) X(GetQueryiv)
// clang-format on

namespace rp::gpu::gles {

struct Adapter {
  EGLDisplay display = EGL_NO_DISPLAY;
  DeviceInfo info;
};

struct Library {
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

const Loaded<Library>& library();
const Loaded<std::vector<Adapter>>& adapters();

inline const auto& egl() { return library().egl; }
inline const auto& gl() { return library().gl; }

// These are about the current context. The first returns whether that can compute.
bool describe(DeviceInfo& info);
bool has_extension(std::string_view name);

}  // namespace rp::gpu::gles
