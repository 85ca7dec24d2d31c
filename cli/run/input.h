// Turns the user's files into input tensors.
#pragma once

#include <string>
#include <vector>

#include "formats/picture.h"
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

// One of the main graph's inputs.
struct Input {
  const redpoll::Model& model;
  size_t position;
  redpoll::Tensor tensor;
};

enum class FileKind { kPicture, kArray };

// Reads the file, whatever its name, by its content.
FileKind feed_file(const std::string& path, const Input& input, const Normalization& requested, Notes& notes);

// Resizes, normalises and quantises.
Array fit_picture(const Picture& picture, const Input& input, const Normalization& requested, Notes& notes);

// Adds a missing batch dimension and converts the type, where that has only one meaning.
Array fit_array(Array array, const std::string& path, redpoll::Tensor tensor, Notes& notes);

}  // namespace cli
