#pragma once

namespace rp::ops {

// The capital or the small form of a letter that has exactly one of each; any other character as it is.
char32_t change_case(char32_t character, bool upper);

}  // namespace rp::ops
