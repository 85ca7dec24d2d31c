#include "import/foreign_files.h"

#include <algorithm>

namespace rp {
namespace {

using namespace std::string_view_literals;

struct Mark {
  size_t offset;
  std::string_view bytes;
  const char* message;
};

constexpr char kWebPage[] =
    "it is an HTML page, not a model; the download gave a web page, so fetch the file from its raw or download link";
constexpr char kImage[] = "it is an image, not a model; give the model first and its input after it";
constexpr char kCompressed[] = "it is a compressed archive, not a model; unpack it and load the .tflite file inside";

constexpr char kSavedModel[] =
    "it is a SavedModel; convert its folder with tf.lite.TFLiteConverter.from_saved_model, or freeze a signature with "
    "convert_variables_to_constants_v2 and save that graph with tf.io.write_graph(..., as_text=False)";
constexpr char kTextGraph[] =
    "it is a GraphDef in text form (.pbtxt); read it with google.protobuf.text_format.Parse and save it with "
    "tf.io.write_graph(..., as_text=False)";

constexpr Mark kMarks[] = {
    {0, "version https://git-lfs",
     "it is a Git LFS pointer, not the model itself; run `git lfs pull` to fetch the model"},
    {0, "\x89HDF",
     "it is an HDF5 file, such as a Keras .h5 model; convert it with tf.lite.TFLiteConverter.from_keras_model"},
    {0, "\x1f\x8b",
     "it is compressed with gzip; unpack it with gunzip, or tar if it is an archive, and load the .tflite file"},
    {0,
     "\xfd"
     "7zXZ",
     kCompressed},
    {0, "BZh", kCompressed},
    {0, "\x28\xb5\x2f\xfd", kCompressed},
    {0, "7z\xbc\xaf", kCompressed},
    {257, "ustar", "it is a tar archive, not a model; unpack it and load the .tflite file inside"},
    {0, "\x89PNG", kImage},
    {0, "\xff\xd8\xff", kImage},
    {0, "\x93NUMPY", "it is a NumPy array, not a model; give the model first and its input after it"},
    {0, "\x08\x01\x12", kSavedModel},
    {0, "saved_model_schema_version", kSavedModel},
    {0, "GGUF", "it is a GGUF model, which is for llama.cpp; export the original model as .tflite"},
    {8, "{\"", "it is a safetensors file, which holds weights without a graph; export the model as .tflite"},
    {0, "\x80\x02", "it is a Python pickle, such as a PyTorch checkpoint; convert the model with ai-edge-torch"},
    {4, "ET1", "it is an ExecuTorch program; convert the PyTorch model with ai-edge-torch instead"},
    {4, "ORTM", "it is an ONNX Runtime model; convert the ONNX model to .tflite, with onnx2tf for instance"},
    {0, "LITERTLM", "it is a LiteRT-LM bundle, not a single model; extract the .tflite model from it"},
};

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

const char* describe_zip(std::string_view file) {
  constexpr size_t kDirectorySize = size_t{64} << 10;
  const std::string_view directory = file.substr(file.size() - std::min(file.size(), kDirectorySize));
  if (contains(directory, "model.weights.h5")) {
    return "it is a Keras model in a zip archive; convert it with tf.lite.TFLiteConverter.from_keras_model";
  }
  if (contains(directory, "data.pkl")) return "it is a PyTorch model in a zip archive; convert it with ai-edge-torch";
  return "it is a zip archive, not a model; unzip it and load the .tflite file inside";
}

// An ONNX model starts with its small IR version, as protobuf field 1, and goes on with the producer or the graph.
// A SavedModel starts alike, but with version 1.
bool is_onnx(std::string_view file) {
  constexpr char kHighestVersion = 32;
  return file.size() > 2 && file[0] == '\x08' && file[1] >= 2 && file[1] <= kHighestVersion &&
         contains("\x12\x1a\x22\x28\x32\x3a", file.substr(2, 1));
}

const char* describe_markup(std::string_view start) {
  if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
  start.remove_prefix(std::min(start.size(), start.find_first_not_of(" \t\r\n")));
  if (std::ranges::any_of(start, [](char c) { return static_cast<uint8_t>(c) < '\t'; })) return nullptr;
  if (start.starts_with("<?xml"))
    return "it is XML, not a model; the download probably failed, so read it and try again";
  if (start.starts_with("node {") || contains(start, "\nnode {")) return kTextGraph;
  if (start.starts_with('<')) return kWebPage;
  if (start.starts_with('{')) {
    return "it is JSON, not a model; if it describes a Keras or TensorFlow.js model, convert that to .tflite";
  }
  return nullptr;
}

const char* describe(std::string_view file) {
  if (file.empty()) return "it is empty; download or export the model again";
  for (const Mark& mark : kMarks) {
    if (file.size() > mark.offset && file.substr(mark.offset).starts_with(mark.bytes)) return mark.message;
  }
  // MediaPipe's .task bundles pad the start of their zip.
  if (contains(file.substr(0, 8), "PK\x03\x04"sv)) return describe_zip(file);
  if (is_onnx(file)) return "it is an ONNX model; convert it to .tflite, with onnx2tf for instance";
  if (file.size() < 8) return "it is too short to be a model, and probably truncated; download or export it again";
  return describe_markup(file.substr(0, 256));
}

}  // namespace

Status refuse_foreign_file(Bytes bytes) {
  const char* message = describe({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return message != nullptr ? invalid_model("{}", message) : Status();
}

Status refuse_foreign_folder(const char* path) {
  const auto holds = [&](const char* name) { return file_exists(format("{}/{}", path, name).c_str()); };
  return holds("saved_model.pb") || holds("saved_model.pbtxt") ? invalid_model("{}", kSavedModel) : Status();
}

}  // namespace rp
