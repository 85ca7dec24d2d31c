#pragma once

#include "gpu/gles/library.h"

namespace rp::gpu::gles {

// Of the current context.
void forget_errors();

// The GL state that dispatches and copies change.
class Bindings {
 public:
  void save();
  void restore() const;

 private:
  struct Range {
    GLint name;
    GLint64 start;
    GLint64 size;
  };

  GLint program_ = 0;
  GLint targets_[4] = {};
  Range slots_[Dispatch::kSlotCount] = {};
};

// Where a device's objects live: in a context of our own, or in the application's. In the second case ours shares them,
// and serves while the application's is not current. Ours is current on no thread between calls.
class Context {
 public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  Status create(EGLDisplay display);
  Status adopt_current();

  // They nest. Without success, GL calls would go to another's context.
  Status enter();
  void leave();

  // After a failure, no later runner should get this context.
  void retire() { is_reusable_ = false; }

  // Whether calls now go to our context, where they should go to the application's.
  bool stands_in() const { return foreign_ != EGL_NO_CONTEXT && !in_foreign_; }

 private:
  bool take_spare();
  Status create_own(EGLConfig config);

  EGLDisplay display_ = EGL_NO_DISPLAY;
  EGLContext own_ = EGL_NO_CONTEXT;
  EGLSurface surface_ = EGL_NO_SURFACE;  // Only where a context can't do without.
  EGLContext foreign_ = EGL_NO_CONTEXT;

  int depth_ = 0;
  bool in_foreign_ = false;
  bool is_reusable_ = false;
  Bindings bindings_;
  struct {
    EGLenum api;
    EGLDisplay display;
    EGLContext context;
    EGLSurface draw;
    EGLSurface read;
  } previous_{};
};

// Context::enter() for a scope.
class Current {
 public:
  explicit Current(Context& context) : context_(context), status_(context.enter()), entered_(status_.ok()) {}
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    if (entered_) context_.leave();
  }

  bool entered() const { return entered_; }
  Status take_status() { return std::move(status_); }

 private:
  Context& context_;
  Status status_;
  bool entered_;
};

inline GLenum target_of(size_t slot) {
  return slot == Dispatch::kParameters ? GL_UNIFORM_BUFFER : GL_SHADER_STORAGE_BUFFER;
}

}  // namespace rp::gpu::gles
