// Tables from strings or integers to strings or numbers. Input 0 of the first three is a ResourceHandle's result.
#pragma once

#include "base/shape.h"
#include "graph/op.h"

namespace rp::ops {

// Fills a table from keys and values. A table that has been filled stays as it is.
struct TableImport : HostOpOf<TableImport> {
  static constexpr OpTraits kTraits{
      .min_inputs = 3, .max_inputs = 3, .min_outputs = 0, .max_outputs = 0, .has_effects = true};
  Status run(HostCall& call) const override;
};

// Inputs: the handle, the keys, and the value for a missing key.
struct TableFind : HostOpOf<TableFind> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3};
  Status run(HostCall& call) const override;
};

struct TableSize : HostOpOf<TableSize> {
  static constexpr OpTraits kTraits{};
  Shape shape;  // Of the result, which has one element.

  Status run(HostCall& call) const override;
};

// Inputs: the keys to look for, a table's keys in rising order, and its rows. Outputs: the rows, with zeros for a
// missing key, and whether each was found.
struct SortedLookup : HostOpOf<SortedLookup> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .min_outputs = 2, .max_outputs = 2};
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
