// Turns the user's files into input tensors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/picture.h"
#include "formats/wav.h"
#include "redpoll/redpoll.hpp"
#include "support/array.h"
#include "support/notes.h"

namespace cli {

// (pixel - mean) / stddev. Each list has one value, one a channel, or none where the user didn't say.
struct Normalization {
  std::vector<float> mean;
  std::vector<float> stddev;

  bool given() const { return !mean.empty() || !stddev.empty(); }
};

struct Input {
  const redpoll::Model& model;
  std::optional<size_t> position;  // Among the main graph's inputs, which the metadata describes.
  redpoll::Tensor tensor;
};

enum class FileKind { kPicture, kArray };

// Reads the file, whatever its name, by its content. For a string input, an argument that names no file is the text.
FileKind feed_file(const std::string& path, const Input& input, const Normalization& requested, Notes& notes);

// Resizes, normalises and quantises.
Array fit_picture(const Picture& picture, const Input& input, const Normalization& requested, Notes& notes);

// Mixes channels, and cuts or pads. It does not resample, as no model says what rate it wants.
Array fit_sound(const Sound& sound, const std::string& path, redpoll::Tensor tensor, Notes& notes);

// Adds a missing batch dimension and converts the type, where that has only one meaning.
Array fit_array(Array array, const std::string& path, redpoll::Tensor tensor, Notes& notes);

}  // namespace cli
