// Loads seeded, damaged copies of models by path, and runs them.
//
//   damaged_copies FIRST COUNT MODEL...
//
// Copy n depends only on n and the list of models. After a crash or a hang it is left in damaged-copy.bin.
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>

#include "formats/gzip.h"
#include "fuzz/exercise.h"
#include "fuzz/tree.h"

namespace {

constexpr const char* kCopyPath = "damaged-copy.bin";
constexpr unsigned kSecondsToHang = 120;

std::string read_model(const char* path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.view().starts_with(cli::kGzipMagic) ? cli::gunzip(content.view(), path, {}) : content.str();
}

std::string damage(std::string file, fuzz::Random& random) {
  const uint64_t how = random() % 10;
  if (how == 0) return file.substr(0, random() % file.size());
  if (how > 3) return fuzz::change_fields(file, {}, random);
  // Between a large file's two ends lie only weights.
  constexpr size_t kEnd = 32 << 10;
  do {
    const size_t distance = random() % std::min(file.size(), kEnd);
    file[random() % 2 == 0 ? distance : file.size() - 1 - distance] = static_cast<char>(random());
  } while (random() % 3 != 0);
  return file;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const size_t first = std::strtoul(argv[1], nullptr, 10);
  const size_t count = std::strtoul(argv[2], nullptr, 10);
  const redpoll::Options limits{{"memory_limit_mb", "2048"}, {"deadline_ms", "1000"}};
  size_t loaded = 0;
  size_t ran = 0;
  for (size_t copy = first; copy < first + count; ++copy) {
    fuzz::Random random(copy);
    const char* original = argv[3 + random() % static_cast<size_t>(argc - 3)];
    std::ofstream(kCopyPath, std::ios::binary) << damage(read_model(original), random);
    if (copy % 1000 == 0) std::fprintf(stderr, "copy %zu\n", copy);
    alarm(kSecondsToHang);
    const auto model = redpoll::Model::load_file(kCopyPath, limits);
    if (!model) continue;
    ++loaded;
    fuzz::read_metadata(*model);
    ran += fuzz::run_model(*model, limits, copy) ? 1 : 0;
  }
  std::remove(kCopyPath);
  std::printf("%zu damaged copies: %zu were refused on loading, %zu later, and %zu ran\n", count, count - loaded,
              loaded - ran, ran);
  return loaded > 0 && loaded < count ? 0 : 1;
}
