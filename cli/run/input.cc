#include "run/input.h"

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
  return "is not a JPEG, PNG or .npy file; convert it to one of those";
}

}  // namespace

FileKind feed_file(const std::string& path, const Input& input, const Normalization& requested, Notes& notes) {
  const std::string bytes = read_file(path);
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
