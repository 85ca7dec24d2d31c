// redpoll run --draw
#pragma once

#include "run/command.h"
#include "run/results.h"

namespace cli {

// Boxes, classes or a segmentation over the input picture, or an output that is itself a picture.
Picture draw(const Results& results, const std::optional<PlacedPicture>& input, Drawing asked,
             const redpoll::Model& model, const Reading& reading, Notes& notes);

}  // namespace cli
