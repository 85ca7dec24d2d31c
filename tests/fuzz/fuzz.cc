// The fuzzers, one for each parser, in one libFuzzer program:
//
//   fuzz --target=NAME [libFuzzer's flags] CORPUS
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "formats/gzip.h"
#include "formats/labels.h"
#include "formats/npy.h"
#include "formats/picture.h"
#include "formats/wav.h"
#include "formats/zip.h"
#include "fuzz/exercise.h"
#include "fuzz/tree.h"
#include "gpu/disk_cache.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace {

constexpr cli::Limits kFileLimits{.unpacked_mb = 4, .megapixels = 0.1};

// Tight, since a fuzzer learns more from many small runs.
redpoll::Options tight_limits() { return {{"memory_limit_mb", "16"}, {"deadline_ms", "100"}}; }

void fuzz_model(std::string_view file) {
  const auto model = redpoll::Model::load_memory(file.data(), file.size(), tight_limits());
  if (model) fuzz::run_model(*model, tight_limits(), std::hash<std::string_view>()(file));
}

void fuzz_metadata(std::string_view file) {
  const auto model = redpoll::Model::load_memory(file.data(), file.size(), tight_limits());
  if (model) fuzz::read_metadata(*model);
}

void fuzz_zip(std::string_view file) {
  const cli::ZipReader archive(file, "file");
  for (const std::string& name : archive.names()) archive.read(name, kFileLimits);
}

// An entry holds this version's fingerprint, so no corpus could; the input is laid over a true entry instead.
void fuzz_gpu_cache(std::string_view damage) {
  static const struct Folder {
    std::filesystem::path path = std::filesystem::temp_directory_path() / ("redpoll-cache-" + std::to_string(getpid()));
    Folder() { std::filesystem::create_directory(path); }
    ~Folder() { std::filesystem::remove_all(path); }
  } folder;
  const std::string content = "a driver's binary";
  rp::gpu::DiskCache cache({}, folder.path);
  cache.store("pipeline", "key", content);
  const std::filesystem::path path = std::filesystem::directory_iterator(folder.path)->path();
  std::string whole;
  std::getline(std::ifstream(path), whole, '\0');
  std::string entry = whole;
  if (!damage.empty()) entry.resize(damage.size());
  for (size_t i = 0; i < damage.size(); ++i) entry[i] ^= damage[i];
  std::ofstream(path) << entry;
  if (cache.load("pipeline", "key") != (entry == whole ? std::optional(content) : std::nullopt)) std::abort();
}

struct Target {
  std::string_view name;
  void (*test)(std::string_view file);
  bool changes_fields = false;
};

constexpr Target kTargets[] = {
    {"tflite", fuzz_model, true},
    {"graphdef", fuzz_model, true},
    {"metadata", fuzz_metadata},
    {"gpu_cache", fuzz_gpu_cache},
    {"zip", fuzz_zip},
    {"gzip", [](std::string_view file) { cli::gunzip(file, "file", kFileLimits); }},
    {"npy", [](std::string_view file) { cli::decode_npy(file, "file"); }},
    {"wav", [](std::string_view file) { cli::decode_wav(file, "file"); }},
    {"labels", [](std::string_view file) { cli::decode_labels(file, "file"); }},
    {"picture", [](std::string_view file) { cli::decode_picture(file, "file", kFileLimits); }},
};

const Target* target = nullptr;

std::string_view text_of(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

// 0 tells libFuzzer to try again.
size_t deliver(const std::string& file, uint8_t* out, size_t most) {
  return file.size() <= most ? file.copy(reinterpret_cast<char*>(out), most) : 0;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const Target& known : kTargets) {
    if (*count > 1 && (*arguments)[1] == "--target=" + std::string(known.name)) target = &known;
  }
  if (target != nullptr) return 0;
  for (const Target& known : kTargets) std::puts(known.name.data());
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    target->test(text_of(data, size));
  } catch (const std::runtime_error&) {  // How the command refuses a file.
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  fuzz::Random random(seed);
  if (!target->changes_fields || random() % 6 == 0) return LLVMFuzzerMutate(data, size, most);
  return deliver(fuzz::change_fields(text_of(data, size), {}, random), data, most);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor, size_t donor_size,
                                            uint8_t* out, size_t most, unsigned seed) {
  fuzz::Random random(seed);
  if (!target->changes_fields || random() % 3 != 0) return 0;
  return deliver(fuzz::change_fields(text_of(data, size), text_of(donor, donor_size), random), out, most);
}
