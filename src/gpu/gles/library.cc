#include "gpu/gles/library.h"

#include <algorithm>

#include "base/system.h"
#include "gpu/drivers.h"

namespace rp::gpu::gles {
namespace {

// OpenGL ES has no word for this.
DeviceKind guess_kind(std::string_view renderer) {
  const auto names = [&](const char* part) { return renderer.find(part) != std::string_view::npos; };
  if (names("llvmpipe") || names("softpipe") || names("SwiftShader")) return DeviceKind::kSoftware;
  return (names("NVIDIA") && !names("Tegra")) || names("Radeon RX") ? DeviceKind::kDiscrete : DeviceKind::kIntegrated;
}

void add_if_suitable(Library& library, EGLDisplay display) {
  constexpr GLint kBlocksInPrelude = 7;
  if (display == EGL_NO_DISPLAY || library.egl.Initialize(display, nullptr, nullptr) == EGL_FALSE) return;
  Context context(library);
  if (!context.create(display).ok()) return;
  const Current current(context);
  if (!current.entered()) return;
  GLint blocks = 0;
  GLint threads = 0;
  GLint64 bytes = 0;
  library.gl.GetIntegerv(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, &blocks);
  library.gl.GetIntegerv(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, &threads);
  library.gl.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &bytes);
  if (blocks < kBlocksInPrelude) return;
  const auto text = [&](GLenum name) { return reinterpret_cast<const char*>(library.gl.GetString(name)); };
  library.adapters.push_back({display,
                              {.name = text(GL_RENDERER),
                               .driver = text(GL_VERSION),
                               .kind = guess_kind(text(GL_RENDERER)),
                               .max_buffer_bytes = INT32_MAX,
                               .max_binding_bytes = static_cast<uint64_t>(bytes),
                               .max_threads = threads}});
}

// Each device where EGL can list them, which needs no window system; otherwise, as on Android, the default display.
void find_adapters(Library& library) {
  const char* extensions = library.egl.QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
  if (extensions != nullptr && std::string_view(extensions).find("EGL_EXT_platform_device") != std::string_view::npos) {
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(library.egl.GetProcAddress("eglQueryDevicesEXT"));
    const auto display_of =
        reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(library.egl.GetProcAddress("eglGetPlatformDisplayEXT"));
    constexpr EGLint kMost = 64;
    EGLDeviceEXT devices[kMost];
    EGLint count = 0;
    if (query == nullptr || display_of == nullptr || query(kMost, devices, &count) == EGL_FALSE) count = 0;
    for (EGLint i = 0; i < count; ++i)
      add_if_suitable(library, display_of(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr));
  }
  if (library.adapters.empty()) add_if_suitable(library, library.egl.GetDisplay(EGL_DEFAULT_DISPLAY));
}

std::string load(Library& library) {
  SharedLibrary egl;
  if (!egl.open({"libEGL.so.1", "libEGL.so"})) return "libEGL.so.1 is not installed";
#define RP_LOAD(name)                                                                     \
  library.egl.name = reinterpret_cast<decltype(library.egl.name)>(egl.find("egl" #name)); \
  if (library.egl.name == nullptr) return "its library lacks egl" #name;
  RP_EGL_FUNCTIONS(RP_LOAD)
#undef RP_LOAD
#define RP_LOAD(name)                                                                                    \
  library.gl.name = reinterpret_cast<decltype(library.gl.name)>(library.egl.GetProcAddress("gl" #name)); \
  if (library.gl.name == nullptr) return "its library lacks gl" #name;
  RP_GL_FUNCTIONS(RP_LOAD)
#undef RP_LOAD
  find_adapters(library);
  return library.adapters.empty() ? "no driver offers OpenGL ES 3.1 with 7 storage blocks and without a surface" : "";
}

}  // namespace

const Library& library() { return load_once<Library, load>(); }

Context::~Context() {
  if (handle_ != EGL_NO_CONTEXT) library_.egl.DestroyContext(display_, handle_);
}

Status Context::create(EGLDisplay display) {
  const auto& egl = library_.egl;
  const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_SURFACE_TYPE, 0, EGL_NONE};
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  egl.ChooseConfig(display, wanted, &config, 1, &count);
  const EGLenum api = egl.QueryAPI();
  egl.BindAPI(EGL_OPENGL_ES_API);
  display_ = display;
  handle_ = egl.CreateContext(display, config, EGL_NO_CONTEXT, version);
  const EGLint failure = egl.GetError();
  egl.BindAPI(api);
  return handle_ != EGL_NO_CONTEXT ? Status() : call_failed("eglCreateContext", failure, failure == EGL_BAD_ALLOC);
}

Current::Current(const Context& context)
    : context_(context),
      api_(context.library_.egl.QueryAPI()),
      display_(context.library_.egl.GetCurrentDisplay()),
      previous_(context.library_.egl.GetCurrentContext()),
      draw_(context.library_.egl.GetCurrentSurface(EGL_DRAW)),
      read_(context.library_.egl.GetCurrentSurface(EGL_READ)) {
  const auto& egl = context.library_.egl;
  egl.BindAPI(EGL_OPENGL_ES_API);
  if (egl.MakeCurrent(context.display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context.handle_) == EGL_FALSE) {
    failure_ = std::max(egl.GetError(), EGL_NOT_INITIALIZED);
  }
}

Current::~Current() {
  const auto& egl = context_.library_.egl;
  if (entered()) egl.MakeCurrent(context_.display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  egl.BindAPI(api_);
  if (entered() && previous_ != EGL_NO_CONTEXT) egl.MakeCurrent(display_, draw_, read_, previous_);
}

}  // namespace rp::gpu::gles
