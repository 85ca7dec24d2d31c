#include "import/tensorflow/node_reader.h"
#include "import/tflite/flexbuffer.h"
#include "import/tflite/host_readers.h"
#include "ops/audio.h"
#include "ops/control_flow.h"
#include "ops/hash_table.h"
#include "ops/resource_variable.h"
#include "ops/tokens.h"

namespace rp::tflite {
namespace {

ops::Seeds read_seeds(const OperatorReader& r) {
  enum { kFirst, kSecond };
  const Table options = r.options(OptionsType::kRandom);
  return {options.get<int64_t>(kFirst), options.get<int64_t>(kSecond)};
}

// Old files declare handles as int32.
Status finish_handle(OperatorReader& r, ops::ResourceHandle op) {
  r.declare_output(0, DataType::kResource);
  return r.finish(std::move(op));
}

}  // namespace

Status read_while(OperatorReader& r, OptionsType type) {
  enum { kCondition, kBody };
  const Table options = r.options(type);
  return r.finish(ops::While(options.get<int32_t>(kCondition), options.get<int32_t>(kBody)));
}

Status read_if(OperatorReader& r) {
  enum { kThen, kElse };
  const Table options = r.options(OptionsType::kIf);
  return r.finish(
      ops::Branch(ops::Branch::Selector::kTruth, {options.get<int32_t>(kElse), options.get<int32_t>(kThen)}));
}

Status read_case(OperatorReader& r) {
  enum { kBranches };
  std::vector<int> graphs = r.options(OptionsType::kStablehloCase).array<int32_t>(kBranches).to_vector();
  if (graphs.empty()) return invalid_model("it has no branches; export the model again");
  return r.finish(ops::Branch(ops::Branch::Selector::kIndex, std::move(graphs)));
}

Status read_call_once(OperatorReader& r) {
  enum { kGraph };
  return r.finish(ops::CallOnce(r.options(OptionsType::kCallOnce).get<int32_t>(kGraph)));
}

Status read_composite(OperatorReader& r) {
  enum { kName, kDecomposition };
  return r.finish(ops::Call(r.options(OptionsType::kStablehloComposite).get<int32_t>(kDecomposition)));
}

Status read_variable_handle(OperatorReader& r) {
  enum { kContainer, kName };
  const Table options = r.options(OptionsType::kVarHandle);
  return finish_handle(r, ops::ResourceHandle::of_variable(options.text(kContainer), options.text(kName)));
}

Status read_table_handle(OperatorReader& r) {
  enum { kId };
  return finish_handle(r,
                       ops::ResourceHandle(format("table {}", r.options(OptionsType::kHashtable).get<int32_t>(kId))));
}

Status read_table_size(OperatorReader& r) {
  ops::TableSize op;
  op.shape = {1};
  return r.finish(std::move(op));
}

Status read_random(OperatorReader& r, ops::Random::Distribution distribution) {
  ops::Random op;
  op.distribution = distribution;
  op.seeds = read_seeds(r);
  return r.finish(std::move(op));
}

Status read_multinomial(OperatorReader& r) {
  ops::Multinomial op;
  op.seeds = read_seeds(r);
  return r.finish(std::move(op));
}

Status read_skip_gram(OperatorReader& r) {
  enum { kWidth, kMostSkipped, kIncludesShorter };
  const Table options = r.options(OptionsType::kSkipGram);
  ops::SkipGrams op;
  op.width = options.get<int32_t>(kWidth);
  op.most_skipped = options.get<int32_t>(kMostSkipped);
  op.includes_shorter = options.flag(kIncludesShorter);
  return r.finish(std::move(op));
}

Status read_lsh_projection(OperatorReader& r) {
  enum { kType };
  enum { kSparse = 1, kDense };
  const int type = r.options(OptionsType::kLshProjection).get<int8_t>(kType);
  if (type != kSparse && type != kDense) return invalid_model("it is neither sparse nor dense; export the model again");
  ops::LshProjection op;
  op.sparse = type == kSparse;
  return r.finish(std::move(op));
}

Status read_spectrogram(OperatorReader& r) {
  Bytes bytes;
  RP_TRY(r.custom_options(bytes));
  const FlexValue map = FlexValue::root(bytes);
  ops::Spectrogram op;
  op.window = map.find("window_size").integer();
  op.stride = map.find("stride").integer();
  op.squared = map.find("magnitude_squared").integer() != 0;
  return r.finish(op);
}

Status read_mfcc(OperatorReader& r) {
  Bytes bytes;
  RP_TRY(r.custom_options(bytes));
  const FlexValue map = FlexValue::root(bytes);
  ops::Mfcc op;
  // TensorFlow Lite reads the two limits as integers.
  op.lowest_hertz = map.find("lower_frequency_limit").integer();
  op.highest_hertz = map.find("upper_frequency_limit").integer();
  op.bands = map.find("filterbank_channel_count").integer();
  op.coefficients = map.find("dct_coefficient_count").integer();
  return r.finish(op);
}

Status read_flex(OperatorReader& r) {
  enum { kName, kNode };
  Bytes bytes;
  RP_TRY(r.custom_options(bytes));
  tensorflow::NodeDef node(FlexValue::root(bytes)[kNode].text());
  // The operator's code is what counts: a node need not repeat its kind.
  node.op = std::string_view(r.code.name).substr(std::string_view("Flex").size());
  if (!node.well_formed()) return invalid_model("its TensorFlow attributes are damaged; export the model again");
  return tensorflow::NodeReader(r, node).read();
}

}  // namespace rp::tflite
