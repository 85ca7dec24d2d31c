// What a model's TFLITE_METADATA says about the main graph's inputs and outputs, which it knows by position.
#pragma once

#include <span>
#include <string_view>

#include "graph/graph.h"

namespace rp::tflite {

// Fills both spans, a value a channel, if the metadata normalises this input.
Status read_normalization(const Module& module, size_t input, std::span<float> mean, std::span<float> stddev,
                          bool& found);

// 0 if the metadata doesn't say.
Status read_sample_rate(const Module& module, size_t input, uint32_t& rate);

// One of the model's own properties, such as "author", or else the entry of that name. It lies within the model.
Status read_property(const Module& module, std::string_view name, std::string_view& value);

// The first label file of this output, within `model`; empty if there is none.
Status read_labels(const Module& module, Bytes model, size_t output, std::string_view& labels);

}  // namespace rp::tflite
