// OpenGL ES has no command buffers, so a command list makes its calls again on each run.
#include <cstring>

#include "gpu/drivers.h"
#include "gpu/gles/library.h"

namespace rp::gpu::gles {
namespace {

const auto& gl() { return library().gl; }

// Of all calls since the last check.
Status check(const char* calls) {
  const GLenum failure = gl().GetError();
  return failure == GL_NO_ERROR ? Status() : call_failed(calls, failure, failure == GL_OUT_OF_MEMORY);
}

class GlesBuffer final : public DeviceBuffer {
 public:
  explicit GlesBuffer(const Context& context) : context_(context) {}
  ~GlesBuffer() override {
    if (const Current current(context_); current.entered()) gl().DeleteBuffers(1, &name);
  }

  Status allocate(size_t bytes, const std::byte* contents, GLenum usage) {
    const Current current(context_);
    RP_TRY(current.status());
    gl().GenBuffers(1, &name);
    gl().BindBuffer(GL_COPY_WRITE_BUFFER, name);
    gl().BufferData(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(bytes), contents, usage);
    return check("glBufferData");
  }

  GLuint name = 0;

 private:
  const Context& context_;
};

GLuint name_of(const DeviceBuffer* buffer) { return static_cast<const GlesBuffer*>(buffer)->name; }

class GlesPipeline final : public Pipeline {
 public:
  explicit GlesPipeline(const Context& context) : context_(context) {}
  ~GlesPipeline() override {
    if (const Current current(context_); current.entered()) gl().DeleteProgram(program);
  }

  // A binary starts with its format.
  Status compile(const Specialization& specialization, std::string_view binary) {
    const Current current(context_);
    RP_TRY(current.status());
    program = gl().CreateProgram();
    char log[2048] = {};
    if (GLenum binary_format = 0; binary.size() > sizeof(binary_format)) {
      std::memcpy(&binary_format, binary.data(), sizeof(binary_format));
      binary.remove_prefix(sizeof(binary_format));
      gl().ProgramBinary(program, binary_format, binary.data(), static_cast<GLsizei>(binary.size()));
    } else {
      link(specialization, log);
    }
    GLint linked = GL_FALSE;
    gl().GetProgramiv(program, GL_LINK_STATUS, &linked);
    RP_TRY(check("glLinkProgram"));
    return linked != GL_FALSE ? Status() : compile_failed(specialization, log);
  }

  std::string binary() const override {
    const Current current(context_);
    GLint size = 0;
    if (current.entered()) gl().GetProgramiv(program, GL_PROGRAM_BINARY_LENGTH, &size);
    if (size <= 0) return {};
    GLenum binary_format = 0;
    std::string bytes(sizeof(binary_format) + static_cast<size_t>(size), '\0');
    gl().GetProgramBinary(program, size, nullptr, &binary_format, bytes.data() + sizeof(binary_format));
    std::memcpy(bytes.data(), &binary_format, sizeof(binary_format));
    return check("glGetProgramBinary").ok() ? bytes : std::string();
  }

  GLuint program = 0;

 private:
  void link(const Specialization& specialization, std::span<char> log) const {
    const std::string source = "#version 310 es\n" + shader_names(specialization) + shader_file("glsl_prelude.glsl") +
                               shader_body(specialization);
    const char* text = source.c_str();
    const GLuint shader = gl().CreateShader(GL_COMPUTE_SHADER);
    gl().ShaderSource(shader, 1, &text, nullptr);
    gl().CompileShader(shader);
    gl().AttachShader(program, shader);
    gl().ProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    gl().LinkProgram(program);
    gl().GetShaderInfoLog(shader, static_cast<GLsizei>(log.size()), nullptr, log.data());
    if (log[0] == '\0') gl().GetProgramInfoLog(program, static_cast<GLsizei>(log.size()), nullptr, log.data());
    gl().DeleteShader(shader);
  }

  const Context& context_;
};

class GlesCommandList final : public CommandList {
 public:
  GlesCommandList(const Context& context, const Commands& commands)
      : context_(context), commands_(commands), readback_(context) {}

  // Mapping the arena itself would make drivers move it to host memory.
  Status allocate() { return readback_.allocate(total_bytes(commands_.downloads), nullptr, GL_STREAM_READ); }

  Status run() override {
    const Current current(context_);
    RP_TRY(current.status());
    gl().BindBuffer(GL_COPY_READ_BUFFER, name_of(commands_.arena));
    for (const auto& [host, offset, bytes] : commands_.uploads) {
      gl().BufferSubData(GL_COPY_READ_BUFFER, static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(bytes), *host);
    }
    for (const Dispatch& dispatch : commands_.dispatches) issue(dispatch);
    gl().MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT);
    download();
    return check("glDispatchCompute");
  }

 private:
  static void issue(const Dispatch& dispatch) {
    if (dispatch.waits) gl().MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    gl().UseProgram(static_cast<const GlesPipeline*>(dispatch.pipeline)->program);
    for (GLuint slot = 0; slot < Dispatch::kSlotCount; ++slot) {
      const auto& [buffer, offset, bytes] = dispatch.bindings[slot];
      gl().BindBufferRange(slot == Dispatch::kParameters ? GL_UNIFORM_BUFFER : GL_SHADER_STORAGE_BUFFER, slot,
                           name_of(buffer), static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(bytes));
    }
    gl().DispatchCompute(dispatch.groups[0], dispatch.groups[1], 1);
  }

  void download() {
    if (commands_.downloads.empty()) return gl().Finish();
    gl().BindBuffer(GL_COPY_WRITE_BUFFER, readback_.name);
    GLintptr total = 0;
    for (const Transfer& transfer : commands_.downloads) {
      const auto bytes = static_cast<GLsizeiptr>(transfer.bytes);
      gl().CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(transfer.offset),
                             std::exchange(total, total + bytes), bytes);
    }
    const auto* mapped =
        static_cast<const std::byte*>(gl().MapBufferRange(GL_COPY_WRITE_BUFFER, 0, total, GL_MAP_READ_BIT));
    if (mapped == nullptr) return;
    for (const Transfer& transfer : commands_.downloads) {
      std::memcpy(*transfer.host, std::exchange(mapped, mapped + transfer.bytes), transfer.bytes);
    }
    gl().UnmapBuffer(GL_COPY_WRITE_BUFFER);
  }

  const Context& context_;
  const Commands& commands_;
  GlesBuffer readback_;
};

class GlesDevice final : public Device {
 public:
  Status open(const Adapter& adapter) { return context_.create(adapter.display); }

  Status make_buffer(size_t bytes, const std::byte* contents, std::unique_ptr<DeviceBuffer>& buffer) override {
    buffer = std::make_unique<GlesBuffer>(context_);
    return static_cast<GlesBuffer&>(*buffer).allocate(bytes, contents,
                                                      contents != nullptr ? GL_STATIC_DRAW : GL_DYNAMIC_COPY);
  }

  Status make_pipeline(const Specialization& specialization, std::string_view binary,
                       std::unique_ptr<Pipeline>& pipeline) override {
    pipeline = std::make_unique<GlesPipeline>(context_);
    return static_cast<GlesPipeline&>(*pipeline).compile(specialization, binary);
  }

  bool compiles_in_parallel() const override { return false; }

  Status record(const Commands& commands, std::unique_ptr<CommandList>& list) override {
    list = std::make_unique<GlesCommandList>(context_, commands);
    return static_cast<GlesCommandList&>(*list).allocate();
  }

 private:
  Context context_{library()};
};

}  // namespace
}  // namespace rp::gpu::gles

rp::gpu::Driver rp::gpu::gles_driver() { return driver_over<gles::library, gles::GlesDevice>(); }
