// TensorFlow's tensor lists and tensor arrays. Both last for one run.
//
// A list is a variant tensor and has value semantics: a change gives a new list, in constant time, and the old one can
// still be read. An array is a resource tensor and changes in place: a change gives a "flow" scalar, which later
// operators take as an extra last input only so that they come later.
//
// An "element shape" input is a vector with -1 for unknown sizes, or the scalar -1. Items that were never set read as
// zeros where their shape can be known.
#pragma once

#include "base/tensor.h"
#include "graph/op.h"

namespace rp::ops {

// Inputs: the length, which may be omitted for 0, and an optional element shape. An array has the flow as output 1.
struct ListCreate : HostOpOf<ListCreate> {
  static constexpr OpTraits kTraits{.min_inputs = 0, .max_inputs = 2, .max_outputs = 2};
  DataType element_type = DataType::kFloat32;
  bool is_array = false;
  bool grows = false;  // Writing past the end extends it.

  Status run(HostCall& call) const override;
};

// Inputs: the list, a tensor, where it goes, and the flow.
struct ListWrite : HostOpOf<ListWrite> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 4};
  enum class Mode : uint8_t {
    kSet,      // The whole tensor, at an index.
    kPush,     // The whole tensor, at the end.
    kScatter,  // Its rows at these indices, or in order if they are omitted.
    kSplit,    // Runs of its rows with these lengths, in order.
  };
  Mode mode = Mode::kSet;
  bool grows = false;

  Status run(HostCall& call) const override;
};

// Inputs: the list, which items, an element shape and the flow.
struct ListRead : HostOpOf<ListRead> {
  static constexpr OpTraits kTraits{.max_inputs = 4, .max_outputs = 2};
  enum class Mode : uint8_t {
    kGet,     // The item at an index.
    kPop,     // The last item. Output 1 is the list without it.
    kStack,   // The items at these indices, or all if they are omitted, along a new first axis.
    kConcat,  // All items, along their first axis. Output 1 has their lengths.
  };
  Mode mode = Mode::kGet;
  int64_t required_length = -1;

  Status run(HostCall& call) const override;
};

// Inputs: the list and the flow.
struct ListLength : HostOpOf<ListLength> {
  static constexpr OpTraits kTraits{.max_inputs = 2};
  Status run(HostCall& call) const override;
};

struct ListElementShape : HostOpOf<ListElementShape> {
  static constexpr OpTraits kTraits{};
  DataType type = DataType::kInt32;

  Status run(HostCall& call) const override;
};

// Inputs: the list and its new length.
struct ListResize : HostOpOf<ListResize> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
