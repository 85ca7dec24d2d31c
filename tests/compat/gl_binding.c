/* Runs a float model with one input and one output on the application's own GL buffers, and compares with the CPU.
 *   gl_binding MODEL [FRAMES]
 * With FRAMES, it also times a frame, bound and copied. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "redpoll/tflite.h"
#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/delegates/gpu/cl/gpu_api_delegate.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

static char last_error[1000];

static void fail(const char* condition, int line) {
  printf("FAIL at line %d: %s\n%s\n", line, condition, last_error);
  exit(EXIT_FAILURE);
}

static void keep_error(void* unused, const char* format, va_list args) {
  (void)unused;
  vsnprintf(last_error, sizeof last_error, format, args);
}

/* ---- The application's side of GL ---- */

static EGLDisplay display;
static EGLContext context;
static GLuint filler;

/* Element i of frame n, in the order of the tensor, is pixel(i, n). The shader has the same formula. */
static float pixel(size_t index, unsigned frame) { return (float)((index * 7 + frame * 13) % 256) / 256; }

static const char* const kFillShader =
    "#version 310 es\n"
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 0) writeonly buffer Target { float values[]; };\n"
    "layout(location = 0) uniform uvec4 given;  // Pixels, channels, whether in planes, the frame.\n"
    "void main() {\n"
    "  uint i = gl_GlobalInvocationID.x, p = i / given.y, c = i % given.y;\n"
    "  uint at = given.z == 1u ? (c / 4u * given.x + p) * 4u + c % 4u : i;\n"
    "  if (p < given.x) values[at] = float((i * 7u + given.w * 13u) % 256u) / 256.0;\n"
    "}\n";

static void start_gl(void) {
  EGLDeviceEXT device;
  EGLint count = 0;
  CHECK(((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count) && count == 1);
  display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
  CHECK(eglInitialize(display, NULL, NULL));
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
  context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
  CHECK(context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
  filler = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &kFillShader);
  glUseProgram(filler);
  CHECK(glGetError() == GL_NO_ERROR);
}

typedef struct Buffer {
  GLuint name;
  size_t pixels, channels, bytes;
  bool planes;
} Buffer;

static Buffer make_buffer(const TfLiteTensor* tensor, bool planes) {
  Buffer buffer = {.channels = (size_t)tensor->dims->data[tensor->dims->size - 1], .planes = planes};
  buffer.pixels = tensor->bytes / sizeof(float) / buffer.channels;
  buffer.bytes = planes ? buffer.pixels * ((buffer.channels + 3) / 4) * 4 * sizeof(float) : tensor->bytes;
  glGenBuffers(1, &buffer.name);
  glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer.name);
  glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)buffer.bytes, NULL, GL_DYNAMIC_COPY);
  return buffer;
}

static void fill(const Buffer* buffer, unsigned frame) {
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer->name);
  glUniform4ui(0, (GLuint)buffer->pixels, (GLuint)buffer->channels, buffer->planes, frame);
  glDispatchCompute((GLuint)(buffer->pixels * buffer->channels + 63) / 64, 1, 1);
}

static const float* map(const Buffer* buffer) {
  glBindBuffer(GL_COPY_READ_BUFFER, buffer->name);
  const float* values = glMapBufferRange(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)buffer->bytes, GL_MAP_READ_BIT);
  CHECK(values != NULL);
  return values;
}

/* ---- TensorFlow Lite's side ---- */

static TfLiteModel* model;
static TfLiteInterpreter* on_cpu;

static TfLiteTensor* input_of(TfLiteInterpreter* interpreter) {
  return TfLiteInterpreterGetInputTensor(interpreter, 0);
}

static const TfLiteTensor* output_of(TfLiteInterpreter* interpreter) {
  return TfLiteInterpreterGetOutputTensor(interpreter, 0);
}

static TfLiteInterpreter* make_interpreter(void) {
  TfLiteInterpreterOptions* options = TfLiteInterpreterOptionsCreate();
  TfLiteInterpreterOptionsSetErrorReporter(options, &keep_error, NULL);
  redpoll_tflite_options_set(options, "fallback", "false");
  TfLiteInterpreter* interpreter = TfLiteInterpreterCreate(model, options);
  TfLiteInterpreterOptionsDelete(options);
  CHECK(interpreter != NULL);
  return interpreter;
}

static void expect_result(const float* found, const Buffer* layout, unsigned frame) {
  for (size_t i = 0; i < input_of(on_cpu)->bytes / sizeof(float); ++i) input_of(on_cpu)->data.f[i] = pixel(i, frame);
  CHECK(TfLiteInterpreterInvoke(on_cpu) == kTfLiteOk);
  const float* expected = output_of(on_cpu)->data.f;
  const size_t count = layout->pixels * layout->channels;
  float largest = 0, worst = 0;
  for (size_t i = 0; i < count; ++i) largest = fmaxf(largest, fabsf(expected[i]));
  CHECK(largest > 0);
  for (size_t i = 0; i < count; ++i) {
    const size_t p = i / layout->channels, c = i % layout->channels;
    const float error = fabsf(found[layout->planes ? (c / 4 * layout->pixels + p) * 4 + c % 4 : i] - expected[i]);
    if (error > worst || isnan(error)) worst = error;
  }
  snprintf(last_error, sizeof last_error, "frame %u is off by %g of its largest value", frame, worst / largest);
  CHECK(worst <= 1e-4f * largest);
}

typedef struct Bound {
  TfLiteInterpreter* interpreter;
  TfLiteDelegate* delegate;
  Buffer input, output;
} Bound;

static Bound bind_buffers(bool planes) {
  Bound b = {make_interpreter(), planes ? TfLiteGpuDelegateCreate_New(NULL) : TfLiteGpuDelegateV2Create(NULL)};
  b.input = make_buffer(input_of(b.interpreter), planes);
  b.output = make_buffer(output_of(b.interpreter), planes);
  if (planes) {
    const int from = TfLiteInterpreterGetInputTensorIndex(b.interpreter, 0);
    const int to = TfLiteInterpreterGetOutputTensorIndex(b.interpreter, 0);
    CHECK(!TfLiteGpuDelegateBindGlBufferToTensor(b.delegate, b.input.name, from, kTfLiteFloat32,
                                                 TFLITE_GPU_DATA_LAYOUT_DHWC4));
    CHECK(!TfLiteGpuDelegateBindGlBufferToTensor(b.delegate, b.output.name, to, kTfLiteFloat32,
                                                 TFLITE_GPU_DATA_LAYOUT_DHWC4));
  } else {
    CHECK(TfLiteGpuDelegateV2BindInputBuffer(b.delegate, 0, b.input.name) == kTfLiteOk);
    CHECK(TfLiteGpuDelegateV2BindOutputBuffer(b.delegate, 0, b.output.name) == kTfLiteOk);
  }
  TfLiteSetAllowBufferHandleOutput(b.interpreter, true);
  CHECK(TfLiteInterpreterModifyGraphWithDelegate(b.interpreter, b.delegate) == kTfLiteOk);
  return b;
}

static void release(const Bound* b) {
  TfLiteInterpreterDelete(b->interpreter);
  TfLiteGpuDelegateV2Delete(b->delegate);
}

static void expect_frame(const Bound* b, unsigned frame) {
  fill(&b->input, frame);
  CHECK(TfLiteInterpreterInvoke(b->interpreter) == kTfLiteOk);
  GLint program = 0;
  glGetIntegerv(GL_CURRENT_PROGRAM, &program);
  CHECK((GLuint)program == filler && glGetError() == GL_NO_ERROR);
  expect_result(map(&b->output), &b->output, frame);
  glUnmapBuffer(GL_COPY_READ_BUFFER);
}

/* ---- The tests ---- */

static void test_no_byte_passes_the_host(bool planes) {
  const Bound b = bind_buffers(planes);
  for (unsigned frame = 0; frame < 3; ++frame) expect_frame(&b, frame);
  redpoll_counters counters;
  CHECK(redpoll_runner_counters(redpoll_tflite_runner(b.interpreter), &counters) == REDPOLL_OK);
  CHECK(counters.dispatches > 0 && counters.bytes_to_device == 0 && counters.bytes_to_host == 0);

  CHECK(TfLiteInterpreterEnsureTensorDataIsReadable(
            b.interpreter, TfLiteInterpreterGetOutputTensorIndex(b.interpreter, 0)) == kTfLiteOk);
  const Buffer dense = {.pixels = b.output.pixels, .channels = b.output.channels};
  expect_result(output_of(b.interpreter)->data.f, &dense, 2);
  release(&b);
}

static void test_rebinding_and_bad_buffers(void) {
  Bound b = bind_buffers(false);
  expect_frame(&b, 0);
  b.input = make_buffer(input_of(b.interpreter), false);
  CHECK(TfLiteGpuDelegateV2BindInputBuffer(b.delegate, 0, b.input.name) == kTfLiteOk);
  expect_frame(&b, 1);

  const Buffer small = make_buffer(output_of(b.interpreter), false);
  glBufferData(GL_SHADER_STORAGE_BUFFER, 4, NULL, GL_DYNAMIC_COPY);
  CHECK(TfLiteGpuDelegateV2BindOutputBuffer(b.delegate, 0, small.name) == kTfLiteOk);
  CHECK(TfLiteInterpreterInvoke(b.interpreter) == kTfLiteError && strstr(last_error, "4 bytes"));
  CHECK(TfLiteGpuDelegateV2BindOutputBuffer(b.delegate, 0, b.output.name) == kTfLiteOk);

  eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  CHECK(TfLiteInterpreterInvoke(b.interpreter) == kTfLiteError && strstr(last_error, "context"));
  eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
  expect_frame(&b, 2);

  /* An output that is unbound is in its tensor again. */
  CHECK(TfLiteGpuDelegateV2BindOutputBuffer(b.delegate, 0, 0) == kTfLiteOk);
  fill(&b.input, 3);
  CHECK(TfLiteInterpreterInvoke(b.interpreter) == kTfLiteOk);
  expect_result(output_of(b.interpreter)->data.f, &b.output, 3);
  release(&b);
}

/* ---- Timing. Either way a frame starts in one GL buffer, and its result is finished in another. ---- */

static double milliseconds_of_frame(const Bound* b, bool copied) {
  struct timespec start, end;
  timespec_get(&start, TIME_UTC);
  fill(&b->input, 0);
  if (copied) {
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    CHECK(TfLiteTensorCopyFromBuffer(input_of(b->interpreter), map(&b->input), b->input.bytes) == kTfLiteOk);
    glUnmapBuffer(GL_COPY_READ_BUFFER);
  }
  CHECK(TfLiteInterpreterInvoke(b->interpreter) == kTfLiteOk);
  if (copied) {
    glBindBuffer(GL_COPY_WRITE_BUFFER, b->output.name);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)b->output.bytes, output_of(b->interpreter)->data.f);
  }
  glFinish();
  timespec_get(&end, TIME_UTC);
  return (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) / 1e6;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static void print_median_time(size_t frames, bool copied) {
  Bound b = bind_buffers(false);
  if (copied) {
    TfLiteGpuDelegateV2BindInputBuffer(b.delegate, 0, 0);
    TfLiteGpuDelegateV2BindOutputBuffer(b.delegate, 0, 0);
    CHECK(redpoll_tflite_set_option(b.interpreter, "backend", "gles") == kTfLiteOk);
  }
  double* times = malloc(frames * sizeof *times);
  for (size_t i = 0; i < frames; ++i) times[i] = milliseconds_of_frame(&b, copied);
  qsort(times, frames, sizeof *times, &ascending);
  printf("%s: %.3f ms a frame (median of %zu)\n", copied ? "copied" : "bound", times[frames / 2], frames);
  free(times);
  release(&b);
}

int main(int argc, char** argv) {
  CHECK(argc > 1 && (model = TfLiteModelCreateFromFile(argv[1])) != NULL);
  on_cpu = make_interpreter();
  CHECK(TfLiteInterpreterGetInputTensorCount(on_cpu) == 1 && TfLiteInterpreterGetOutputTensorCount(on_cpu) == 1);
  CHECK(TfLiteInterpreterAllocateTensors(on_cpu) == kTfLiteOk);
  start_gl();
  test_no_byte_passes_the_host(false);
  test_no_byte_passes_the_host(true);
  test_rebinding_and_bad_buffers();
  printf("PASS on %s\n", (const char*)glGetString(GL_RENDERER));
  if (argc > 2 && atoi(argv[2]) > 0) {
    print_median_time((size_t)atoi(argv[2]), false);
    print_median_time((size_t)atoi(argv[2]), true);
  }
  TfLiteInterpreterDelete(on_cpu);
  TfLiteModelDelete(model);
  return EXIT_SUCCESS;
}
