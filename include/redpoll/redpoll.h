/* Redpoll's C API.
 *
 *   redpoll_model* model;
 *   redpoll_runner* runner;
 *   redpoll_tensor *input, *output;
 *   redpoll_model_load_file("model.tflite", NULL, &model);
 *   redpoll_runner_create(model, NULL, &runner);
 *   redpoll_runner_input(runner, 0, &input);
 *   redpoll_tensor_write(input, REDPOLL_FLOAT32, dims, 4, pixels);
 *   redpoll_runner_run(runner);
 *   redpoll_runner_output(runner, 0, &output);
 *   const float* scores = redpoll_tensor_data(output);
 *
 * A function that can fail returns a redpoll_status and leaves a message for redpoll_last_error(). A function that
 * returns anything else gives 0 or NULL for a null handle or an index out of range.
 *
 * A model is immutable and may be shared between threads. A runner, with its tensors and the runners of its
 * signatures, serves one thread at a time, whichever thread that is; a call that meets another fails. */
#ifndef REDPOLL_REDPOLL_H_
#define REDPOLL_REDPOLL_H_

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define REDPOLL_API __attribute__((visibility("default")))
#else
#define REDPOLL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct redpoll_options redpoll_options;
typedef struct redpoll_model redpoll_model;
typedef struct redpoll_runner redpoll_runner;
typedef struct redpoll_tensor redpoll_tensor;
typedef struct redpoll_call redpoll_call;

/* Later releases may add values to either enum. */
typedef enum redpoll_status {
  REDPOLL_OK = 0,
  REDPOLL_INVALID_ARGUMENT = 1, /* The call is wrong: a null handle, an unknown option, a type or shape mismatch. */
  REDPOLL_IO_ERROR = 2,         /* A file can't be opened or read, or a GPU's driver has failed. */
  REDPOLL_INVALID_MODEL = 3,    /* The bytes are not a model, or it is damaged. */
  REDPOLL_UNSUPPORTED = 4,      /* The model needs an operator or a type that this library lacks. */
  REDPOLL_UNRESOLVED_OPS = 5,   /* All that is missing is custom or TensorFlow operators. */
  REDPOLL_INVALID_DATA = 6,     /* An operator refuses the shapes or values that reach it. */
  REDPOLL_OUT_OF_MEMORY = 7,    /* The system has no more, or `memory_limit_mb` is reached. */
  REDPOLL_CANCELLED = 8,
  REDPOLL_DEADLINE_EXCEEDED = 9
} redpoll_status;

/* The numbers are those of TensorFlow Lite's TfLiteType. Types narrower than a byte are packed, low bits first. */
typedef enum redpoll_type {
  REDPOLL_NO_TYPE = 0,
  REDPOLL_FLOAT32 = 1,
  REDPOLL_INT32 = 2,
  REDPOLL_UINT8 = 3,
  REDPOLL_INT64 = 4,
  REDPOLL_STRING = 5, /* Each element is a redpoll_string. */
  REDPOLL_BOOL = 6,   /* One byte, 0 or 1. */
  REDPOLL_INT16 = 7,
  REDPOLL_COMPLEX64 = 8,
  REDPOLL_INT8 = 9,
  REDPOLL_FLOAT16 = 10,
  REDPOLL_FLOAT64 = 11,
  REDPOLL_COMPLEX128 = 12,
  REDPOLL_UINT64 = 13,
  REDPOLL_RESOURCE = 14,
  REDPOLL_VARIANT = 15,
  REDPOLL_UINT32 = 16,
  REDPOLL_UINT16 = 17,
  REDPOLL_INT4 = 18,
  REDPOLL_BFLOAT16 = 19,
  REDPOLL_INT2 = 20,
  REDPOLL_UINT4 = 21,
  REDPOLL_FLOAT8_E4M3FN = 22,
  REDPOLL_FLOAT8_E5M2 = 23
} redpoll_type;

/* Any bytes, with no terminator. */
typedef struct redpoll_string {
  const char* data;
  size_t size;
} redpoll_string;

/* real = scale * (stored - zero_point). `count` is 0 for a plain tensor, 1 for one pair, and else the size of `axis`.
 * Where `block_size` is not 0, a pair serves that many consecutive elements instead. */
typedef struct redpoll_quantization {
  size_t count;
  const float* scales;
  const int32_t* zero_points;
  int32_t axis;
  int32_t block_size;
} redpoll_quantization;

/* An operator as the file has it. Operands are tensor indices in its graph; -1 is an omitted input. */
typedef struct redpoll_operator {
  const char* name;
  const int32_t* inputs;
  size_t input_count;
  const int32_t* outputs;
  size_t output_count;
} redpoll_operator;

/* A GPU or, where `problem` is set, the reason why an API has none. The text lasts as long as the process. */
typedef struct redpoll_device {
  const char* api; /* "vulkan", "opencl" or "gles". */
  const char* problem;
  size_t index; /* Within the API, for the option `device`. */
  const char* name;
  const char* driver;
  const char* kind; /* "discrete", "integrated" or "software". */
  uint64_t max_binding_bytes;
  uint64_t max_group_threads;
} redpoll_device;

/* Where one of the file's operators runs. */
typedef struct redpoll_placement {
  const char* op;
  const char* backend; /* An API's name, "cpu", or "host" for what is no tensor arithmetic under any back end. */
  const char* reason;  /* Empty where it simply runs on the back end that was asked for. */
} redpoll_placement;

/* What a runner has done on the GPU since its options were last set. Copies are those of tensors, not of weights. */
typedef struct redpoll_counters {
  uint64_t submissions;
  uint64_t dispatches;
  uint64_t bytes_to_device;
  uint64_t bytes_to_host;
  uint64_t pipelines_compiled;
  uint64_t pipelines_from_cache;
  uint64_t device_bytes; /* Held at present, for tensors and weights. */
} redpoll_counters;

typedef enum redpoll_memory {
  REDPOLL_MEMORY_HOST = 0,   /* The handle is an address, a multiple of 16. */
  REDPOLL_MEMORY_GL = 1,     /* The name of a buffer object. */
  REDPOLL_MEMORY_OPENCL = 2, /* A cl_mem. */
  REDPOLL_MEMORY_VULKAN = 3  /* A VkBuffer made with VK_BUFFER_USAGE_STORAGE_BUFFER_BIT. */
} redpoll_memory;

typedef enum redpoll_layout {
  REDPOLL_LAYOUT_BHWC = 0, /* Dense and row-major, in any rank. */
  /* Planes of four channels: (b, y, x, c) is at (((b * ceil(C / 4) + c / 4) * H + y) * W + x) * 4 + c % 4. An output's
   * spare lanes become zero. Shapes [a], [a, b] and [a, b, c] count as [a, 1, 1, 1], [a, 1, 1, b] and [a, 1, b, c]. */
  REDPOLL_LAYOUT_DHWC4 = 1
} redpoll_layout;

/* Memory of the application's, for an input or an output. */
typedef struct redpoll_buffer {
  redpoll_memory memory;
  redpoll_type type; /* The tensor's. On a GPU, a float or quantised tensor may also be held as float32 or float16. */
  redpoll_layout layout; /* Host memory is always BHWC. */
  uint64_t handle;
  uint64_t offset; /* In bytes, a multiple of 256. */
  uint64_t size;   /* The bytes from there on. GL and OpenCL take 0 for all. GPUs use whole words. */
} redpoll_buffer;

/* What an application has enabled on its Vulkan device, which Vulkan has no way to ask. */
typedef enum redpoll_vulkan_feature {
  /* cooperativeMatrix of VK_KHR_cooperative_matrix, with vulkanMemoryModel, vulkanMemoryModelDeviceScope, shaderFloat16
   * and computeFullSubgroups. Products in fp16 may then use the GPU's matrix units. */
  REDPOLL_VULKAN_FEATURE_COOPERATIVE_MATRIX = 1
} redpoll_vulkan_feature;

/* An application's Vulkan 1.1 device. */
typedef struct redpoll_vulkan_device {
  void* instance;
  void* physical_device;
  void* device;
  void* queue; /* Can compute. Nothing else may submit to it during a call into the runner. */
  uint32_t queue_family;
  uint32_t features; /* Bits of redpoll_vulkan_feature, or 0. Those that the library has no use for are ignored. */
} redpoll_vulkan_device;

/* ---- The library ---- */

/* "MAJOR.MINOR.PATCH". */
REDPOLL_API const char* redpoll_version(void);

/* The cause and the remedy of this thread's latest failure. Valid until its next one. */
REDPOLL_API const char* redpoll_last_error(void);

/* While this thread loads a model or is inside a runner, `check` is called on it about every 40 ms, and a result other
 * than 0 ends that call with REDPOLL_CANCELLED. NULL removes it. */
REDPOLL_API void redpoll_set_thread_cancel_check(int (*check)(void* context), void* context);

/* The kernel tier that the "cpu" back end uses here, such as "avx2" or "neon". REDPOLL_ISA caps it. */
REDPOLL_API const char* redpoll_cpu_tier(void);

/* The GPUs of every API. The first call loads their drivers. */
REDPOLL_API size_t redpoll_device_count(void);
REDPOLL_API redpoll_status redpoll_device_info(size_t position, redpoll_device* device);

/* NumPy's name where it has one: "float32", "int8", "string". */
REDPOLL_API const char* redpoll_type_name(redpoll_type type);

/* ---- Options ----
 *
 *   backend            "cpu" (default): tuned kernels. "reference": plain kernels, to compare against.
 *                      "vulkan", "opencl", "gles": that API's best device. "gpu": the best that is hardware, unless
 *                      REDPOLL_GPU names an API.
 *   threads            A count, or "0" for as many as this process may run at once. Default "1".
 *   preserve_tensors   "true" keeps every intermediate tensor readable, at a cost in speed and memory.
 *   device             Which of the API's devices, by its index.
 *   fallback           "true" (default): what the GPU can't run goes to the CPU, with one warning. "false": it fails.
 *   precision          "fp32", or "fp16" to store floats as halves on the GPU. Default: "fp32" if max_precision is
 *                      the first priority, else "fp16".
 *   fp32_operators     Operators whose tensors and weights stay fp32 under "fp16", with commas between them: types,
 *                      names of nodes or outputs, indices and ranges ("12", "3-7"; "2:12" in graph 2).
 *   priorities         Any of "max_precision,min_memory_usage,min_latency", in the order in which they matter.
 *   usage              "fast_single_answer" (default), or "sustained_speed" to compile shapes into the shaders.
 *   cache_dir          A folder that keeps compiled shaders between processes.
 *   deadline_ms        Ends a load, or any one call on a runner, that takes longer. Default "0": none.
 *   memory_limit_mb    The most that a load, or a runner, may hold in tensors and weights in host memory, in units of
 *                      2^20 bytes. Default "0": the machine's memory.
 *   max_nodes          For loading: the most operators and tensors, with each call counting its graph's again.
 *                      Default "4000000".
 *   max_nesting        For loading: how deep loops, branches and calls may nest, up to 128. Default "32".
 *   max_folded_mb      For loading: the most that it computes ahead from constants; the rest is left for the runs.
 *                      Default "4096".
 *   input_names        For loading a frozen GraphDef: tensors, with commas between them. Default: its placeholders.
 *   output_names       Likewise. Default: the nodes that nothing reads.
 *
 * Wherever options are taken, NULL means the defaults, and they may be freed after the call. */

REDPOLL_API redpoll_status redpoll_options_create(redpoll_options** options);
REDPOLL_API redpoll_status redpoll_options_set(redpoll_options* options, const char* name, const char* value);
REDPOLL_API void redpoll_options_free(redpoll_options* options);

/* ---- Models ---- */

/* Maps the file. While the model lives, replace the file only by rename. */
REDPOLL_API redpoll_status redpoll_model_load_file(const char* path, const redpoll_options* options,
                                                   redpoll_model** model);

/* Maps `size` bytes at any `offset` of an open file, such as an uncompressed asset in an APK. A size of 0 means the
 * rest. The descriptor stays the caller's, and may be closed at once. */
REDPOLL_API redpoll_status redpoll_model_load_descriptor(int descriptor, uint64_t offset, uint64_t size,
                                                         const redpoll_options* options, redpoll_model** model);

/* Borrows `data`, which must outlive the model and its runners. It needs no alignment. */
REDPOLL_API redpoll_status redpoll_model_load_memory(const void* data, size_t size, const redpoll_options* options,
                                                     redpoll_model** model);

/* Runners keep their model alive, so this may come first. */
REDPOLL_API void redpoll_model_free(redpoll_model* model);

/* A model with operators that can't run still loads, so that it can be inspected. This call, like any attempt to
 * prepare or run it, fails with one message that lists them all. */
REDPOLL_API redpoll_status redpoll_model_check_operators(const redpoll_model* model);

/* What a build for this model must keep, as the lines of a file for -DREDPOLL_MODELS. They last until this thread's
 * next such call. `options` are those that it was loaded with. Where trial runs don't reach every operator, all kernels
 * are listed and `exact` is set to 0. */
REDPOLL_API redpoll_status redpoll_model_selection(const redpoll_model* model, const redpoll_options* options,
                                                   const char** lines, int* exact);

/* The bytes that the model was loaded from. They last as long as it does. */
REDPOLL_API const void* redpoll_model_bytes(const redpoll_model* model, size_t* size);

REDPOLL_API size_t redpoll_model_signature_count(const redpoll_model* model);
REDPOLL_API const char* redpoll_model_signature_key(const redpoll_model* model, size_t index);

/* Graph 0 is the main graph; the others are signatures, loop bodies and branches. */
REDPOLL_API size_t redpoll_model_graph_count(const redpoll_model* model);
REDPOLL_API size_t redpoll_model_tensor_count(const redpoll_model* model, size_t graph);
REDPOLL_API size_t redpoll_model_operator_count(const redpoll_model* model, size_t graph);
REDPOLL_API redpoll_status redpoll_model_operator(const redpoll_model* model, size_t graph, size_t index,
                                                  redpoll_operator* info);

/* ---- Metadata ----
 *
 * What a model's TFLITE_METADATA says about the main graph's inputs and outputs. It is read only on request, so a model
 * with damaged metadata still runs. */

/* The input expects (x - mean) / stddev, before any quantisation. Fills both arrays with a value for each of `channels`
 * and sets `found` to 1; where the model doesn't say, leaves them alone and sets it to 0. */
REDPOLL_API redpoll_status redpoll_model_input_normalization(const redpoll_model* model, size_t position,
                                                             size_t channels, float* mean, float* stddev, int* found);

/* The samples a second that an input of sound expects; 0 where the model doesn't say. */
REDPOLL_API redpoll_status redpoll_model_input_sample_rate(const redpoll_model* model, size_t position, uint32_t* rate);

/* The model's "name", "description", "version", "author" or "license", or else the content of the file's metadata
 * entry of that name, such as "min_runtime_version". Empty if there is none. The model owns it. */
REDPOLL_API redpoll_status redpoll_model_metadata(const redpoll_model* model, const char* name, redpoll_string* value);

/* The label file packed with the model for this output, a label a line; empty if there is none. The model owns it. */
REDPOLL_API redpoll_status redpoll_model_output_labels(const redpoll_model* model, size_t position,
                                                       redpoll_string* labels);

/* ---- Runners ---- */

/* A runner of the main graph, with its own tensors and state. Runners of one model share packed weights. */
REDPOLL_API redpoll_status redpoll_runner_create(const redpoll_model* model, const redpoll_options* options,
                                                 redpoll_runner** runner);

/* A runner of one signature that shares `runner`'s options and state. Its inputs and outputs are sorted by name.
 * A NULL key means the model's only signature. Free it like any runner, in any order. */
REDPOLL_API redpoll_status redpoll_runner_signature(redpoll_runner* runner, const char* key,
                                                    redpoll_runner** signature);

REDPOLL_API void redpoll_runner_free(redpoll_runner* runner);

REDPOLL_API size_t redpoll_runner_input_count(const redpoll_runner* runner);
REDPOLL_API size_t redpoll_runner_output_count(const redpoll_runner* runner);

/* The name within the signature, or for the main graph the tensor's name. */
REDPOLL_API const char* redpoll_runner_input_name(const redpoll_runner* runner, size_t position);
REDPOLL_API const char* redpoll_runner_output_name(const redpoll_runner* runner, size_t position);

/* A tensor handle belongs to the runner and stays valid as long as it does. */
REDPOLL_API redpoll_status redpoll_runner_input(redpoll_runner* runner, size_t position, redpoll_tensor** tensor);
REDPOLL_API redpoll_status redpoll_runner_output(redpoll_runner* runner, size_t position, redpoll_tensor** tensor);

/* Any tensor, by its index in the file. Inputs, outputs and constants have data, and so have variable tensors, whose
 * state may be read and written through it. Others need `preserve_tensors`. */
REDPOLL_API redpoll_status redpoll_runner_tensor(redpoll_runner* runner, size_t graph, size_t index,
                                                 redpoll_tensor** tensor);

/* Plans for the present input shapes and gives inputs and outputs their memory. Optional: a run does it when needed.
 * An output whose shape depends on data has its final shape only after a run. */
REDPOLL_API redpoll_status redpoll_runner_prepare(redpoll_runner* runner);

/* Leaves the inputs as they were. With shapes that it has just seen, a run allocates nothing. */
REDPOLL_API redpoll_status redpoll_runner_run(redpoll_runner* runner);

/* A run in two halves. The first returns once a GPU has its work, or on the CPU when all is done; the next inputs may
 * then be written. The outputs must not be read or bound anew before the second, which waits for the GPU and reports
 * what went wrong there. Preparing, running or setting options waits first, and then reports that instead. */
REDPOLL_API redpoll_status redpoll_runner_start(redpoll_runner* runner);
REDPOLL_API redpoll_status redpoll_runner_wait(redpoll_runner* runner);

/* Ends the call that the runner is in, if any, with REDPOLL_CANCELLED. Safe from any thread and from a signal handler.
 * The runner stays usable; its outputs are unspecified, and its variables may have been partly updated. */
REDPOLL_API void redpoll_runner_cancel(redpoll_runner* runner);

/* Clears the state of recurrent operators (variable tensors). Resource variables keep their values. */
REDPOLL_API redpoll_status redpoll_runner_reset_state(redpoll_runner* runner);

/* Replaces all of a runner's options, and those of its signatures' runners. Tensors and state stay, and
 * `preserve_tensors` must too. After a failure the runner works as before. */
REDPOLL_API redpoll_status redpoll_runner_set_options(redpoll_runner* runner, const redpoll_options* options);

/* An option as it was resolved: "backend" is the one in use, for example. The text lasts until the next such call. */
REDPOLL_API redpoll_status redpoll_runner_option(redpoll_runner* runner, const char* name, const char** value);

/* An entry for each operator of a graph, as last planned. They last until the next such call. */
REDPOLL_API redpoll_status redpoll_runner_placement(redpoll_runner* runner, size_t graph,
                                                    const redpoll_placement** placements, size_t* count);

REDPOLL_API redpoll_status redpoll_runner_counters(const redpoll_runner* runner, redpoll_counters* counters);

/* Changes whenever one of the runner's inputs or outputs changes shape or address. While it stands, cached results of
 * redpoll_tensor_dims() and redpoll_tensor_data() for them are good. */
REDPOLL_API uint64_t redpoll_runner_layout_version(const redpoll_runner* runner);

/* ---- Tensors ---- */

REDPOLL_API const char* redpoll_tensor_name(const redpoll_tensor* tensor);
REDPOLL_API size_t redpoll_tensor_index(const redpoll_tensor* tensor);
REDPOLL_API redpoll_type redpoll_tensor_type(const redpoll_tensor* tensor);
REDPOLL_API redpoll_quantization redpoll_tensor_quantization(const redpoll_tensor* tensor);
REDPOLL_API size_t redpoll_tensor_rank(const redpoll_tensor* tensor);
REDPOLL_API const int64_t* redpoll_tensor_dims(const redpoll_tensor* tensor);

/* The shape that the model declares, with -1 for each dimension that it leaves open. */
REDPOLL_API const int64_t* redpoll_tensor_declared_dims(const redpoll_tensor* tensor, size_t* rank);

/* Dense and row-major. NULL until the tensor is written or its runner prepared. Only the numbers of an input or a
 * variable may be changed through this pointer; strings go through redpoll_tensor_write(). */
REDPOLL_API void* redpoll_tensor_data(const redpoll_tensor* tensor);
REDPOLL_API size_t redpoll_tensor_byte_size(const redpoll_tensor* tensor);

/* Gives an input any shape, at any time. A new shape drops the contents. */
REDPOLL_API redpoll_status redpoll_tensor_resize(redpoll_tensor* tensor, const int64_t* dims, size_t rank);

/* Copies into an input, text included. The type and shape describe `data` and must be the tensor's. */
REDPOLL_API redpoll_status redpoll_tensor_write(redpoll_tensor* tensor, redpoll_type type, const int64_t* dims,
                                                size_t rank, const void* data);

/* Copies out. The type and the size in bytes must be the tensor's. Text stays the tensor's, until it next changes. */
REDPOLL_API redpoll_status redpoll_tensor_read(const redpoll_tensor* tensor, redpoll_type type, void* data,
                                               size_t size);

/* ---- The application's own buffers ----
 *
 * Each of the first three calls sets `backend` and makes a runner work on the application's device, which must outlive
 * it. Setting `backend` afterwards undoes that. */

/* The EGL context, of OpenGL ES 3.1 or later, that is current when the runner is created or given these options; that
 * call fails if there is none. It must be current for each run, on whichever thread, and is left with the program and
 * buffer bindings that it had. All other calls, freeing included, work with any context or none. */
REDPOLL_API redpoll_status redpoll_options_use_gl_context(redpoll_options* options);

/* An in-order cl_command_queue, with its context and device. */
REDPOLL_API redpoll_status redpoll_options_use_opencl_queue(redpoll_options* options, void* queue);

REDPOLL_API redpoll_status redpoll_options_use_vulkan_device(redpoll_options* options,
                                                             const redpoll_vulkan_device* device);

/* Makes runs read an input from `buffer`, or write an output to it, until the next such call; NULL unbinds. The call
 * only takes note, so it needs no context, may come before the options that name the device, and is cheap enough for
 * each frame. A run fails with REDPOLL_INVALID_ARGUMENT if the buffer is too small or is not of the runner's device.
 *
 * Bound host memory becomes the tensor's data, under any back end. With a GPU's buffer, the tensor's data is neither
 * read nor kept up to date, and no byte passes through the host unless an operator that runs there needs it.
 *
 * A run sees all that earlier commands of the context or queue wrote, and later commands see its outputs, with no
 * barrier of the application's. Under GL and OpenCL, a run that has nothing to bring to the host doesn't wait for the
 * GPU. */
REDPOLL_API redpoll_status redpoll_tensor_bind(redpoll_tensor* tensor, const redpoll_buffer* buffer);

/* ---- Profiles ---- */

/* One call of one kernel. A back end may fuse several operators into a step, or need none or several for one. */
typedef struct redpoll_step {
  size_t id; /* Small, and the same for the same work in each round of a loop and each run of this runner. */
  const char* kernel;
  const char* backend; /* As in redpoll_placement. */
  const char* shapes;  /* For people to read. */
  size_t graph;
  const int32_t* operators; /* Indices in that graph, in order. */
  size_t operator_count;
  uint64_t multiply_adds; /* Of linear layers. */
  uint64_t bytes;         /* Of its inputs, weights and outputs. */
  double seconds;
} redpoll_step;

/* Runs as redpoll_runner_run() does, and gives the steps in the order in which they ran. Their times add up to that of
 * a run without a profile. They last until the next such call. The first call plans anew, so it is slow. */
REDPOLL_API redpoll_status redpoll_runner_profile(redpoll_runner* runner, const redpoll_step** steps, size_t* count);

typedef struct redpoll_statistics {
  size_t graph;          /* The runner's. */
  uint64_t weight_bytes; /* The whole model's constants, before they are packed. */
  uint64_t arena_bytes;  /* Host memory for the tensors between steps, at the largest shapes so far. */
  uint64_t multiply_adds;
  const uint64_t* operator_multiply_adds; /* For each operator of the graph. They last until the next such call. */
  int32_t partial; /* Not 0 where the counts leave out loops, branches or shapes that depend on data. */
} redpoll_statistics;

/* Plans anew for the present input shapes, and counts. Where that fails, the first two fields are still set. */
REDPOLL_API redpoll_status redpoll_runner_statistics(redpoll_runner* runner, redpoll_statistics* statistics);

/* ---- Frames ---- */

/* A byte a channel. The last three have a plane of brightness (Y), and colour at half the width and the height. */
typedef enum redpoll_pixel_format {
  REDPOLL_PIXELS_RGB = 0,
  REDPOLL_PIXELS_BGR = 1,
  REDPOLL_PIXELS_RGBA = 2, /* Alpha reaches only an input with four channels. */
  REDPOLL_PIXELS_BGRA = 3,
  REDPOLL_PIXELS_GREY = 4,
  REDPOLL_PIXELS_NV21 = 5, /* Y, then pairs of V and U. */
  REDPOLL_PIXELS_NV12 = 6, /* Y, then pairs of U and V. */
  REDPOLL_PIXELS_I420 = 7  /* Y, U and V. With each plane's own strides, this is also Android's YUV_420_888. */
} redpoll_pixel_format;

/* All in bytes. A stride of 0 means no gaps. Nothing past `size` is read. */
typedef struct redpoll_plane {
  const void* data;
  size_t size;
  size_t row_stride;
  size_t pixel_stride;
} redpoll_plane;

typedef struct redpoll_frame {
  redpoll_pixel_format format;
  int32_t width; /* As stored. */
  int32_t height;
  int32_t rotation;    /* Degrees clockwise that make it upright: a multiple of 90. */
  int32_t video_range; /* YUV is BT.601 from 0 to 255, as cameras give it, or if this is not 0 from 16 to 235. */
  /* A plane without data follows the one before in that one's memory, with rows that are padded like the first's. */
  redpoll_plane planes[3];
} redpoll_frame;

typedef enum redpoll_fit {
  REDPOLL_FIT_STRETCH = 0,
  REDPOLL_FIT_CROP = 1,     /* Keeps the proportions, and takes the middle. */
  REDPOLL_FIT_LETTERBOX = 2 /* Keeps the proportions, and pads both sides. */
} redpoll_fit;

/* All zeros are the defaults. */
typedef struct redpoll_preprocessing {
  redpoll_fit fit;
  int32_t bgr;        /* Not 0 for a model that takes blue first. */
  float padding;      /* The grey around a letterbox, from 0 to 255. */
  size_t batch_index; /* Which picture of the input. The others stay as they are. */
  /* The input gets (pixel - mean) / stddev, quantised if it is. `count` is 1, or the input's channels. With 0 the
   * model's metadata decides, and else the type: pixel - 128 for int8, the pixel for uint8 and integers that aren't
   * quantised, and (pixel - 127.5) / 127.5 for the rest. */
  size_t count;
  float mean[4];
  float stddev[4];
} redpoll_preprocessing;

typedef struct redpoll_box {
  float left, top, right, bottom;
} redpoll_box;

/* Turns, resizes, normalises and quantises a frame into an input, at the input's present size. That may be NHWC, NCHW,
 * HWC or NHW, with 1, 3 or 4 channels. `box` receives where the upright frame lies, in shares of the input's width and
 * height: a result at x is at (x - left) / (right - left) in the frame. The last two arguments may be NULL. */
REDPOLL_API redpoll_status redpoll_tensor_write_frame(redpoll_tensor* tensor, const redpoll_frame* frame,
                                                      const redpoll_preprocessing* preprocessing, redpoll_box* box);

/* ---- Custom operators ---- */

/* `call`, and all that comes from it, is valid until the function returns. Several runners may call at once. */
typedef redpoll_status (*redpoll_operator_function)(void* context, redpoll_call* call);

/* Makes models that are loaded with these options run each custom operator called `name` in two steps: `shape` sets
 * every output, and `run` fills them. Both see the inputs' data. `context` must outlive the models and their runners.
 * The name of a builtin operator, such as "ADD", replaces it; its options are then not given. */
REDPOLL_API redpoll_status redpoll_options_add_operator(redpoll_options* options, const char* name,
                                                        redpoll_operator_function shape, redpoll_operator_function run,
                                                        void* context);

/* Lets redpoll_runner_prepare() find the shapes beyond an operator that was added. `plan` is a shape rule for which
 * only constants have data. Where that is not enough, it leaves the outputs unset. */
REDPOLL_API redpoll_status redpoll_options_plan_operator(redpoll_options* options, const char* name,
                                                         redpoll_operator_function plan);

/* Which node is calling, as redpoll_model_operator() takes it. */
REDPOLL_API size_t redpoll_call_graph(const redpoll_call* call);
REDPOLL_API size_t redpoll_call_index(const redpoll_call* call);

REDPOLL_API size_t redpoll_call_input_count(const redpoll_call* call);
REDPOLL_API size_t redpoll_call_output_count(const redpoll_call* call);

/* NULL for an omitted input. Its data must not be changed. */
REDPOLL_API const redpoll_tensor* redpoll_call_input(const redpoll_call* call, size_t position);

/* Once it is set, write all of it through redpoll_tensor_data(). The bytes of strings are copied when `run` returns. */
REDPOLL_API const redpoll_tensor* redpoll_call_output(const redpoll_call* call, size_t position);

/* The node's custom options, as the file has them. They have no alignment. */
REDPOLL_API const void* redpoll_call_options(const redpoll_call* call, size_t* size);

/* For the shape rule. `type` must be what the model declares, so that no model makes `run` write past the end. */
REDPOLL_API redpoll_status redpoll_call_set_output(redpoll_call* call, size_t position, redpoll_type type,
                                                   const int64_t* dims, size_t rank);

/* `return redpoll_call_fail(call, "...");` fails the run with REDPOLL_INVALID_DATA, naming the node and this cause. */
REDPOLL_API redpoll_status redpoll_call_fail(redpoll_call* call, const char* message);

#ifdef __cplusplus
}
#endif

#endif /* REDPOLL_REDPOLL_H_ */
