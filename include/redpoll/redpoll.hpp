// Redpoll's C++20 API: owners and spans over redpoll.h, whose comments give each call's rules.
//
//   auto model = redpoll::Model::load_file("model.tflite").value();
//   auto runner = redpoll::Runner::create(model, {{"threads", "2"}}).value();
//   runner.input(0).value().write(pixels).value();
//   runner.run().value();
//   std::span<const float> scores = runner.output(0).value().values<float>().value();
//
// A call that can fail returns a Result. Test it, or let value() throw its Error. Where exceptions are disabled,
// value() prints the error and aborts instead. For a C call that has no wrapper here, pass handle().
#ifndef REDPOLL_REDPOLL_HPP_
#define REDPOLL_REDPOLL_HPP_

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "redpoll/redpoll.h"

namespace redpoll {

class Error : public std::exception {
 public:
  Error(redpoll_status status, std::string message) : status_(status), message_(std::move(message)) {}

  redpoll_status status() const noexcept { return status_; }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  redpoll_status status_;
  std::string message_;
};

// A T or an Error. The members mean what std::expected's do.
template <class T>
class Result;

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const noexcept { return !error_; }
  const Error& error() const { return *error_; }

  void value() const {
    if (!error_) return;
#if defined(__cpp_exceptions)
    throw Error(*error_);
#else
    std::fprintf(stderr, "redpoll: %s\n", error_->what());
    std::abort();
#endif
  }

 private:
  std::optional<Error> error_;
};

template <class T>
class [[nodiscard]] Result : private Result<void> {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : Result<void>(std::move(error)) {}

  using Result<void>::operator bool;
  using Result<void>::error;

  T& value() & { return Result<void>::value(), *value_; }
  const T& value() const& { return Result<void>::value(), *value_; }
  T value() && { return std::move(value()); }  // Not T&&, which would dangle in a range-for.

  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  std::optional<T> value_;
};

namespace detail {

inline Result<void> check(redpoll_status status) {
  if (status == REDPOLL_OK) return {};
  return Error(status, redpoll_last_error());
}

struct Free {
  void operator()(redpoll_options* options) const { redpoll_options_free(options); }
  void operator()(redpoll_model* model) const { redpoll_model_free(model); }
  void operator()(redpoll_runner* runner) const { redpoll_runner_free(runner); }
};

// Calls a C function whose last parameter receives a handle, and wraps that in a T.
template <class T, class Handle, class Function, class... Arguments>
Result<T> make(Function function, Arguments... arguments) {
  Handle* handle = nullptr;
  if (const auto made = check(function(arguments..., &handle)); !made) return made.error();
  return T(handle);
}

inline std::string_view view(const char* text) { return text ? text : ""; }

template <class T>
consteval redpoll_type type_of() {
  if constexpr (std::is_same_v<T, float>) return REDPOLL_FLOAT32;
  if constexpr (std::is_same_v<T, double>) return REDPOLL_FLOAT64;
  if constexpr (std::is_same_v<T, bool>) return REDPOLL_BOOL;
  if constexpr (std::is_same_v<T, redpoll_string>) return REDPOLL_STRING;
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, char>) {
    switch (sizeof(T)) {
      case 1: return std::is_signed_v<T> ? REDPOLL_INT8 : REDPOLL_UINT8;
      case 2: return std::is_signed_v<T> ? REDPOLL_INT16 : REDPOLL_UINT16;
      case 4: return std::is_signed_v<T> ? REDPOLL_INT32 : REDPOLL_UINT32;
      case 8: return std::is_signed_v<T> ? REDPOLL_INT64 : REDPOLL_UINT64;
    }
  }
  return REDPOLL_NO_TYPE;
}

template <class T>
concept Element = type_of<T>()
!= REDPOLL_NO_TYPE;

}  // namespace detail

// Names and values as redpoll.h lists them. A wrong one fails the call that takes the options.
class Options {
 public:
  Options() = default;
  Options(std::initializer_list<std::pair<std::string, std::string>> values) : values_(values) {}

  Options& set(std::string name, std::string value) {
    values_.emplace_back(std::move(name), std::move(value));
    return *this;
  }

  // As redpoll_options_add_operator().
  Options& add_operator(std::string name, redpoll_operator_function shape, redpoll_operator_function run,
                        void* context = nullptr) {
    operators_.push_back({std::move(name), shape, run, context});
    return *this;
  }

  // As redpoll_options_use_gl_context() and its like. The last of these calls holds, whatever `backend` is set to.
  Options& use_gl_context() { return use(REDPOLL_MEMORY_GL, {}); }
  Options& use_opencl_queue(void* queue) {
    return use(REDPOLL_MEMORY_OPENCL, {nullptr, nullptr, nullptr, queue, 0, 0});
  }
  Options& use_vulkan_device(const redpoll_vulkan_device& device) { return use(REDPOLL_MEMORY_VULKAN, device); }

 private:
  friend class Model;
  friend class Runner;

  struct Operator {
    std::string name;
    redpoll_operator_function shape;
    redpoll_operator_function run;
    void* context;
  };

  Options& use(redpoll_memory memory, const redpoll_vulkan_device& device) {
    memory_ = memory;
    device_ = device;
    return *this;
  }

  redpoll_status name_device(redpoll_options* options) const {
    switch (memory_) {
      case REDPOLL_MEMORY_GL: return redpoll_options_use_gl_context(options);
      case REDPOLL_MEMORY_OPENCL: return redpoll_options_use_opencl_queue(options, device_.queue);
      case REDPOLL_MEMORY_VULKAN: return redpoll_options_use_vulkan_device(options, &device_);
      default: return REDPOLL_OK;
    }
  }

  Result<std::unique_ptr<redpoll_options, detail::Free>> parse() const {
    auto options =
        detail::make<std::unique_ptr<redpoll_options, detail::Free>, redpoll_options>(redpoll_options_create);
    if (!options) return options.error();
    for (const auto& [name, value] : values_) {
      const auto accepted = detail::check(redpoll_options_set(options->get(), name.c_str(), value.c_str()));
      if (!accepted) return accepted.error();
    }
    for (const auto& [name, shape, run, context] : operators_) {
      const auto added = detail::check(redpoll_options_add_operator(options->get(), name.c_str(), shape, run, context));
      if (!added) return added.error();
    }
    if (const auto named = detail::check(name_device(options->get())); !named) return named.error();
    return options;
  }

  // detail::make for a C function that takes options just before the handle.
  template <class T, class Handle, class Function, class... Arguments>
  Result<T> make(Function function, Arguments... arguments) const {
    auto options = parse();
    if (!options) return options.error();
    return detail::make<T, Handle>(function, arguments..., options->get());
  }

  std::vector<std::pair<std::string, std::string>> values_;
  std::vector<Operator> operators_;
  redpoll_memory memory_ = REDPOLL_MEMORY_HOST;
  redpoll_vulkan_device device_{};  // Of OpenCL, only the queue.
};

// A reference to one of a runner's tensors, good while that runner lives. Its spans are good until the next resize,
// prepare or run. Elements are float, double, bool, a sized integer or redpoll_string; other types have only bytes().
class Tensor {
 public:
  explicit Tensor(redpoll_tensor* handle) : handle_(handle) {}
  redpoll_tensor* handle() const { return handle_; }

  std::string_view name() const { return detail::view(redpoll_tensor_name(handle_)); }
  redpoll_type type() const { return redpoll_tensor_type(handle_); }
  redpoll_quantization quantization() const { return redpoll_tensor_quantization(handle_); }
  std::span<const int64_t> dims() const { return {redpoll_tensor_dims(handle_), redpoll_tensor_rank(handle_)}; }

  std::span<const int64_t> declared_dims() const {
    size_t rank = 0;
    const int64_t* declared = redpoll_tensor_declared_dims(handle_, &rank);
    return {declared, rank};
  }

  size_t element_count() const {
    size_t count = 1;
    for (const int64_t size : dims()) count *= static_cast<size_t>(size);
    return count;
  }

  // Empty while the tensor has no memory.
  std::span<const std::byte> bytes() const {
    const auto* data = static_cast<const std::byte*>(redpoll_tensor_data(handle_));
    return {data, data ? redpoll_tensor_byte_size(handle_) : 0};
  }

  template <detail::Element T>
  Result<std::span<const T>> values() const {
    return span_of<const T>();
  }

  // For filling an input in place.
  template <detail::Element T>
  Result<std::span<T>> mutable_values() const requires std::is_arithmetic_v<T> {
    return span_of<T>();
  }

  Result<void> resize(std::span<const int64_t> new_dims) const {
    return detail::check(redpoll_tensor_resize(handle_, new_dims.data(), new_dims.size()));
  }
  Result<void> resize(std::initializer_list<int64_t> new_dims) const { return resize(std::span(new_dims)); }

  // Copies a contiguous range, which must have the tensor's element type and count, into an input.
  template <class Range>
  Result<void> write(const Range& range) const {
    using T = std::remove_cvref_t<decltype(*std::data(range))>;
    static_assert(detail::Element<T>, "no tensor has this element type");
    const auto count = static_cast<int64_t>(std::size(range));
    // With a wrong count, the range's own shape goes to the library, which words the refusal.
    const auto shape = std::size(range) == element_count() ? dims() : std::span(&count, 1);
    return detail::check(
        redpoll_tensor_write(handle_, detail::type_of<T>(), shape.data(), shape.size(), std::data(range)));
  }

  // Returns where the frame lies in the input.
  Result<redpoll_box> write_frame(const redpoll_frame& frame, const redpoll_preprocessing& preprocessing = {}) const {
    redpoll_box box{};
    const auto written = detail::check(redpoll_tensor_write_frame(handle_, &frame, &preprocessing, &box));
    if (!written) return written.error();
    return box;
  }

  Result<void> bind(const redpoll_buffer& buffer) const { return detail::check(redpoll_tensor_bind(handle_, &buffer)); }
  Result<void> unbind() const { return detail::check(redpoll_tensor_bind(handle_, nullptr)); }

 private:
  template <class T>
  Result<std::span<T>> span_of() const {
    constexpr redpoll_type kWanted = detail::type_of<std::remove_const_t<T>>();
    if (type() != kWanted) {
      return misuse(std::string("holds ") + redpoll_type_name(type()) + ", not " + redpoll_type_name(kWanted));
    }
    auto* data = static_cast<T*>(redpoll_tensor_data(handle_));
    if (!data && element_count() > 0) return misuse("has no memory yet; prepare or run its runner first");
    return std::span<T>(data, element_count());
  }

  Error misuse(const std::string& fault) const {
    return {REDPOLL_INVALID_ARGUMENT, std::string("tensor \"").append(name()).append("\" ").append(fault)};
  }

  redpoll_tensor* handle_;
};

inline std::vector<redpoll_device> devices() {
  std::vector<redpoll_device> found(redpoll_device_count());
  for (size_t position = 0; position < found.size(); ++position) redpoll_device_info(position, &found[position]);
  return found;
}

class Model {
 public:
  static Result<Model> load_file(const std::string& path, const Options& options = {}) {
    return options.make<Model, redpoll_model>(redpoll_model_load_file, path.c_str());
  }

  static Result<Model> load_descriptor(int descriptor, uint64_t offset, uint64_t size, const Options& options = {}) {
    return options.make<Model, redpoll_model>(redpoll_model_load_descriptor, descriptor, offset, size);
  }

  // Borrows `data`, which must outlive the model and its runners.
  static Result<Model> load_memory(const void* data, size_t size, const Options& options = {}) {
    return options.make<Model, redpoll_model>(redpoll_model_load_memory, data, size);
  }

  explicit Model(redpoll_model* owned) : handle_(owned) {}
  const redpoll_model* handle() const { return handle_.get(); }

  Result<void> check_operators() const { return detail::check(redpoll_model_check_operators(handle())); }

  size_t signature_count() const { return redpoll_model_signature_count(handle()); }
  std::string_view signature_key(size_t index) const {
    return detail::view(redpoll_model_signature_key(handle(), index));
  }

 private:
  std::unique_ptr<redpoll_model, detail::Free> handle_;
};

class Runner {
 public:
  static Result<Runner> create(const Model& model, const Options& options = {}) {
    return options.make<Runner, redpoll_runner>(redpoll_runner_create, model.handle());
  }

  explicit Runner(redpoll_runner* owned) : handle_(owned) {}
  redpoll_runner* handle() const { return handle_.get(); }

  // An empty key means the model's only signature.
  Result<Runner> signature(const std::string& key = {}) {
    return detail::make<Runner, redpoll_runner>(redpoll_runner_signature, handle(),
                                                key.empty() ? nullptr : key.c_str());
  }

  size_t input_count() const { return redpoll_runner_input_count(handle()); }
  size_t output_count() const { return redpoll_runner_output_count(handle()); }

  std::string_view input_name(size_t position) const {
    return detail::view(redpoll_runner_input_name(handle(), position));
  }
  std::string_view output_name(size_t position) const {
    return detail::view(redpoll_runner_output_name(handle(), position));
  }

  Result<Tensor> input(size_t position) {
    return detail::make<Tensor, redpoll_tensor>(redpoll_runner_input, handle(), position);
  }
  Result<Tensor> output(size_t position) {
    return detail::make<Tensor, redpoll_tensor>(redpoll_runner_output, handle(), position);
  }

  Result<void> prepare() { return detail::check(redpoll_runner_prepare(handle())); }
  Result<void> run() { return detail::check(redpoll_runner_run(handle())); }
  // From any thread.
  void cancel() { redpoll_runner_cancel(handle()); }
  Result<void> start() { return detail::check(redpoll_runner_start(handle())); }
  Result<void> wait() { return detail::check(redpoll_runner_wait(handle())); }
  Result<void> reset_state() { return detail::check(redpoll_runner_reset_state(handle())); }

  Result<void> set_options(const Options& options) {
    const auto parsed = options.parse();
    if (!parsed) return parsed.error();
    return detail::check(redpoll_runner_set_options(handle(), parsed->get()));
  }

  Result<std::string> option(const std::string& name) {
    const char* value = nullptr;
    if (const auto found = detail::check(redpoll_runner_option(handle(), name.c_str(), &value)); !found)
      return found.error();
    return std::string(value);
  }

  // Good until the next call.
  Result<std::span<const redpoll_placement>> placement(size_t graph = 0) {
    const redpoll_placement* entries = nullptr;
    size_t count = 0;
    if (const auto found = detail::check(redpoll_runner_placement(handle(), graph, &entries, &count)); !found)
      return found.error();
    return std::span(entries, count);
  }

  // Runs once. Good until the next call.
  Result<std::span<const redpoll_step>> profile() {
    const redpoll_step* steps = nullptr;
    size_t count = 0;
    if (const auto ran = detail::check(redpoll_runner_profile(handle(), &steps, &count)); !ran) return ran.error();
    return std::span(steps, count);
  }

  Result<redpoll_statistics> statistics() {
    redpoll_statistics counted{};
    if (const auto done = detail::check(redpoll_runner_statistics(handle(), &counted)); !done) return done.error();
    return counted;
  }

  redpoll_counters counters() const {
    redpoll_counters counted{};
    redpoll_runner_counters(handle(), &counted);
    return counted;
  }

 private:
  std::unique_ptr<redpoll_runner, detail::Free> handle_;
};

}  // namespace redpoll

#endif  // REDPOLL_REDPOLL_HPP_
