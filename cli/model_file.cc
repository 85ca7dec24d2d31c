#include "model_file.h"

#include "formats/gzip.h"
#include "support/failure.h"
#include "support/files.h"

namespace cli {

redpoll::Model ModelFile::load(const ModelArguments& arguments) {
  const std::string& path = arguments.path;
  if (!file_starts_with(path, kGzipMagic)) return redpoll::Model::load_file(path, arguments.options()).value();
  unpacked_ = gunzip(read_file(path), path);
  auto model = redpoll::Model::load_memory(unpacked_.data(), unpacked_.size(), arguments.options());
  if (!model) fail("{}, unpacked: {}", path, model.error().what());
  return std::move(model).value();
}

}  // namespace cli
