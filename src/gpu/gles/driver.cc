// OpenGL ES has no command buffers, so a command list makes its calls again on each run.
#include <cstring>

#include "base/buffer.h"
#include "gpu/gles/context.h"

namespace rp::gpu::gles {
namespace {

// Of all calls since the last check.
Status check(const char* calls) {
  const GLenum failure = gl().GetError();
  return failure == GL_NO_ERROR ? Status() : call_failed(calls, failure, failure == GL_OUT_OF_MEMORY);
}

struct NamedBuffer : DeviceBuffer {
  GLuint name = 0;
};

GLuint name_of(const Binding& binding) { return static_cast<const NamedBuffer*>(binding.buffer)->name; }

class GlesBuffer final : public NamedBuffer {
 public:
  explicit GlesBuffer(Context& context) : context_(context) {}
  ~GlesBuffer() override {
    if (name == 0) return;
    if (const Current current(context_); current.entered()) gl().DeleteBuffers(1, &name);
  }

  Status allocate(size_t bytes, GLenum usage) {
    Current current(context_);
    RP_TRY(current.take_status());
    gl().GenBuffers(1, &name);
    gl().BindBuffer(GL_COPY_WRITE_BUFFER, name);
    gl().BufferData(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, usage);
    return check("glBufferData");
  }

  // Empty if the driver can't keep a buffer mapped.
  std::span<std::byte> allocate_mapped(size_t bytes) {
    constexpr GLbitfield kPersistent = 0x40, kCoherent = 0x80, kOnHost = 0x200;
    constexpr GLbitfield kAccess = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | kPersistent | kCoherent;
    const Current current(context_);
    if (!current.entered() || !has_extension("GL_EXT_buffer_storage")) return {};
    const auto allocate = reinterpret_cast<void(GL_APIENTRY*)(GLenum, GLsizeiptr, const void*, GLbitfield)>(
        egl().GetProcAddress("glBufferStorageEXT"));
    gl().GenBuffers(1, &name);
    gl().BindBuffer(GL_COPY_WRITE_BUFFER, name);
    allocate(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, kAccess | kOnHost);
    void* mapped = gl().MapBufferRange(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(bytes), kAccess);
    return {static_cast<std::byte*>(mapped), check("glBufferStorageEXT").ok() ? bytes : 0};
  }

 private:
  Context& context_;
};

// Without an extension no buffer stays mapped, and this is ordinary memory. Downloads then come by way of a buffer of
// their own, because mapping the source would make drivers move it to the host.
struct GlesHostBuffer final : HostBuffer {
  explicit GlesHostBuffer(Context& context) : mapped(context), readback(context) {}
  bool is_mapped() const { return storage.data() == nullptr; }

  GlesBuffer mapped;
  Buffer storage;
  GlesBuffer readback;
};

class GlesPipeline final : public Pipeline {
 public:
  explicit GlesPipeline(Context& context) : context_(context) {}
  ~GlesPipeline() override {
    if (const Current current(context_); current.entered()) gl().DeleteProgram(program);
  }

  // A binary starts with its format.
  Status compile(const Specialization& specialization, std::string_view binary) {
    Current current(context_);
    RP_TRY(current.take_status());
    program = gl().CreateProgram();
    GLenum binary_format = 0;
    if (binary.size() <= sizeof(binary_format)) {
      link(specialization);
      return check("glLinkProgram");
    }
    std::memcpy(&binary_format, binary.data(), sizeof(binary_format));
    binary.remove_prefix(sizeof(binary_format));
    gl().ProgramBinary(program, binary_format, binary.data(), static_cast<GLsizei>(binary.size()));
    return await(specialization);
  }

  Status await(const Specialization& specialization) override {
    Current current(context_);
    RP_TRY(current.take_status());
    GLint linked = GL_FALSE;
    gl().GetProgramiv(program, GL_LINK_STATUS, &linked);
    RP_TRY(check("glLinkProgram"));
    if (linked != GL_FALSE) return {};
    char log[2048] = {};
    if (shader_ != 0) gl().GetShaderInfoLog(shader_, sizeof(log), nullptr, log);
    if (log[0] == '\0') gl().GetProgramInfoLog(program, sizeof(log), nullptr, log);
    return compile_failed(specialization, log);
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
  void link(const Specialization& specialization) {
    GLint blocks = 0;
    gl().GetIntegerv(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, &blocks);
    const std::string source = format("#version 310 es\n#define STORAGE_BLOCKS {}\n", blocks) +
                               shader_names(specialization) + shader_file("glsl_prelude.glsl") +
                               shader_body(specialization);
    const char* text = source.c_str();
    shader_ = gl().CreateShader(GL_COMPUTE_SHADER);
    gl().ShaderSource(shader_, 1, &text, nullptr);
    gl().CompileShader(shader_);
    gl().AttachShader(program, shader_);
    gl().ProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    gl().LinkProgram(program);
    gl().DeleteShader(shader_);  // It goes with the program.
  }

  GLuint shader_ = 0;
  Context& context_;
};

struct GlesCommandList final : CommandList {
  std::span<const Dispatch> dispatches;
};

// `previous` is null, or still bound.
void issue(const Dispatch& dispatch, const Dispatch* previous) {
  if (dispatch.waits) gl().MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
  gl().UseProgram(static_cast<const GlesPipeline*>(dispatch.pipeline)->program);
  for (GLuint slot = 0; slot < Dispatch::kSlotCount; ++slot) {
    const Binding& binding = dispatch.bindings[slot];
    if (previous != nullptr && previous->bindings[slot] == binding) continue;
    gl().BindBufferRange(target_of(slot), slot, name_of(binding), static_cast<GLintptr>(binding.offset),
                         static_cast<GLsizeiptr>(binding.bytes));
  }
  gl().DispatchCompute(dispatch.groups[0], dispatch.groups[1], 1);
}

class GlesDevice final : public Device {
 public:
  Status open(const Adapter& adapter) {
    RP_TRY(context_.create(adapter.display));
    const Current current(context_);
    if (current.entered()) forget_errors();  // Of an earlier runner.
    return {};
  }

  Status adopt(const ForeignDevice& /*foreign*/, DeviceInfo& info) {
    RP_TRY(library().status());
    RP_TRY(context_.adopt_current());
    adopted_ = true;
    if (describe(info)) return {};
    return invalid_argument("the current GL context is {}, without compute shaders; use OpenGL ES 3.1", info.driver);
  }

  Status enter() override { return context_.enter(); }
  void leave() override { context_.leave(); }

  Status check_caller() const override {
    if (!context_.stands_in()) return {};
    return invalid_argument("the GL context that the runner was given is not current on this thread; make it so first");
  }

  Status make_buffer(size_t bytes, std::unique_ptr<DeviceBuffer>& buffer) override {
    buffer = std::make_unique<GlesBuffer>(context_);
    return static_cast<GlesBuffer&>(*buffer).allocate(bytes, GL_DYNAMIC_COPY);
  }

  Status make_host_buffer(size_t bytes, std::unique_ptr<HostBuffer>& buffer) override {
    auto made = std::make_unique<GlesHostBuffer>(context_);
    made->memory = made->mapped.allocate_mapped(bytes);
    if (made->memory.empty()) {
      RP_TRY(made->storage.reserve(bytes));
      made->memory = {made->storage.data(), bytes};
    }
    buffer = std::move(made);
    return {};
  }

  Status name_buffer(uint64_t handle, std::unique_ptr<DeviceBuffer>& buffer, uint64_t& bytes) override {
    const auto name = static_cast<GLuint>(handle);
    if (name != handle || gl().IsBuffer(name) == GL_FALSE) {
      return invalid_argument("the GL context has no buffer {}; create it there, and give it data", handle);
    }
    GLint64 size = 0;
    gl().BindBuffer(GL_COPY_READ_BUFFER, name);
    gl().GetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    bytes = static_cast<uint64_t>(size);
    if (!buffer) buffer = std::make_unique<NamedBuffer>();
    static_cast<NamedBuffer&>(*buffer).name = name;
    return {};
  }

  Status make_pipeline(const Specialization& specialization, std::string_view binary,
                       std::unique_ptr<Pipeline>& pipeline) override {
    pipeline = std::make_unique<GlesPipeline>(context_);
    return static_cast<GlesPipeline&>(*pipeline).compile(specialization, binary);
  }

  bool compiles_in_parallel() const override { return false; }

  Status record(std::span<const Dispatch> dispatches, std::unique_ptr<CommandList>& list) override {
    list = std::make_unique<GlesCommandList>();
    static_cast<GlesCommandList&>(*list).dispatches = dispatches;
    return {};
  }

  Status upload(HostBuffer& from, size_t offset, Binding to) override {
    if (auto& host = static_cast<GlesHostBuffer&>(from); host.is_mapped())
      return copy({&host.mapped, offset, to.bytes}, to);
    await_shaders();
    gl().BindBuffer(GL_COPY_WRITE_BUFFER, name_of(to));
    gl().BufferSubData(GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(to.offset), static_cast<GLsizeiptr>(to.bytes),
                       &from.memory[offset]);
    return {};
  }

  Status download(Binding from, HostBuffer& to, size_t offset) override {
    auto& host = static_cast<GlesHostBuffer&>(to);
    if (host.is_mapped()) return copy(from, {&host.mapped, offset, from.bytes});
    GlesBuffer& readback = host.readback;
    if (readback.name == 0) RP_TRY(readback.allocate(to.memory.size(), GL_STREAM_READ));
    downloads_.push_back({{&readback, offset, from.bytes}, &to.memory[offset]});
    return copy(from, downloads_.back().from);
  }

  Status copy(Binding from, Binding to) override {
    await_shaders();
    gl().BindBuffer(GL_COPY_READ_BUFFER, name_of(from));
    gl().BindBuffer(GL_COPY_WRITE_BUFFER, name_of(to));
    gl().CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(from.offset),
                           static_cast<GLintptr>(to.offset), static_cast<GLsizeiptr>(to.bytes));
    return {};
  }

  Status dispatch(const Dispatch& dispatch) override {
    issue(dispatch, nullptr);
    shaders_have_written_ = true;
    return {};
  }

  Status enqueue(const CommandList& list) override {
    // The GPU starts only when it is flushed, and can work on these while the next are issued.
    constexpr size_t kFirstFlush = 8;
    constexpr size_t kBetweenFlushes = 24;
    const std::span<const Dispatch> dispatches = static_cast<const GlesCommandList&>(list).dispatches;
    for (size_t i = 0; i < dispatches.size(); ++i) {
      if (i % kBetweenFlushes == kFirstFlush) gl().Flush();
      issue(dispatches[i], i != 0 ? &dispatches[i - 1] : nullptr);
    }
    shaders_have_written_ = true;
    return {};
  }

  Status submit() override {
    if (adopted_) gl().MemoryBarrier(GL_ALL_BARRIER_BITS);
    gl().Flush();
    return check_queue();
  }

  // Mapping waits, too.
  Status finish() override {
    if (downloads_.empty()) gl().Finish();
    bool mapped_all = true;
    for (const auto& [from, to] : downloads_) {
      gl().BindBuffer(GL_COPY_READ_BUFFER, name_of(from));
      const void* mapped = gl().MapBufferRange(GL_COPY_READ_BUFFER, static_cast<GLintptr>(from.offset),
                                               static_cast<GLsizeiptr>(from.bytes), GL_MAP_READ_BIT);
      if (mapped != nullptr) std::memcpy(to, mapped, from.bytes);
      mapped_all &= mapped != nullptr && gl().UnmapBuffer(GL_COPY_READ_BUFFER) != GL_FALSE;
    }
    downloads_.clear();
    RP_TRY(check_queue());
    return mapped_all ? Status() : call_failed("glMapBufferRange", 0, false);
  }

  Status measure(std::span<const Dispatch> dispatches, std::span<double> seconds) override {
    constexpr GLenum kTimestamp = 0x8E28;
    constexpr GLenum kCounterBits = 0x8864;
    GLint bits = 0;
    if (has_extension("GL_EXT_disjoint_timer_query")) gl().GetQueryiv(kTimestamp, kCounterBits, &bits);
    if (bits == 0) return measure_on_host(*this, dispatches, seconds);
    const auto note = reinterpret_cast<void(GL_APIENTRY*)(GLuint, GLenum)>(egl().GetProcAddress("glQueryCounterEXT"));
    const auto read = reinterpret_cast<void(GL_APIENTRY*)(GLuint, GLenum, GLuint64*)>(
        egl().GetProcAddress("glGetQueryObjectui64vEXT"));
    std::vector<GLuint> clocks(dispatches.size() + 1);
    gl().GenQueries(static_cast<GLsizei>(clocks.size()), clocks.data());
    for (size_t i = 0; i < clocks.size(); ++i) {
      gl().MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
      note(clocks[i], kTimestamp);
      if (i < dispatches.size()) RP_TRY(dispatch(dispatches[i]));
    }
    std::vector<GLuint64> ticks(clocks.size());
    for (size_t i = 0; i < clocks.size(); ++i) read(clocks[i], GL_QUERY_RESULT, &ticks[i]);
    gl().DeleteQueries(static_cast<GLsizei>(clocks.size()), clocks.data());
    for (size_t i = 0; i < seconds.size(); ++i) seconds[i] = static_cast<double>(ticks[i + 1] - ticks[i]) * 1e-9;
    return check("glQueryCounterEXT");
  }

 private:
  struct Download {
    Binding from;
    std::byte* to;
  };

  Status check_queue() {
    Status status = check("glDispatchCompute");
    if (!status.ok()) context_.retire();
    return status;
  }

  void await_shaders() {
    if (std::exchange(shaders_have_written_, false)) gl().MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  }

  Context context_;
  bool adopted_ = false;
  bool shaders_have_written_ = false;
  std::vector<Download> downloads_;
};

}  // namespace
}  // namespace rp::gpu::gles

rp::gpu::Driver rp::gpu::gles_driver() { return driver_over<gles::adapters, gles::GlesDevice>(); }
