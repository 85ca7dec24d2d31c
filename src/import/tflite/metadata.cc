#include "import/tflite/metadata.h"

#include <cmath>

#include "import/tflite/flatbuffer.h"
#include "import/tflite/packed_files.h"

namespace rp::tflite {
namespace {

// Field positions and enum values of the metadata's own schema.
constexpr int kModelSubgraphs = 3;
constexpr int kSubgraphInputs = 2, kSubgraphOutputs = 3;
constexpr int kTensorContent = 3, kTensorProcessUnits = 4, kTensorFiles = 6;
constexpr int kContentType = 0, kContentProperties = 1;
constexpr int kAudioSampleRate = 0;
constexpr int kUnitType = 0, kUnitOptions = 1;
constexpr int kNormalizationMean = 0, kNormalizationStddev = 1;
constexpr int kFileName = 0, kFileType = 2;
constexpr uint8_t kNormalizationUnit = 1;
constexpr uint8_t kAudioContent = 4;
constexpr uint8_t kAxisLabelsFile = 2, kValueLabelsFile = 3;

constexpr std::string_view kEntryName = "TFLITE_METADATA";
constexpr struct {
  const char* name;
  int field;
} kProperties[] = {{"name", 0}, {"description", 1}, {"version", 2}, {"author", 4}, {"license", 5}};

std::string_view entry_of(const Module& module, std::string_view name) {
  for (const MetadataEntry& entry : module.metadata) {
    if (entry.name == name) return {reinterpret_cast<const char*>(entry.content.data()), entry.content.size()};
  }
  return {};
}

// A copy, since the entry need not be aligned. Empty if the model has none.
std::vector<std::byte> metadata_of(const Module& module) {
  const Bytes content = std::as_bytes(std::span(entry_of(module, kEntryName)));
  return {content.begin(), content.end()};
}

Table tensor_table(FlatBuffer& metadata, int side, size_t position) {
  const std::vector<Table> subgraphs = metadata.root().tables(kModelSubgraphs);
  if (subgraphs.empty()) return {};
  const std::vector<Table> tensors = subgraphs[0].tables(side);
  return position < tensors.size() ? tensors[position] : Table();
}

Status check_intact(const FlatBuffer& metadata) {
  return metadata.damaged() ? invalid_model("the model's metadata is damaged; write it again") : Status();
}

Status check_normalization(const Array<float>& values, bool divides, size_t channels) {
  const char* name = divides ? "standard deviation" : "mean";
  if (values.size() != 1 && values.size() != channels) {
    return invalid_model("the model's metadata has {} values of the {} for {} channels; write it again", values.size(),
                         name, channels);
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i]) || (divides && values[i] == 0)) {
      return invalid_model("the model's metadata has a {} of {}; write it again", name, values[i]);
    }
  }
  return {};
}

void spread(const Array<float>& values, std::span<float> channels) {
  for (size_t i = 0; i < channels.size(); ++i) channels[i] = values[values.size() == 1 ? 0 : i];
}

}  // namespace

Status read_normalization(const Module& module, size_t input, std::span<float> mean, std::span<float> stddev,
                          bool& found) {
  found = false;
  const std::vector<std::byte> content = metadata_of(module);
  if (content.empty()) return {};
  FlatBuffer metadata(content);
  for (const Table& unit : tensor_table(metadata, kSubgraphInputs, input).tables(kTensorProcessUnits)) {
    if (unit.get<uint8_t>(kUnitType) != kNormalizationUnit) continue;
    const Table options = unit.table(kUnitOptions);
    const Array<float> means = options.array<float>(kNormalizationMean);
    const Array<float> stddevs = options.array<float>(kNormalizationStddev);
    RP_TRY(check_intact(metadata));
    RP_TRY(check_normalization(means, false, mean.size()));
    RP_TRY(check_normalization(stddevs, true, stddev.size()));
    spread(means, mean);
    spread(stddevs, stddev);
    found = true;
    break;
  }
  return check_intact(metadata);
}

Status read_sample_rate(const Module& module, size_t input, uint32_t& rate) {
  rate = 0;
  const std::vector<std::byte> content = metadata_of(module);
  if (content.empty()) return {};
  FlatBuffer metadata(content);
  const Table kind = tensor_table(metadata, kSubgraphInputs, input).table(kTensorContent);
  if (kind.get<uint8_t>(kContentType) == kAudioContent)
    rate = kind.table(kContentProperties).get<uint32_t>(kAudioSampleRate);
  return check_intact(metadata);
}

Status read_property(const Module& module, std::string_view name, std::string_view& value) {
  value = entry_of(module, name);
  const std::vector<std::byte> content = metadata_of(module);
  for (const auto& property : kProperties) {
    if (name != property.name || content.empty()) continue;
    FlatBuffer metadata(content);
    if (const std::string_view text = metadata.root().text(property.field); !text.empty()) {
      const ptrdiff_t offset = reinterpret_cast<const std::byte*>(text.data()) - content.data();
      value = {entry_of(module, kEntryName).data() + offset, text.size()};
    }
    return check_intact(metadata);
  }
  return {};
}

Status read_labels(const Module& module, Bytes model, size_t output, std::string_view& labels) {
  labels = {};
  const std::vector<std::byte> content = metadata_of(module);
  if (content.empty()) return {};
  FlatBuffer metadata(content);
  for (const Table& file : tensor_table(metadata, kSubgraphOutputs, output).tables(kTensorFiles)) {
    const auto type = file.get<uint8_t>(kFileType);
    if (type != kAxisLabelsFile && type != kValueLabelsFile) continue;
    RP_TRY(find_packed_file(model, file.text(kFileName), labels));
    break;
  }
  return check_intact(metadata);
}

}  // namespace rp::tflite
