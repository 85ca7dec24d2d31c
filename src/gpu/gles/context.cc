#include "gpu/gles/context.h"

#include <mutex>

#include "base/processors.h"

namespace rp::gpu::gles {
namespace {

struct Target {
  GLenum name;
  GLenum binding;
};
constexpr Target kTargets[] = {{GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING},
                               {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING},
                               {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING},
                               {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING}};

// A context takes longer to create than a model to load, so the last that was given up waits here for the next runner.
struct Spare {
  std::mutex mutex;
  EGLDisplay display = EGL_NO_DISPLAY;
  EGLContext context = EGL_NO_CONTEXT;
  EGLSurface surface = EGL_NO_SURFACE;
};
constinit Spare spare;

Status egl_failed(const char* function) {
  const EGLint failure = egl().GetError();
  return call_failed(function, failure, failure == EGL_BAD_ALLOC);
}

EGLConfig choose_config(EGLDisplay display, std::initializer_list<EGLint> wanted) {
  EGLConfig config = nullptr;
  EGLint count = 0;
  egl().ChooseConfig(display, wanted.begin(), &config, 1, &count);
  return count > 0 ? config : nullptr;
}

bool needs_surface(EGLDisplay display) {
  const char* extensions = egl().QueryString(display, EGL_EXTENSIONS);
  return extensions == nullptr ||
         std::string_view(extensions).find("EGL_KHR_surfaceless_context") == std::string_view::npos;
}

}  // namespace

// A lost context may report errors for ever.
void forget_errors() {
  constexpr int kMostFlags = 8;
  for (int i = 0; i < kMostFlags && gl().GetError() != GL_NO_ERROR; ++i) {
  }
}

void Bindings::save() {
  gl().GetIntegerv(GL_CURRENT_PROGRAM, &program_);
  for (size_t i = 0; i < std::size(kTargets); ++i) gl().GetIntegerv(kTargets[i].binding, &targets_[i]);
  for (GLuint slot = 0; slot < Dispatch::kSlotCount; ++slot) {
    const bool uniform = target_of(slot) == GL_UNIFORM_BUFFER;
    Range& range = slots_[slot];
    gl().GetIntegeri_v(uniform ? GL_UNIFORM_BUFFER_BINDING : GL_SHADER_STORAGE_BUFFER_BINDING, slot, &range.name);
    gl().GetInteger64i_v(uniform ? GL_UNIFORM_BUFFER_START : GL_SHADER_STORAGE_BUFFER_START, slot, &range.start);
    gl().GetInteger64i_v(uniform ? GL_UNIFORM_BUFFER_SIZE : GL_SHADER_STORAGE_BUFFER_SIZE, slot, &range.size);
  }
}

void Bindings::restore() const {
  gl().UseProgram(static_cast<GLuint>(program_));
  for (GLuint slot = 0; slot < Dispatch::kSlotCount; ++slot) {
    const auto [name, start, size] = slots_[slot];
    if (name == 0 || size == 0) {
      gl().BindBufferBase(target_of(slot), slot, static_cast<GLuint>(name));
    } else {
      gl().BindBufferRange(target_of(slot), slot, static_cast<GLuint>(name), static_cast<GLintptr>(start),
                           static_cast<GLsizeiptr>(size));
    }
  }
  for (size_t i = 0; i < std::size(kTargets); ++i) gl().BindBuffer(kTargets[i].name, static_cast<GLuint>(targets_[i]));
}

Context::~Context() {
  if (is_reusable_) {
    const std::lock_guard lock(spare.mutex);
    std::swap(display_, spare.display);
    std::swap(own_, spare.context);
    std::swap(surface_, spare.surface);
  }
  if (surface_ != EGL_NO_SURFACE) egl().DestroySurface(display_, surface_);
  if (own_ != EGL_NO_CONTEXT) egl().DestroyContext(display_, own_);
}

Status Context::create(EGLDisplay display) {
  display_ = display;
  if (!take_spare()) {
    const EGLint surfaces = needs_surface(display) ? EGL_PBUFFER_BIT : 0;
    RP_TRY(create_own(
        choose_config(display, {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_SURFACE_TYPE, surfaces, EGL_NONE})));
    // Only once for a context: NVIDIA's driver takes 0.2 s to stop the threads that it has.
    if (const Current current(*this); current.entered() && has_extension("GL_KHR_parallel_shader_compile")) {
      reinterpret_cast<void(GL_APIENTRY*)(GLuint)>(egl().GetProcAddress("glMaxShaderCompilerThreadsKHR"))(
          available_processors());
    }
  }
  is_reusable_ = true;
  return {};
}

bool Context::take_spare() {
  const std::lock_guard lock(spare.mutex);
  if (spare.display != display_) return false;
  spare.display = EGL_NO_DISPLAY;
  EGLContext context = std::exchange(spare.context, EGL_NO_CONTEXT);
  EGLSurface surface = std::exchange(spare.surface, EGL_NO_SURFACE);
  // The application may have terminated the display since.
  if (EGLint id = 0; egl().QueryContext(display_, context, EGL_CONFIG_ID, &id) == EGL_FALSE) return false;
  own_ = context;
  surface_ = surface;
  return true;
}

Status Context::adopt_current() {
  display_ = egl().GetCurrentDisplay();
  foreign_ = egl().GetCurrentContext();
  if (foreign_ == EGL_NO_CONTEXT) {
    return invalid_argument("there is no current GL context on this thread; make an EGL context current first");
  }
  EGLint id = 0;
  egl().QueryContext(display_, foreign_, EGL_CONFIG_ID, &id);
  // Without a second context all else still works, and what can't be deleted goes with the application's.
  static_cast<void>(create_own(id != 0 ? choose_config(display_, {EGL_CONFIG_ID, id, EGL_NONE}) : nullptr));
  return {};
}

Status Context::create_own(EGLConfig config) {
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
  const EGLenum api = egl().QueryAPI();
  egl().BindAPI(EGL_OPENGL_ES_API);
  own_ = egl().CreateContext(display_, config, foreign_, version);
  Status status = own_ != EGL_NO_CONTEXT ? Status() : egl_failed("eglCreateContext");
  egl().BindAPI(api);
  const EGLint size[] = {EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
  if (status.ok() && needs_surface(display_)) surface_ = egl().CreatePbufferSurface(display_, config, size);
  return status;
}

Status Context::enter() {
  if (depth_ > 0) {
    ++depth_;
    return {};
  }
  previous_.context = egl().GetCurrentContext();
  in_foreign_ = foreign_ != EGL_NO_CONTEXT && previous_.context == foreign_;
  if (in_foreign_) {
    forget_errors();
    bindings_.save();
  } else {
    if (own_ == EGL_NO_CONTEXT) return invalid_argument("the runner's GL context is not current; make it so first");
    previous_ = {egl().QueryAPI(), egl().GetCurrentDisplay(), previous_.context, egl().GetCurrentSurface(EGL_DRAW),
                 egl().GetCurrentSurface(EGL_READ)};
    egl().BindAPI(EGL_OPENGL_ES_API);
    if (egl().MakeCurrent(display_, surface_, surface_, own_) == EGL_FALSE) {
      Status status = egl_failed("eglMakeCurrent");
      retire();
      egl().BindAPI(previous_.api);
      return status;
    }
  }
  depth_ = 1;
  return {};
}

void Context::leave() {
  if (--depth_ > 0) return;
  if (in_foreign_) {
    bindings_.restore();
    return forget_errors();
  }
  if (stands_in()) gl().Finish();  // Only then does the other context see the changes.
  egl().MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  egl().BindAPI(previous_.api);
  if (previous_.context != EGL_NO_CONTEXT)
    egl().MakeCurrent(previous_.display, previous_.draw, previous_.read, previous_.context);
}

}  // namespace rp::gpu::gles
