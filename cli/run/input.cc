#include "run/input.h"

#include <algorithm>
#include <filesystem>

#include "formats/npy.h"
#include "support/failure.h"
#include "support/files.h"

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
      {0, "PK\3\4", "is a zip or .npz archive; save each input with numpy.save"},
      {4, "TFL3", "is a model; give the model first, then its inputs"},
      {0, "version https://git-lfs", "is a Git LFS pointer; fetch the real file with `git lfs pull`"},
      {0, "<", "is an HTML or XML page; download the file itself"},
  };
  if (bytes.empty()) return "is empty; copy it again";
  for (const auto& [offset, magic, explanation] : kKnown) {
    if (offset < bytes.size() && bytes.substr(offset).starts_with(magic)) return explanation;
  }
  return "is not a JPEG, PNG, WAV or .npy file; convert it to one of those";
}

Array one_string(std::string text, redpoll::Tensor tensor) {
  const std::span<const int64_t> declared = tensor.declared_dims();
  if (std::ranges::any_of(declared, [](int64_t size) { return size != 1 && size != -1; })) {
    fail("input \"{}\" expects {}, not one string; save the strings as .npy", tensor.name(),
         describe(tensor.type(), declared));
  }
  return {.type = REDPOLL_STRING, .dims = Dims(declared.size(), 1), .strings = {std::move(text)}};
}

}  // namespace

FileKind feed_file(const std::string& path, const Input& input, const Normalization& requested, Notes& notes) {
  const bool takes_text = input.tensor.type() == REDPOLL_STRING;
  std::error_code ignored;
  if (takes_text && (!std::filesystem::exists(path, ignored) || std::filesystem::is_directory(path, ignored))) {
    notes.add("input \"{}\": an argument that names no file is taken as the text", input.tensor.name());
    write_tensor(input.tensor, one_string(path, input.tensor));
    return FileKind::kArray;
  }
  const std::string bytes = read_file(path);
  if (takes_text && !bytes.starts_with(kNpyMagic)) {
    notes.add("input \"{}\": a file's bytes are taken as one string", input.tensor.name());
    write_tensor(input.tensor, one_string(bytes, input.tensor));
    return FileKind::kArray;
  }
  if (is_wav(bytes)) {
    write_tensor(input.tensor, fit_sound(decode_wav(bytes, path), path, input.tensor, notes));
    return FileKind::kArray;
  }
  if (is_picture(bytes)) {
    write_tensor(input.tensor, fit_picture(decode_picture(bytes, path), input, requested, notes));
    return FileKind::kPicture;
  }
  if (!bytes.starts_with(kNpyMagic)) fail("{} {}", path, explain_unreadable(bytes));
  if (requested.given()) notes.add("--mean and --std apply to pictures only, not to {}", path);
  write_tensor(input.tensor, fit_array(decode_npy(bytes, path), path, input.tensor, notes));
  return FileKind::kArray;
}

}  // namespace cli
