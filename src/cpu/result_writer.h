#pragma once

#include "cpu/formula.h"
#include "cpu/target.h"

namespace rp::cpu {

// The way from the sums of a Conv or a MatMul to its output, which is a matrix of pixels by channels. A micro-kernel
// applies the activation and what else it can. Any other epilogue runs on each block while that is in cache.
class ResultWriter {
 public:
  // What the micro-kernel can do to floats before it clamps them. Each includes those before it.
  enum class Skill : uint8_t { kNone, kAddend, kSlopes };

  ResultWriter(const Tier& tier, const Instruction& instruction, Clamp activation, Skill skill);

  // What the micro-kernel writes.
  const TensorType& type() const { return type_; }
  size_t element_size() const { return element_size_; }
  Clamp activation() const { return activation_; }
  ByteOutput byte_output() const;

  // Whether the micro-kernel writes to a block of scratch memory, which finish() then takes to the output.
  bool has_formula() const { return has_formula_; }
  size_t scratch_bytes() const { return formula_.scratch_bytes(); }
  int64_t cost() const { return formula_.cost(); }

  size_t output_stride() const { return output_stride_; }
  std::byte* output(int64_t pixel, int64_t channel) const {
    return instruction_.outputs[0]->as<std::byte>() + static_cast<size_t>(pixel) * output_stride_ +
           static_cast<size_t>(channel) * output_size_;
  }
  // What the micro-kernel adds, or null.
  size_t addend_stride() const { return addend_stride_; }
  const std::byte* addend(int64_t pixel, int64_t channel) const {
    return addend_ == nullptr ? nullptr
                              : addend_->as<std::byte>() + static_cast<size_t>(pixel) * addend_stride() +
                                    static_cast<size_t>(channel) * sizeof(float);
  }
  // Of a PReLU, padded to whole vectors, or null.
  const float* slopes(int64_t channel) const { return slopes_.empty() ? nullptr : slopes_.data() + channel; }

  void finish(const std::byte* block, size_t block_stride, int64_t pixel, int64_t pixels, int64_t channel,
              int64_t channels, std::byte* scratch) const;

 private:
  bool absorb(const Expression& expression, Skill skill, size_t lanes);
  const Operand* float_operand(const Term& term) const;

  const Instruction& instruction_;
  TensorType type_;
  Clamp activation_;
  size_t channels_;
  size_t element_size_;
  size_t output_size_;
  size_t output_stride_;
  const Operand* addend_ = nullptr;
  size_t addend_stride_ = 0;
  std::vector<float> slopes_;
  bool has_formula_ = false;
  Formula formula_;
  struct Extra {
    const Operand* operand;
    size_t pixel_stride;
    size_t channel_stride;
  };
  std::vector<Extra> extras_;
};

}  // namespace rp::cpu
