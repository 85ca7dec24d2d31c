#include "inputs/input.h"

#include <algorithm>
#include <cmath>

#include "formats/npy.h"
#include "formats/zip.h"
#include "inputs/shapes.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace cli {
namespace {

std::string_view explain_unreadable(std::string_view bytes) {
  constexpr std::string_view kConvert = "is a picture in a format other than JPEG or PNG; convert it to one of those";
  constexpr struct {
    size_t offset;
    std::string_view magic, explanation;
  } kKnown[] = {
      {0, "GIF8", kConvert},
      {0, "BM", kConvert},
      {0, "II*", kConvert},
      {8, "WEBP", kConvert},
      {4, "ftyphei", kConvert},
      {4, "ftypavif", kConvert},
      {4, "TFL3", "is a model; give the model first, then its inputs"},
      {0, "version https://git-lfs", "is a Git LFS pointer; fetch the real file with `git lfs pull`"},
      {0, "<", "is an HTML or XML page; download the file itself"},
  };
  if (bytes.empty()) return "is empty; copy it again";
  for (const auto& [offset, magic, explanation] : kKnown) {
    if (offset < bytes.size() && bytes.substr(offset).starts_with(magic)) return explanation;
  }
  return "is not a JPEG, PNG, WAV, .npy or .npz file; convert it to one of those";
}

Array one_string(std::string text, const Input& input) {
  const redpoll::Tensor tensor = input.tensor;
  const Dims declared = input.shape.value_or(Dims());
  if (std::ranges::any_of(declared, [](int64_t size) { return size != 1 && size != -1; })) {
    fail("input \"{}\" expects {}, not one string; save the strings as .npy", tensor.name(),
         describe(tensor.type(), declared));
  }
  return {.type = REDPOLL_STRING, .dims = Dims(declared.size(), 1), .strings = {std::move(text)}};
}

// From an archive for one input, or for all of them: then by name, or else by the order that numpy.savez keeps.
Array read_npz_array(std::string_view bytes, const std::string& path, redpoll::Runner& runner, size_t position,
                     bool serves_all, const Limits& limits) {
  const ZipReader archive(bytes, path);
  const std::vector<std::string> members = archive.names();
  const auto decode = [&](const std::string& member) {
    const std::string content = archive.read(member, limits), source = fmt::format("{} in {}", member, path);
    if (!content.starts_with(kNpyMagic)) fail("{} is not an array; save the inputs with numpy.savez", source);
    return decode_npy(content, source);
  };
  if (members.size() == 1 && (!serves_all || runner.input_count() == 1)) return decode(members[0]);
  if (!serves_all) fail("{} holds {} arrays; give it alone, or give one array for each input", path, members.size());
  const std::string_view name = runner.input_name(position);
  for (const std::string& member :
       {fmt::format("{}.npy", name), fmt::format("{}.npy", name.substr(0, name.rfind(':')))}) {
    if (std::ranges::count(members, member) > 0) return decode(member);
  }
  const std::string unnamed = fmt::format("arr_{}.npy", position);
  if (members.size() == runner.input_count() && std::ranges::count(members, unnamed) > 0) return decode(unnamed);
  fail(
      "{} has no array for input \"{}\", only [{}]; name the arrays after the inputs, or save just those, in order and "
      "without names",
      path, name, joined(members));
}

void feed_file(const std::string& path, size_t position, bool serves_all, Session& session,
               const InputArguments& arguments, std::optional<PlacedPicture>& first_picture, Notes& notes) {
  const redpoll::Tensor tensor = session.runner().input(position).value();
  Input input{session.file().model(), session.main_input(position), tensor, arguments,
              read_shapes(arguments.shapes, session.runner())[position]};
  // A GraphDef's placeholder without a shape looks like a scalar.
  if (!input.shape && (session.file().is_tflite() || !tensor.declared_dims().empty())) {
    input.shape.emplace(tensor.declared_dims().begin(), tensor.declared_dims().end());
  }
  const Limits& limits = session.file().arguments().limits;
  const bool takes_text = tensor.type() == REDPOLL_STRING;
  if (takes_text && !is_file(path)) {
    notes.add("input \"{}\": an argument that names no file is taken as the text", tensor.name());
    return write_tensor(tensor, one_string(path, input));
  }
  const std::string bytes = read_file(path);
  if (bytes.starts_with(kNpyMagic) || bytes.starts_with(kZipMagic)) {
    if (arguments.normalizes()) notes.add("--mean and --std apply to pictures only, not to {}", path);
    Array array = bytes.starts_with(kNpyMagic)
                      ? decode_npy(bytes, path)
                      : read_npz_array(bytes, path, session.runner(), position, serves_all, limits);
    write_tensor(tensor, fit_array(std::move(array), path, input, notes));
  } else if (takes_text) {
    notes.add("input \"{}\": a file's bytes are taken as one string", tensor.name());
    write_tensor(tensor, one_string(bytes, input));
  } else if (is_wav(bytes)) {
    write_tensor(tensor, fit_sound(decode_wav(bytes, path), path, input, notes));
  } else if (is_picture(bytes)) {
    Picture picture = decode_picture(bytes, path, limits);
    const redpoll_box place = write_picture(picture, input, notes);
    if (!first_picture) first_picture = {std::move(picture), place};
  } else {
    fail("{} {}", path, explain_unreadable(bytes));
  }
}

}  // namespace

void InputArguments::check() const {
  if (!std::ranges::all_of(mean, [](float x) { return std::isfinite(x); }) ||
      !std::ranges::all_of(stddev, [](float x) { return std::isnormal(x); })) {
    fail<UsageError>("--mean and --std take finite numbers, and --std can't be 0");
  }
}

std::vector<Files> group_into_runs(const Files& files, redpoll::Runner& runner) {
  if (files.size() == runner.input_count()) return {files};
  const auto is_npz = [](const std::string& path) { return file_start(path).starts_with(kZipMagic); };
  if (files.empty() || runner.input_count() == 0 || (runner.input_count() > 1 && !std::ranges::all_of(files, is_npz))) {
    std::string wanted;
    for (size_t i = 0; i < runner.input_count(); ++i) {
      const redpoll::Tensor tensor = runner.input(i).value();
      wanted += fmt::format("{} \"{}\" {}", i == 0 ? ":" : ",", runner.input_name(i),
                            describe(tensor.type(), tensor.declared_dims()));
    }
    fail<UsageError>("the model takes {} input file(s) but got {}; give one .npz, or a file for each input in order{}",
                     runner.input_count(), files.size(), wanted);
  }
  std::vector<Files> runs;
  for (const std::string& file : files) runs.push_back({file});
  return runs;
}

std::optional<PlacedPicture> feed_files(const Files& files, Session& session, const InputArguments& arguments,
                                        Notes& notes) {
  std::optional<PlacedPicture> first_picture;
  const bool serves_all = files.size() == 1;
  for (size_t i = 0; i < session.runner().input_count(); ++i) {
    feed_file(files[serves_all ? 0 : i], i, serves_all, session, arguments, first_picture, notes);
  }
  return first_picture;
}

}  // namespace cli
