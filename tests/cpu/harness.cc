#include "cpu/harness.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

#include "base/cpu_info.h"
#include "base/elements.h"
#include "cpu/cpu_backend.h"
#include "cpu/tiers.h"
#include "primitives/copy.h"

namespace rp::testing {
namespace {

// Memory that ends at a page which can't be touched, and starts full of a byte that makes floats NaN.
class GuardedMemory {
 public:
  GuardedMemory() = default;
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory() {
    for (const auto& [address, size] : mappings_) munmap(address, size);
  }

  std::byte* allocate(size_t bytes) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t usable = round_up(bytes, page);
    auto* mapping =
        static_cast<std::byte*>(mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mappings_.emplace_back(mapping, usable + 2 * page);
    mprotect(mapping + page, usable, PROT_READ | PROT_WRITE);
    std::memset(mapping + page, 0xff, usable);
    return mapping + page + usable - bytes;
  }

 private:
  std::vector<std::pair<void*, size_t>> mappings_;
};

struct Outcome {
  TensorType type;
  std::vector<double> values;  // As stored.
  std::string kernels;
};

void give_memory(Program& program, const Sketch& sketch, GuardedMemory& memory) {
  for (Operand& operand : program.operands) {
    if (operand.base != nullptr) continue;
    std::byte* data = memory.allocate(operand.bytes());
    if (operand.constant()) std::memcpy(data, operand.data, operand.bytes());
    operand.data = data;
  }
  for (size_t i = 0; i < program.inputs.size(); ++i) {
    std::memcpy(program.inputs[i]->data, sketch.input_contents()[i]->data, program.inputs[i]->bytes());
  }
  for (Operand& operand : program.operands) {
    if (operand.base != nullptr) operand.data = operand.base->as<std::byte>() + operand.offset;
  }
}

Status run(const std::function<Operand*(Sketch&)>& build, uint32_t seed, const Backend& backend, ThreadPool& pool,
           Outcome& outcome) {
  Program program;
  Sketch sketch(program, seed);
  Operand* result = build(sketch);
  RP_TRY(sketch.take_status());
  if (result->root()->role != Operand::Role::kComputed || result->root()->bytes() != result->bytes())
    result = duplicate(program, result);
  program.outputs.push_back(result);
  RP_TRY(backend.optimize(program));
  GuardedMemory memory;
  give_memory(program, sketch, memory);
  const FlushSubnormals flush;
  for (const Instruction& instruction : program.instructions) {
    std::unique_ptr<Kernel> kernel;
    RP_TRY(backend.create_kernel(instruction, kernel));
    outcome.kernels += format(outcome.kernels.empty() ? "{}" : " {}", kernel->name());
    RP_TRY(kernel->run(pool, memory.allocate(kernel->scratch_bytes())));
  }
  outcome.type = result->type;
  outcome.values.resize(static_cast<size_t>(result->elements()));
  read_elements(*result, 0, 1, result->elements(), outcome.values.data());
  return {};
}

std::string in_direct_form(std::string kernels) {
  constexpr std::string_view kName = "winograd_u8";
  for (size_t at = 0; (at = kernels.find(kName)) != std::string::npos;) kernels.replace(at, kName.size(), "gemm_u8");
  return kernels;
}

void compare(const Outcome& got, const Outcome& wanted, const Expectation& expectation) {
  double largest = 0;
  for (const double value : wanted.values)
    largest = std::isfinite(value) ? std::max(largest, std::fabs(value)) : largest;
  const double allowed = is_float(wanted.type.data) ? expectation.tolerance * std::max(largest, 0.1)
                         : wanted.type.quantized()  ? static_cast<double>(expectation.steps)
                                                    : 0;
  auto spare = static_cast<int64_t>(std::ceil(expectation.outliers * static_cast<double>(wanted.values.size())));
  for (size_t i = 0; i < wanted.values.size(); ++i) {
    const double a = got.values[i];
    const double b = wanted.values[i];
    if (a == b || (std::isnan(a) && std::isnan(b)) || std::fabs(a - b) <= allowed) continue;
    ASSERT_GT(spare--, 0) << "element " << i << " is " << a << ", not " << b << ", from " << got.kernels;
  }
}

}  // namespace

Sketch::Sketch(Program& program, uint32_t seed) : Builder(program), random_(seed) {}

TensorType Sketch::type(DataType data, float reach) {
  if (!is_integer(data)) return data;
  if (data == DataType::kInt16) return {data, reach / 32768 * real(1, 1.3F), 0};
  return {data, reach / 128 * real(1, 1.3F),
          static_cast<int32_t>(between(-40, 40)) + (data == DataType::kUint8 ? 128 : 0)};
}

TensorType Sketch::weight_type(DataType data, const Shape& shape, int axis) {
  if (data != DataType::kInt8) return type(data);
  if (axis < 0) return {data, real(0.004F, 0.008F), 0};
  auto channels = std::make_shared<ChannelQuantization>();
  channels->axis = axis;
  for (int64_t c = 0; c < shape[axis]; ++c) {
    channels->scales.push_back(real(0.004F, 0.008F));
    channels->zero_points.push_back(0);
  }
  TensorType per_channel = data;
  per_channel.channels = std::move(channels);
  return per_channel;
}

WindowAxis Sketch::window_axis(int64_t size, int64_t input) {
  WindowAxis axis{
      .size = size, .stride = pick<int64_t>({1, 1, 1, 2, 2, 3}), .dilation = pick<int64_t>({1, 1, 1, 1, 2, 3})};
  if (chance(0.6) || axis.span() > input) axis.pad_same(input);
  return axis;
}

Operand* Sketch::fixed(const TensorType& type, const Shape& shape, Fill fill) {
  Operand* operand = constant(type, shape);
  const bool is_wide = type.data == DataType::kInt32 || type.data == DataType::kInt64;
  const IntegerRange range = !is_wide                  ? integer_range(type.data)
                             : fill == Fill::kExtremes ? integer_range(DataType::kInt32)
                                                       : IntegerRange{-9000, 9000};
  for (int64_t i = 0; i < shape.elements(); ++i) {
    if (is_float(type.data)) {
      set_real(*operand, i, real(fill == Fill::kPositive ? 0.01F : -1.0F, 1));
    } else if (fill == Fill::kExtremes) {
      set_integer(*operand, i, chance(0.8) ? range.max : range.min);
    } else {
      set_integer(*operand, i, between(fill == Fill::kPositive ? type.zero_point + 1 : range.min, range.max));
    }
  }
  return operand;
}

Operand* Sketch::variable_like(const Operand& contents) {
  input_contents_.push_back(&contents);
  return input(contents.type, contents.shape);
}

Operand* Sketch::variable(const TensorType& type, const Shape& shape, Fill fill) {
  return variable_like(*fixed(type, shape, fill));
}

void expect_result_of_reference(const Tensor& result, uint32_t seed, const std::function<Operand*(Sketch&)>& build,
                                const Expectation& expectation) {
  ThreadPool pool;
  Outcome wanted;
  ASSERT_TRUE(run(build, seed, Backend(), pool, wanted).ok());
  Outcome got{result.type, std::vector<double>(wanted.values.size()), format("{}", result)};
  read_elements(result, 0, 1, result.elements(), got.values.data());
  compare(got, wanted, expectation);
}

void expect_matches_reference(int seeds, const std::function<Operand*(Sketch&)>& build,
                              const Expectation& expectation) {
  constexpr int kThreads = 3;
  ThreadPool alone;
  ThreadPool team;
  ASSERT_TRUE(team.start(kThreads).ok());
  WeightStore weights;
  int balance = 0;
  // Emulators are slow.
  const char* most = std::getenv("REDPOLL_TEST_SEEDS");
  if (most != nullptr && expectation.kernel_of_team.empty()) seeds = std::clamp(std::atoi(most), 1, seeds);
  for (uint32_t seed = 0; seed < static_cast<uint32_t>(seeds) && !::testing::Test::HasFailure(); ++seed) {
    Outcome wanted;
    const Status built = run(build, seed, Backend(), alone, wanted);
    ASSERT_TRUE(built.ok()) << "seed " << seed << ": " << built.message();
    for (const cpu::Tier* tier : cpu::runnable_tiers()) {
      SCOPED_TRACE(format("seed {} on {}", seed, tier->name));
      // A tiny cache makes small problems fall into several blocks.
      const size_t l2_bytes = seed % 2 == 0 ? size_t{1} << 20 : size_t{32} << 10;
      Outcome got;
      Outcome shared;
      ASSERT_TRUE(run(build, seed, *make_cpu_backend({*tier, weights, 1, l2_bytes}), alone, got).ok());
      ASSERT_TRUE(run(build, seed, *make_cpu_backend({*tier, weights, kThreads, l2_bytes}), team, shared).ok());
      EXPECT_EQ(got.kernels.find("reference"), std::string::npos) << got.kernels;
      if (!expectation.kernels.empty() && got.kernels != "chain") {
        // Only some tiers have both forms, and only the tests of Winograd's care which runs.
        const bool cares = expectation.kernels == "winograd_u8" && tier->byte_winograd != nullptr &&
                           (tier->bytes.packed_rows == 2 || expectation.outruns_dot_products);
        EXPECT_EQ(cares ? got.kernels : in_direct_form(got.kernels),
                  cares ? expectation.kernels : in_direct_form(expectation.kernels));
      }
      compare(got, wanted, expectation);
      compare(shared, got, {.tolerance = 0, .steps = 0});
      balance += shared.kernels.find(expectation.kernel_of_team) != std::string::npos ? 1 : -1;
    }
  }
  EXPECT_GT(balance, 0) << "too few seeds ran " << expectation.kernel_of_team;
}

}  // namespace rp::testing
