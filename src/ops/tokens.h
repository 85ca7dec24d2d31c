// Operators that cut text into tokens and make features of them.
#pragma once

#include <string>
#include <vector>

#include "graph/op.h"

namespace rp::ops {

// Inputs: a vector of strings, and the separator. Outputs: the tokens as a sparse tensor [strings, most tokens], that
// is, their indices, their values and that shape.
struct SplitStrings : HostOpOf<SplitStrings> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .min_outputs = 3, .max_outputs = 3};
  // False: as Python's str.split(), where an empty separator means runs of white space.
  // True: each byte of the separator splits, and an empty one gives single bytes.
  bool separator_is_set = false;
  bool skip_empty = false;
  int64_t most_splits = -1;

  Status run(HostCall& call) const override;
};

// Joins neighbouring tokens. Inputs and outputs: a vector of strings, and the positions at which its rows start and
// end.
struct NGrams : HostOpOf<NGrams> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .min_outputs = 2, .max_outputs = 2};
  std::vector<int64_t> widths;
  std::string separator;
  std::string left_pad;
  std::string right_pad;
  int64_t pad_width = 0;          // Negative for one less than the n-gram's width.
  bool keeps_short_rows = false;  // A row that is too short for every width gives one n-gram.

  Status run(HostCall& call) const override;
};

// The n-grams of one sentence's words, where up to `most_skipped` words may be left out between each two.
struct SkipGrams : HostOpOf<SkipGrams> {
  static constexpr OpTraits kTraits{};
  int64_t width = 0;
  int64_t most_skipped = 0;
  bool includes_shorter = false;

  Status run(HostCall& call) const override;
};

// Locality-sensitive hashing. Inputs: seeds [hashes, bits], features [count, ...] and optional weights [count].
// Each bit is the sign of the weighted sum of the features' fingerprints under one seed.
struct LshProjection : HostOpOf<LshProjection> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 3};
  bool sparse = false;  // Gives one number a hash, in a range of its own, in place of the bits.

  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
