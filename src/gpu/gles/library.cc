#include "gpu/gles/library.h"

#include <algorithm>

#include "base/system.h"
#include "gpu/gles/context.h"

namespace rp::gpu::gles {
namespace {

// OpenGL ES has no word for this.
DeviceKind guess_kind(std::string_view renderer) {
  const auto names = [&](const char* part) { return renderer.find(part) != std::string_view::npos; };
  if (names("llvmpipe") || names("softpipe") || names("SwiftShader")) return DeviceKind::kSoftware;
  return (names("NVIDIA") && !names("Tegra")) || names("Radeon RX") ? DeviceKind::kDiscrete : DeviceKind::kIntegrated;
}

std::string_view text_of(GLenum name) {
  const GLubyte* text = gl().GetString(name);
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

int64_t number_of(GLenum name) {
  GLint64 value = 0;
  gl().GetInteger64v(name, &value);
  return value;
}

void add_if_suitable(EGLDisplay display, std::vector<Adapter>& found) {
  if (display == EGL_NO_DISPLAY || egl().Initialize(display, nullptr, nullptr) == EGL_FALSE) return;
  Context context;
  if (!context.create(display).ok()) return;
  const Current current(context);
  if (Adapter adapter{display}; current.entered() && describe(adapter.info)) found.push_back(std::move(adapter));
}

// Each device where EGL can list them, which needs no window system; otherwise, as on Android, the default display.
std::string find_adapters(std::vector<Adapter>& found) {
  if (!library().problem.empty()) return library().problem;
  const char* extensions = egl().QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
  if (extensions != nullptr && std::string_view(extensions).find("EGL_EXT_platform_device") != std::string_view::npos) {
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(egl().GetProcAddress("eglQueryDevicesEXT"));
    const auto display_of =
        reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(egl().GetProcAddress("eglGetPlatformDisplayEXT"));
    constexpr EGLint kMost = 64;
    EGLDeviceEXT devices[kMost];
    EGLint count = 0;
    if (query == nullptr || display_of == nullptr || query(kMost, devices, &count) == EGL_FALSE) count = 0;
    for (EGLint i = 0; i < count; ++i) add_if_suitable(display_of(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr), found);
  }
  if (found.empty()) add_if_suitable(egl().GetDisplay(EGL_DEFAULT_DISPLAY), found);
  return found.empty() ? "no driver offers OpenGL ES 3.1" : "";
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
  return {};
}

}  // namespace

const Loaded<Library>& library() { return load_once<Library, load>(); }

const Loaded<std::vector<Adapter>>& adapters() { return load_once<std::vector<Adapter>, find_adapters>(); }

bool describe(DeviceInfo& info) {
  constexpr GLenum kNvidiaCoreCount = 0x933B;
  GLint width = 0;
  gl().GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, 0, &width);
  info = {.name = std::string(text_of(GL_RENDERER)),
          .driver = std::string(text_of(GL_VERSION)),
          .kind = guess_kind(text_of(GL_RENDERER)),
          .max_buffer_bytes = INT32_MAX,
          .max_binding_bytes = static_cast<uint64_t>(number_of(GL_MAX_SHADER_STORAGE_BLOCK_SIZE)),
          .max_threads = std::min<int64_t>(number_of(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS), width),
          .max_shared_bytes = number_of(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
          .cores = text_of(GL_VENDOR).starts_with("NVIDIA") ? number_of(kNvidiaCoreCount) : 0};
  gl().GetError();  // Of what the context doesn't know.
  return info.max_threads != 0;
}

bool has_extension(std::string_view name) { return text_of(GL_EXTENSIONS).find(name) != std::string_view::npos; }

}  // namespace rp::gpu::gles
