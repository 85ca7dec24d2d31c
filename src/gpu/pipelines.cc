#include "gpu/pipelines.h"

#include <algorithm>
#include <set>

#include "base/processors.h"
#include "base/watch.h"
#include "selection/require.h"

namespace rp::gpu {
namespace {

constexpr const char* kPipelinesKind = "pipeline";

}  // namespace

Status PipelineStore::make(std::span<const Specialization> missing) {
  constexpr int kMostThreads = 16;
  struct Made {
    std::unique_ptr<Pipeline> pipeline;
    bool from_cache = false;
    Status status;
  };
  std::vector<Made> made(missing.size());
  ThreadPool pool;
  if (missing.size() > 1 && device_.compiles_in_parallel()) {
    RP_TRY(pool.start(std::min({available_processors(), kMostThreads, static_cast<int>(missing.size())})));
  }
  pool.run(std::ssize(missing), [&](int64_t task, int /*thread*/) {
    const auto i = static_cast<size_t>(task);
    const std::optional<std::string> binary = cache_.load(kPipelinesKind, missing[i].text());
    made[i].from_cache = binary && device_.make_pipeline(missing[i], *binary, made[i].pipeline).ok();
    if (!made[i].from_cache) made[i].status = device_.make_pipeline(missing[i], {}, made[i].pipeline);
  });
  RP_TRY(check_interrupt());
  for (size_t i = 0; i < missing.size(); ++i) {
    RP_TRY(std::move(made[i].status));
    RP_TRY(made[i].pipeline->await(missing[i]));
    ++(made[i].from_cache ? counters_.pipelines_from_cache : counters_.pipelines_compiled);
    if (cache_.enabled() && !made[i].from_cache) unsaved_.push_back(missing[i]);
    pipelines_[missing[i]] = std::move(made[i].pipeline);
  }
  return {};
}

Status PipelineStore::get(std::span<const Specialization> wanted,
                          std::vector<std::shared_ptr<const Pipeline>>& pipelines) {
  constexpr size_t kMostKept = 256;  // With shapes compiled in, each resize brings new ones.
  std::set<Specialization> missing;
  for (const Specialization& specialization : wanted) {
    if (!has_shader(specialization.shader)) return left_out(format("shader {}", specialization.shader));
    if (!pipelines_.contains(specialization)) missing.insert(specialization);
  }
  RP_TRY(make(std::vector(missing.begin(), missing.end())));
  for (const Specialization& specialization : wanted) pipelines.push_back(pipelines_[specialization]);
  if (pipelines_.size() >= kMostKept) drop_unused();
  return {};
}

void PipelineStore::drop_unused() {
  std::erase_if(pipelines_, [](const auto& entry) { return entry.second.use_count() == 1; });
}

void PipelineStore::save() {
  for (const Specialization& specialization : std::exchange(unsaved_, {})) {
    const auto found = pipelines_.find(specialization);
    if (found != pipelines_.end()) cache_.store(kPipelinesKind, specialization.text(), found->second->binary());
  }
}

}  // namespace rp::gpu
