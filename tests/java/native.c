/* The native methods of DelegateTest.java. */
#define _GNU_SOURCE
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <dlfcn.h>
#include <jni.h>
#include <signal.h>
#include <string.h>

JNIEXPORT jboolean JNICALL Java_redpoll_DelegateTest_machineHandlesFaults(void) {
  struct sigaction action;
  Dl_info owner;
  sigaction(SIGSEGV, NULL, &action);
  return dladdr((void*)action.sa_sigaction, &owner) && strstr(owner.dli_fname, "libjvm") != NULL;
}

JNIEXPORT jboolean JNICALL Java_redpoll_DelegateTest_makeContext(void) {
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
  return eglInitialize(display, NULL, NULL) &&
         eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                        eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version));
}

JNIEXPORT jint JNICALL Java_redpoll_DelegateTest_makeBuffer(JNIEnv* env, jclass test, jobject content) {
  GLuint name = 0;
  glGenBuffers(1, &name);
  glBindBuffer(GL_SHADER_STORAGE_BUFFER, name);
  glBufferData(GL_SHADER_STORAGE_BUFFER, (*env)->GetDirectBufferCapacity(env, content),
               (*env)->GetDirectBufferAddress(env, content), GL_DYNAMIC_COPY);
  return (jint)name;
}
