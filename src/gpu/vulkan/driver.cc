// A command list is a command buffer that is recorded once. The few commands around it are recorded on each run, and
// all go to the queue in one submission.
#include <bit>

#include "gpu/hazards.h"
#include "gpu/vulkan/objects.h"

namespace rp::gpu::vulkan {
namespace {

constexpr VkPipelineStageFlags kCompute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr VkPipelineStageFlags kTransfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

struct VulkanCommandList final : CommandList {
  explicit VulkanCommandList(const Context& context) : recorder(context) {}
  Recorder recorder;
};

class VulkanDevice final : public Device {
 public:
  Status open(const Adapter& adapter) {
    RP_TRY(start(adapter, VK_NULL_HANDLE));
    vk.GetDeviceQueue(context_.device, adapter.queue_family, 0, &queue_);
    return {};
  }

  Status adopt(const ForeignDevice& foreign, DeviceInfo& info) {
    Adapter adapter;
    RP_TRY(describe_foreign(foreign, adapter));
    info = adapter.info;
    queue_ = static_cast<VkQueue>(foreign.queue);
    return start(adapter, static_cast<VkDevice>(foreign.device));
  }

  Status make_buffer(size_t bytes, std::unique_ptr<DeviceBuffer>& buffer) override {
    buffer = std::make_unique<VulkanBuffer>(context_);
    return static_cast<VulkanBuffer&>(*buffer).allocate(bytes, false);
  }

  Status make_host_buffer(size_t bytes, std::unique_ptr<HostBuffer>& buffer) override {
    buffer = std::make_unique<VulkanBuffer>(context_);
    return static_cast<VulkanBuffer&>(*buffer).allocate(bytes, true);
  }

  Status name_buffer(uint64_t handle, std::unique_ptr<DeviceBuffer>& buffer, uint64_t& /*bytes*/) override {
    if (!buffer) buffer = std::make_unique<NamedBuffer>();
    static_cast<NamedBuffer&>(*buffer).handle = std::bit_cast<VkBuffer>(handle);
    return {};
  }

  Status make_pipeline(const Specialization& specialization, std::string_view binary,
                       std::unique_ptr<Pipeline>& pipeline) override {
    pipeline = std::make_unique<VulkanPipeline>(context_);
    return static_cast<VulkanPipeline&>(*pipeline).compile(specialization, binary);
  }

  Status record(std::span<const Dispatch> dispatches, std::unique_ptr<CommandList>& list) override {
    list = std::make_unique<VulkanCommandList>(context_);
    Recorder& recorder = static_cast<VulkanCommandList&>(*list).recorder;
    RP_TRY(recorder.create(dispatches.size()));
    RP_TRY(recorder.begin(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));  // A loop queues it many times.
    for (const Dispatch& dispatch : dispatches) {
      if (dispatch.waits && &dispatch != dispatches.data()) recorder.barrier(kCompute, kCompute);
      RP_TRY(recorder.dispatch(dispatch));
    }
    recorder.barrier(kCompute, kCompute | kTransfer);
    return recorder.end();
  }

  Status upload(HostBuffer& from, size_t offset, Binding to) override {
    return copy({&static_cast<VulkanBuffer&>(from), offset, to.bytes}, to);
  }

  Status download(Binding from, HostBuffer& to, size_t offset) override {
    return copy(from, {&static_cast<VulkanBuffer&>(to), offset, from.bytes});
  }

  Status copy(Binding from, Binding to) override {
    RP_TRY(prepare_for(kTransfer, from, to));
    recorder_.copy(from, to);
    return {};
  }

  Status dispatch(const Dispatch& dispatch) override {
    RP_TRY(prepare_for(kCompute, dispatch.bindings[Dispatch::kSource], dispatch.bindings[Dispatch::kTarget]));
    return recorder_.dispatch(dispatch);
  }

  Status enqueue(const CommandList& list) override {
    RP_TRY(make_room());
    RP_TRY(close(kCompute | kTransfer));
    batch_.push_back(static_cast<const VulkanCommandList&>(list).recorder.buffer());
    return {};
  }

  Status submit() override {
    RP_TRY(close(context_.own ? kCompute | kTransfer | VK_PIPELINE_STAGE_HOST_BIT : kAll | VK_PIPELINE_STAGE_HOST_BIT));
    if (batch_.empty()) return {};
    RP_TRY(wait());
    const VkSubmitInfo submission{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                  .commandBufferCount = static_cast<uint32_t>(batch_.size()),
                                  .pCommandBuffers = batch_.data()};
    RP_VULKAN_TRY(ResetFences, context_.device, 1, &fence_.handle);
    const auto lock = context_.own ? std::unique_lock(context_.own->queue) : std::unique_lock<std::mutex>();
    RP_VULKAN_TRY(QueueSubmit, queue_, 1, &submission, fence_.handle);
    batch_.clear();
    running_ = true;
    return {};
  }

  Status finish() override {
    Status submitted = submit();
    Status waited = wait();
    if (context_.own && (!submitted.ok() || !waited.ok())) context_.own->has_failed = true;
    batch_.clear();
    commands_ = 0;
    Status reset = recorder_.reset();
    return std::move(!submitted.ok() ? submitted : !waited.ok() ? waited : reset);
  }

  bool may_run_ahead() const override { return false; }

  Status measure(std::span<const Dispatch> dispatches, std::span<double> seconds) override {
    if (seconds_per_tick_ == 0) return measure_on_host(*this, dispatches, seconds);
    const auto count = static_cast<uint32_t>(dispatches.size() + 1);
    const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP,
                                     count};
    Owned<VkQueryPool, &Functions::DestroyQueryPool> clocks(context_);
    RP_VULKAN_TRY(CreateQueryPool, context_.device, &info, nullptr, &clocks.handle);
    Recorder recorder(context_);
    RP_TRY(recorder.create(dispatches.size()));
    RP_TRY(recorder.begin(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
    vk.CmdResetQueryPool(recorder.buffer(), clocks.handle, 0, count);
    for (uint32_t i = 0; i < count; ++i) {
      recorder.barrier(kCompute, i + 1 < count ? kCompute : kCompute | kTransfer);
      vk.CmdWriteTimestamp(recorder.buffer(), VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, clocks.handle, i);
      if (i + 1 < count) RP_TRY(recorder.dispatch(dispatches[i]));
    }
    RP_TRY(recorder.end());
    batch_.push_back(recorder.buffer());
    RP_TRY(finish());
    std::vector<uint64_t> ticks(count);
    RP_VULKAN_TRY(GetQueryPoolResults, context_.device, clocks.handle, 0, count, std::span(ticks).size_bytes(),
                  ticks.data(), sizeof(uint64_t), VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_64_BIT);
    constexpr uint64_t kLeastWrap = uint64_t{1} << 36;
    for (size_t i = 0; i < seconds.size(); ++i)
      seconds[i] = static_cast<double>((ticks[i + 1] - ticks[i]) % kLeastWrap) * seconds_per_tick_;
    return {};
  }

 private:
  // Bounds the memory that a long loop's commands take.
  static constexpr size_t kMostCommands = 512;

  Status start(const Adapter& adapter, VkDevice foreign) {
    RP_TRY(context_.open(adapter, foreign));
    // Elsewhere, polling would take the battery, or the very cores that do the work.
    polls_ = adapter.info.kind == DeviceKind::kDiscrete;
    seconds_per_tick_ = adapter.seconds_per_tick;
    const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    RP_VULKAN_TRY(CreateFence, context_.device, &fence, nullptr, &fence_.handle);
    return recorder_.create(kMostCommands);
  }

  Status make_room() {
    if (commands_ == kMostCommands) RP_TRY(finish());
    ++commands_;
    return {};
  }

  // Opens a command buffer if need be, and holds the next command back until what it touches is ready.
  Status prepare_for(VkPipelineStageFlags stage, const Binding& read, const Binding& written) {
    RP_TRY(make_room());
    if (open_stages_ == 0) {
      RP_TRY(recorder_.begin(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
      if (!context_.own && batch_.empty()) recorder_.barrier(kAll, kAll);
    }
    // Two of the application's buffers may be the same.
    const bool unsure = !context_.own && open_stages_ != 0;
    if (hazards_.must_wait(read, {written}) || unsure) recorder_.barrier(open_stages_, kCompute | kTransfer);
    open_stages_ |= stage;
    return {};
  }

  // Like each list, the open command buffer ends with a barrier.
  Status close(VkPipelineStageFlags readers) {
    if (open_stages_ == 0) return {};
    recorder_.barrier(std::exchange(open_stages_, 0), readers);
    hazards_.clear();
    RP_TRY(recorder_.end());
    batch_.push_back(recorder_.buffer());
    return {};
  }

  // Waking from a blocking wait takes as long as a dozen small dispatches.
  Status wait() {
    if (!std::exchange(running_, false)) return {};
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (polls_ && std::chrono::steady_clock::now() < end) {
      const VkResult state = vk.GetFenceStatus(context_.device, fence_.handle);
      if (state != VK_NOT_READY) return check("vkGetFenceStatus", state);
    }
    RP_VULKAN_TRY(WaitForFences, context_.device, 1, &fence_.handle, VK_TRUE, UINT64_MAX);
    return {};
  }

  Context context_;
  const Functions& vk = context_.vk;
  VkQueue queue_ = VK_NULL_HANDLE;
  bool polls_ = false;
  double seconds_per_tick_ = 0;
  Owned<VkFence, &Functions::DestroyFence> fence_{context_};
  Recorder recorder_{context_};
  VkPipelineStageFlags open_stages_ = 0;  // Of the commands in the open command buffer.
  Hazards hazards_;
  std::vector<VkCommandBuffer> batch_;  // Closed, and not submitted yet.
  size_t commands_ = 0;                 // Since the last finish().
  bool running_ = false;
};

}  // namespace
}  // namespace rp::gpu::vulkan

rp::gpu::Driver rp::gpu::vulkan_driver() { return driver_over<vulkan::adapters, vulkan::VulkanDevice>(); }
