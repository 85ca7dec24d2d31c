// The loop that Winograd's transforms share.
#pragma once

#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {

// Calls `transform(inputs, outputs, item, index, count)` for each vector of each item. In and Out have as many lanes.
template <class In, class Out, int kInputs, int kOutputs, class Transform>
RP_INLINE void transform_items(const WinogradTask& task, Transform transform) {
  constexpr size_t kInSize = sizeof(In{}[0]);
  constexpr size_t kOutSize = sizeof(Out{}[0]);
  const WinogradTask t = task;  // A copy that no store can alias.
  for (size_t item = 0; item < t.items; ++item) {
    for_each_vector<sizeof(In) / kInSize>(t.length, [&](size_t index, size_t count) RP_LAMBDA {
      In inputs[kInputs];
      Out outputs[kOutputs];
      RP_UNROLL
      for (int i = 0; i < kInputs; ++i) {
        inputs[i] = load<In>(t.inputs[i] + item * t.input_step + kInSize * index, kInSize * count);
      }
      transform(inputs, outputs, item, index, count);
      RP_UNROLL
      for (int i = 0; i < kOutputs; ++i) {
        if (t.outputs[i] == nullptr) continue;
        store(t.outputs[i] + item * t.output_step + kOutSize * index, outputs[i], kOutSize * count);
      }
    });
  }
}

}  // namespace rp::cpu::RP_TIER
