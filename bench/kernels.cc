// Times each micro-kernel of each tier that runs here, on data that fits in the L1 cache. Kernels that multiply report
// their share of the core's measured peak; the others report elements a second. The data is all zeros.
// With --peak, it prints only the chosen tier's peaks for floats and for bytes, in multiply-adds a second.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

#include "base/buffer.h"
#include "cpu/tiers.h"
#include "peak.h"

namespace rp::bench {
namespace {

using namespace cpu;  // NOLINT(google-build-using-namespace)

// Three areas of zeros that don't share cache sets.
std::byte* area(size_t index) {
  constexpr size_t kSize = (size_t{256} << 10) + 1344;
  alignas(kAlignment) static std::byte memory[3 * kSize];
  return memory + index * kSize;
}
template <class T>
T* area_of(size_t index) {
  return reinterpret_cast<T*>(area(index));
}

class Suite {
 public:
  explicit Suite(const Tier& tier) : tier_(tier), peaks_{measure_peak(tier, false), measure_peak(tier, true)} {
    benchmark::AddCustomContext(format("{} peak", tier.name),
                                format("{} GMAC/s in float, {} in bytes", peaks_[0] / 1e9, peaks_[1] / 1e9));
    add_gemms();
    add_depthwise();
    add_winograd();
    add_maps();
    add_reductions();
  }

 private:
  // `peak` is 0 where `work` counts elements and not multiply-adds.
  void add(const std::string& name, size_t work, double peak, const std::function<void()>& call) const {
    benchmark::RegisterBenchmark(format("{}/{}", tier_.name, name).c_str(), [=](benchmark::State& state) {
      for ([[maybe_unused]] const auto iteration : state) call();
      const auto rate = [](double amount) {
        return benchmark::Counter(amount, benchmark::Counter::kIsIterationInvariantRate);
      };
      state.counters[peak != 0 ? "multiply-adds" : "elements"] = rate(static_cast<double>(work));
      if (peak != 0) state.counters["%peak"] = rate(100 * static_cast<double>(work) / peak);
    })->MinTime(0.05);
  }

  void add_gemms() const {
    constexpr size_t kSteps = 64;
    constexpr const char* kNames[] = {"f32", "u8", "dynamic", "i16"};
    constexpr size_t kStepDepths[] = {1, 4, 4, 2};
    for (size_t arithmetic = 0; arithmetic < kArithmetics; ++arithmetic) {
      if (tier_.gemm[arithmetic] == nullptr) continue;
      const size_t step_depth = kStepDepths[arithmetic];
      for (size_t vectors = 1; vectors <= GemmKernels::kMostVectors; ++vectors) {
        const GemmKernel kernel = tier_.gemm[arithmetic]->by_width[vectors - 1];
        if (kernel.run == nullptr) continue;
        const DepthRun run{0, kSteps * (step_depth == 4 ? 16 / static_cast<size_t>(tier_.bytes.packed_rows) : 4)};
        std::vector<const std::byte*> rows(4 * static_cast<size_t>(kernel.rows));
        for (size_t row = 0; row < rows.size(); ++row) rows[row] = area(0) + row * run.bytes;
        const size_t columns = vectors * static_cast<size_t>(tier_.lanes);
        add(format("gemm_{}/{}x{}", kNames[arithmetic], kernel.rows, columns),
            rows.size() * columns * kSteps * step_depth, peaks_[step_depth > 1], [=] {
              kernel.run({.rows = rows.data(),
                          .row_count = rows.size(),
                          .runs = &run,
                          .run_count = 1,
                          .panel = area(1),
                          .columns = columns,
                          .output = area(2),
                          .output_stride = 4 * columns,
                          .integer_bias = area_of<int32_t>(1),
                          .scales = kNoBias,
                          .row_terms = arithmetic == 2 ? area_of<int32_t>(1) : nullptr,
                          .row_scales = kNoBias,
                          .bias = kNoBias,
                          .prefetch = area(1)});
            });
      }
    }
    add("transpose/bytes", 64 * 64, 0, [this] { tier_.copy.transpose_bytes(area(0), 64, area(2), 64, 64, 64); });
    add("transpose/words", 64 * 64, 0, [this] { tier_.copy.transpose_words(area(0), 256, area(2), 256, 64, 64); });
  }

  void add_depthwise() const {
    constexpr size_t kChannels = 32;
    constexpr size_t kPixels = 16;
    const auto vector_bytes = 4 * static_cast<size_t>(tier_.lanes);
    for (const bool bytes : {false, true}) {
      for (const DepthwiseKernels::Variant& variant : (bytes ? tier_.byte_depthwise : tier_.float_depthwise).variants) {
        if (variant.run == nullptr) continue;
        const size_t taps = variant.taps != 0 ? variant.taps : 4;
        std::vector<DepthwiseTask::Line> lines(bytes ? (taps - 1) / static_cast<size_t>(tier_.bytes.packed_rows) + 1
                                                     : taps);
        for (size_t i = 0; i < lines.size(); ++i) lines[i] = {area(0) + i * 5184, (2 + i * taps) * vector_bytes};
        const std::vector<uint32_t> needed(kChannels, static_cast<uint32_t>(lines.size()));
        const std::string shape = variant.taps != 0 ? format("{}x{}/stride_{}", taps, taps, variant.stride) : "any/4x4";
        add(format("depthwise_{}/{}", bytes ? "u8" : "f32", shape), kPixels * kChannels * taps * taps, peaks_[bytes],
            [=] {
              variant.run({.lines = lines.data(),
                           .line_count = lines.size(),
                           .taps = taps,
                           .stride = std::max<size_t>(variant.stride, 1),
                           .dilation = 1,
                           .channels = kChannels,
                           .pixels = kPixels,
                           .input_stride = 4 * kChannels,
                           .line_bytes = 4 * kChannels * 64,
                           .output = area(2),
                           .output_stride = (bytes ? 1 : 4) * kChannels,
                           .records = area(1),
                           .record_bytes = (2 + lines.size() * taps) * vector_bytes,
                           .lines_needed = needed.data()});
            });
      }
    }
    add("pack_lines", 2048, 0, [this] {
      tier_.byte_depthwise.pack_lines({.lines = {area(0), area(0) + 2048, area(0) + 4096, area(0) + 6144},
                                       .pixels = 1,
                                       .channels = 2048,
                                       .packed = area(2)});
    });
  }

  void add_winograd() const {
    add_winograd("f32", tier_.winograd.axes);
    if (tier_.byte_winograd != nullptr) add_winograd("u8", tier_.byte_winograd->axes);
  }

  void add_winograd(const char* type, std::span<const WinogradAxis> axes) const {
    for (const WinogradAxis& axis : axes) {
      if (axis.tile == 1) continue;
      WinogradTask task{.items = 4, .input_step = 256, .output_step = 256, .length = 64, .bias = kNoBias};
      for (size_t i = 0; i < kLargestWinogradTile; ++i) {
        task.inputs[i] = area(0) + i * 1088;
        task.outputs[i] = area(2) + i * 1088;
      }
      const size_t points = 256 * static_cast<size_t>(axis.tile);
      add(format("winograd_{}/{}_to_{}/to_points", type, axis.tile, axis.outputs), points, 0,
          [=] { axis.to_points(task); });
      add(format("winograd_{}/{}_to_{}/from_points", type, axis.tile, axis.outputs), points, 0,
          [=] { axis.from_points(task); });
    }
  }

  void add_maps() const {
    constexpr size_t kLength = 1024;
    const MapKernels& map = tier_.map;
    const auto add_map = [&](const std::string& name, MapKernels::Function function) {
      if (function == nullptr) return;
      const MapTask task{.inputs = {{area(0)}, {area(1)}, {area(1)}},
                         .output = area(2),
                         .rows = 1,
                         .length = kLength,
                         .p = {1},
                         .table = area_of<uint8_t>(1)};
      add("map/" + name, kLength, 0, [=] { function(task); });
    };
    for (int op = 0; op < kOpcodeCount; ++op) add_map(format("opcode_{}", op), map.by_opcode[op]);
    const std::pair<const char*, MapKernels::Function> named[] = {{"swish", map.swish},
                                                                  {"multiply_add", map.multiply_add},
                                                                  {"load_uint8", map.load_uint8},
                                                                  {"load_int8", map.load_int8},
                                                                  {"load_int16", map.load_int16},
                                                                  {"load_half", map.load_half},
                                                                  {"store_uint8", map.store_uint8},
                                                                  {"store_int8", map.store_int8},
                                                                  {"store_int16", map.store_int16},
                                                                  {"bilinear", map.bilinear},
                                                                  {"look_up", map.look_up}};
    for (const auto& [name, function] : named) add_map(name, function);
    for (int op = 0; op < kOpcodeCount; ++op)
      add_map(format("int32/opcode_{}", op), tier_.integers.words.by_opcode[op]);
  }

  void add_reductions() const {
    const ReduceKernels& reduce = tier_.reduce;
    const PoolTask pool{.input = area(0),
                        .rows = 3,
                        .row_stride = 4352,
                        .columns = 3,
                        .column_stride = 256,
                        .channels = 64,
                        .pixels = 14,
                        .pixel_stride = 256,
                        .output = area(2),
                        .output_stride = 256};
    const std::pair<const char*, ReduceKernels::PoolFunction> pools[] = {{"sum_f32", reduce.sum_floats},
                                                                         {"max_f32", reduce.max_floats},
                                                                         {"sum_u8", reduce.sum_bytes},
                                                                         {"max_u8", reduce.max_bytes}};
    for (const auto& entry : pools)
      add(format("pool_3x3/{}", entry.first), pool.pixels * pool.channels, 0, [=] { entry.second(pool); });

    const StretchTask stretch{area_of<float>(0), area_of<StretchTask::Sample>(1), 32, 64, area_of<float>(2)};
    add("stretch_line", 2048, 0, [=] { reduce.stretch_line(stretch); });
    add("blend/f32", 2048, 0, [=] { reduce.blend_floats(stretch.line, stretch.line, 0.5F, 2048, area(2)); });
    add("blend/u8", 2048, 0, [=] { reduce.blend_to_bytes(stretch.line, stretch.line, 0.5F, 2048, area(2)); });
    add("sum_rows", 2048, 0, [=] { reduce.sum_rows(area_of<float>(0), 16, 128, 0, area_of<float>(2)); });
    add("sum_byte_rows", 2048, 0, [=] { reduce.sum_byte_rows(area(0), 16, 128, 0, 0, area(2)); });
    add("max_rows", 2048, 0, [=] { reduce.max_rows(area_of<float>(0), 16, 128, 1, area_of<float>(2)); });
    add("max_byte_rows", 2048, 0, [=] { reduce.max_byte_rows(area(0), 16, 128, 1, area(2)); });
    add("find_peaks", 2048, 0, [=] { reduce.find_peaks(area_of<float>(0), 16, 128, 1, area_of<int32_t>(2)); });
    add("normalize", 2048, 0, [=] {
      reduce.normalize({area_of<float>(0), area_of<float>(2), 16, 128, nullptr, nullptr, 1, true});
    });
    add("softmax", 2048, 0, [=] { reduce.softmax(area_of<float>(0), 16, 128, 1, false, area_of<float>(2)); });
  }

  const Tier& tier_;
  double peaks_[2];
};

}  // namespace
}  // namespace rp::bench

int main(int argc, char** argv) {
  if (const rp::cpu::Tier* tier = nullptr; argc == 2 && std::string_view(argv[1]) == "--peak") {
    if (!rp::cpu::choose_tier(tier).ok()) return 1;
    std::printf("%g %g\n", rp::bench::measure_peak(*tier, false), rp::bench::measure_peak(*tier, true));
    return 0;
  }
  benchmark::Initialize(&argc, argv);
  std::vector<std::unique_ptr<rp::bench::Suite>> suites;
  for (const rp::cpu::Tier* tier : rp::cpu::runnable_tiers(false))
    suites.push_back(std::make_unique<rp::bench::Suite>(*tier));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
