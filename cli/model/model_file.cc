#include "model/model_file.h"

#include <algorithm>

#include "formats/gzip.h"
#include "formats/zip.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace cli {
namespace {

// A .tflite file may end in an archive, but never starts with one.
bool is_bundle(std::string_view start) {
  return start.substr(0, kLongestPadding + kZipMagic.size()).find(kZipMagic) != start.npos;
}

// `wanted` is a member's name, with slashes between those of nested bundles. Gives nothing if no member is a model.
std::optional<std::string> read_member(std::string_view bytes, const std::string& path, const std::string& wanted,
                                       const std::string& prefix, const Limits& limits) {
  constexpr ptrdiff_t kDeepestNesting = 8;
  if (std::ranges::count(prefix, '/') > kDeepestNesting)
    fail("the bundles in {} nest too deeply; unzip it first", path);
  const ZipReader archive(bytes, path);
  std::vector<std::string> models, shown;
  std::optional<std::string> chosen;
  for (const std::string& name : archive.names()) {
    if (prefix + name == wanted || wanted.starts_with(prefix + name + '/')) chosen = name;
    if (!name.ends_with(".tflite") && !name.ends_with(".pb") && !name.ends_with(".task")) continue;
    models.push_back(name);
    shown.push_back(prefix + name);
  }
  const bool is_named = wanted.size() > prefix.size();
  if (!is_named && models.empty()) return {};
  if (!is_named && models.size() == 1) chosen = models[0];
  if (!chosen) {
    fail<UsageError>("{} {}; choose one with --member: {}", path,
                     is_named ? fmt::format("has no model \"{}\"", wanted) : "holds several models", joined(shown));
  }
  std::string content = archive.read(*chosen, limits);
  if (is_bundle(content)) return read_member(content, path, wanted, prefix + *chosen + '/', limits);
  return content;
}

}  // namespace

redpoll::Options ModelArguments::options() const {
  redpoll_options* created = nullptr;
  if (redpoll_options_create(&created) != REDPOLL_OK) throw std::bad_alloc();
  const std::unique_ptr<redpoll_options, void (*)(redpoll_options*)> trial(created, redpoll_options_free);
  const std::pair<const char*, std::string> given[] = {{"backend", backend},
                                                       {"threads", std::to_string(threads)},
                                                       {"device", device},
                                                       {"precision", precision},
                                                       {"fp32_operators", fp32_operators},
                                                       {"priorities", priorities},
                                                       {"usage", usage},
                                                       {"cache_dir", cache_dir},
                                                       {"fallback", no_fallback ? "false" : ""},
                                                       {"input_names", input_names},
                                                       {"output_names", output_names}};
  redpoll::Options result;
  for (const auto& [name, value] : given) {
    if (value.empty()) continue;
    if (redpoll_options_set(trial.get(), name, value.c_str()) != REDPOLL_OK)
      fail<UsageError>("{}", redpoll_last_error());
    result.set(name, value);
  }
  return result;
}

std::string_view ModelFile::bytes() const {
  size_t size = 0;
  const void* data = redpoll_model_bytes(model_.handle(), &size);
  return {static_cast<const char*>(data), size};
}

redpoll::Model ModelFile::load() {
  const std::string &path = arguments_.path, &member = arguments_.member;
  const redpoll::Options options = arguments_.options();
  const std::string start = file_start(path);
  std::optional<std::string> content;
  if (is_bundle(start)) {
    content = read_member(read_file(path), path, member, "", arguments_.limits);
  } else if (!member.empty() && !start.empty()) {
    fail<UsageError>("{} is not a .task or zip file; leave out --member", path);
  } else if (start.starts_with(kGzipMagic)) {
    content = gunzip(read_file(path), path, arguments_.limits);
  }
  if (!content) return redpoll::Model::load_file(path, options).value();
  unpacked_ = std::move(*content);
  auto model = redpoll::Model::load_memory(unpacked_.data(), unpacked_.size(), options);
  if (!model) fail("the model in the {} file {}: {}", is_bundle(start) ? "zip" : "gzip", path, model.error().what());
  return std::move(model).value();
}

}  // namespace cli
