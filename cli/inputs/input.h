// Turns the user's files into input tensors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/picture.h"
#include "formats/wav.h"
#include "model/session.h"
#include "support/array.h"
#include "support/notes.h"

namespace cli {

using Files = std::vector<std::string>;

struct InputArguments {
  Files files;
  std::vector<float> mean;  // This and the next have one value, one a channel, or none where the user didn't say.
  std::vector<float> stddev;
  redpoll_fit fit = REDPOLL_FIT_STRETCH;
  bool bgr = false;
  uint32_t sample_rate = 0;
  std::vector<std::string> shapes;
  uint32_t seed = 0;  // For when there are no files.

  bool normalizes() const { return !mean.empty() || !stddev.empty(); }
  void check() const;
};

struct PlacedPicture {
  Picture picture;
  redpoll_box place;  // Within the input, in shares of its width and height.
};

// A run takes a file for each input, or one .npz file for all.
std::vector<Files> group_into_runs(const Files& files, redpoll::Runner& runner);

// Reads one run's files by their content, whatever their names, and returns the first picture among them. For a string
// input, an argument that names no file is the text.
std::optional<PlacedPicture> feed_files(const Files& files, Session& session, const InputArguments& arguments,
                                        Notes& notes);

struct Input {
  const redpoll::Model& model;
  std::optional<size_t> position;  // Among the main graph's inputs, which the metadata describes.
  redpoll::Tensor tensor;
  const InputArguments& arguments;
  std::optional<Dims> shape;  // The user's, or the model's with its open sizes. None where any rank will do.
};

// Resizes, normalises and quantises. Returns where the picture lies.
redpoll_box write_picture(const Picture& picture, const Input& input, Notes& notes);

// Resamples where the model's rate is known, mixes channels, and cuts or pads.
Array fit_sound(Sound sound, const std::string& path, const Input& input, Notes& notes);

// Adds a missing batch dimension and converts the type, where that has only one meaning.
Array fit_array(Array array, const std::string& path, const Input& input, Notes& notes);

}  // namespace cli
