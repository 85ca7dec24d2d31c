#pragma once

namespace cli {

// The most bytes to which stb_image may grow a buffer. It would inflate all of a PNG's data, whatever the picture's
// size.
inline double stb_growth_limit = 0;

}  // namespace cli
