#include "import/tflite/subgraph.h"

#include "base/watch.h"
#include "import/tflite/compressed.h"
#include "import/tflite/operator_reader.h"
#include "import/tflite/operator_table.h"
#include "import/tflite/tensors.h"
#include "ops/conversion.h"
#include "ops/elementwise.h"
#include "ops/identity.h"
#include "ops/resource_variable.h"
#include "ops/variable_tensors.h"
#include "selection/kept.h"
#include "selection/require.h"

namespace rp::tflite {
namespace {

class SubgraphReader {
 public:
  SubgraphReader(const ModelFile& file, const ImportOptions& options, size_t index, Module& module)
      : file_(file),
        options_(options),
        index_(index),
        module_(module),
        graph_(module.graphs[index]),
        table_(file.subgraphs()[index]),
        tensors_(table_.tables(SubgraphField::kTensors)),
        current_(tensors_.size(), kNoValue) {}

  Status read() {
    graph_.name = table_.text(SubgraphField::kName);
    RP_TRY(read_tensors());
    RP_TRY(read_indices(table_, SubgraphField::kInputs, false, graph_.inputs));
    for (const ValueId input : graph_.inputs) {
      define(input);
      graph_.value(input).data = nullptr;  // Some old converters gave inputs a buffer of zeros.
    }
    for (const Table& op : table_.tables(SubgraphField::kOperators)) RP_TRY(read_operator(op));
    RP_TRY(read_indices(table_, SubgraphField::kOutputs, false, graph_.outputs));
    RP_TRY(check_outputs());
    RP_TRY(resolve(graph_.outputs));
    if (kKeeps<Part::kVariables> && !variables_.empty()) keep_variables();
    return {};
  }

 private:
  Status within_tensor(Status status, ValueId id) const {
    return status.ok() ? Status()
                       : std::move(status).within(format("tensor {} ({})", id, Quoted{graph_.value(id).name}));
  }

  Status read_tensors() {
    graph_.values.resize(graph_.file_values = tensors_.size());
    for (ValueId id = 0; static_cast<size_t>(id) < tensors_.size(); ++id) {
      RP_TRY(check_interrupt());
      graph_.value(id).file_index = id;
      RP_TRY(within_tensor(read_tensor(file_, tensors_[static_cast<size_t>(id)], graph_.value(id)), id));
    }
    return {};
  }

  Status read_indices(const Table& table, int field, bool optional, std::vector<ValueId>& ids) const {
    ids = table.array<int32_t>(field).to_vector();
    for (const ValueId id : ids) {
      if (static_cast<size_t>(id) >= tensors_.size() && !(optional && id == kNoValue)) {
        return invalid_model("tensor {} is named, but the graph has {}; export the model again", id, tensors_.size());
      }
    }
    return {};
  }

  bool is_variable(ValueId id) const {
    return tensors_[static_cast<size_t>(id)].flag(TensorField::kIsVariable) && !graph_.value(id).constant();
  }

  void define(ValueId id) { current_[static_cast<size_t>(id)] = id; }

  // Replaces each of the file's tensors by the value that operators read in its place.
  Status resolve(std::vector<ValueId>& ids) {
    for (ValueId& id : ids) {
      if (id == kNoValue) continue;
      ValueId& current = current_[static_cast<size_t>(id)];
      if (current == kNoValue) RP_TRY(within_tensor(prepare(current = id), id));
      id = current;
    }
    return {};
  }

  // On the first use of a tensor that nothing has written.
  Status prepare(ValueId& id) {
    Value& value = graph_.value(id);
    if (is_variable(id)) {
      RP_REQUIRE(Part::kVariables);
      variables_.push_back(id);
      return is_real(value.type.data)
                 ? Status()
                 : unsupported("a variable tensor can't be {}; use a resource variable", value.type.data);
    }
    // The file can't tell an empty constant from a tensor without data.
    if (!value.constant()) return value.elements() == 0 ? allocate_storage(value) : Status();
    const Table quantization = tensors_[static_cast<size_t>(id)].table(TensorField::kQuantization);
    if (!needs_expanding(value, quantization)) return {};
    RP_REQUIRE(Part::kCompressedWeights);
    Value expanded;
    RP_TRY(expand(graph_, value, quantization, expanded));
    id = graph_.add_value(std::move(expanded));
    return {};
  }

  // Takes weights that need no expanding out of the operator's inputs, and gives them as bytes.
  Status set_blocks_aside(OperatorReader& reader, ValueId& bytes) {
    const auto is_float32_or_absent = [&](size_t input) {
      return reader.in(input) == kNoValue || reader.input_value(input)->type.data == DataType::kFloat32;
    };
    if (!kKeeps<Part::kCompressedWeights> || reader.code.name != "FULLY_CONNECTED" || find_custom(reader) != nullptr ||
        reader.in(1) == kNoValue || !is_float32_or_absent(0) || !is_float32_or_absent(2)) {
      return {};
    }
    Value weights = *reader.input_value(1);
    reader.block_scales = find_block_scales(
        graph_, weights, tensors_[static_cast<size_t>(reader.in(1))].table(TensorField::kQuantization));
    if (reader.block_scales == kNoValue) return {};
    RP_REQUIRE(Part::kCompressedWeights);
    weights.type = DataType::kUint8;
    weights.declared_shape = weights.shape = weights.shape.with(1, weights.shape[1] / 2);
    weights.file_index = -1;
    bytes = graph_.add_value(std::move(weights));
    reader.inputs[1] = kNoValue;
    return {};
  }

  Status read_operator(const Table& op) {
    const OperatorCode* code = nullptr;
    RP_TRY(check_interrupt());
    RP_TRY(file_.find_code(op, code));
    graph_.sources.push_back({code->name});
    OperatorReader reader(file_, module_, graph_, op, *code);
    Status status = read_nodes(op, reader);
    return status.ok() ? Status()
                       : std::move(status).within(graph_.describe_source(static_cast<int>(graph_.sources.size()) - 1));
  }

  const CustomReader* find_custom(const OperatorReader& reader) const {
    for (const auto& custom : options_.custom_readers) {
      if (reader.code.name == custom->name) return custom.get();
    }
    return nullptr;
  }

  Status translate(OperatorReader& reader) const {
    const CustomReader* custom = find_custom(reader);
    if (custom == nullptr) return reader.read();
    Bytes bytes;
    RP_TRY(reader.custom_options(bytes));
    return custom->read(reader, bytes);
  }

  Status read_nodes(const Table& op, OperatorReader& reader) {
    RP_TRY(read_indices(op, OperatorField::kInputs, true, reader.inputs));
    RP_TRY(read_indices(op, OperatorField::kOutputs, false, reader.outputs));
    graph_.sources.back().inputs = reader.inputs;
    graph_.sources.back().outputs = reader.outputs;
    ValueId blocks = kNoValue;
    RP_TRY(set_blocks_aside(reader, blocks));
    RP_TRY(resolve(reader.inputs));
    if (blocks != kNoValue) reader.inputs[1] = blocks;
    for (ValueId& output : reader.outputs) {
      define(output);
      if (!is_packed(graph_.value(output).type.data)) continue;
      RP_REQUIRE(Part::kCompressedWeights);
      output = graph_.add_value(unpacked(graph_.value(output)));
    }
    const std::vector<ValueId> results = reader.outputs;
    RP_TRY(translate(reader));
    for (size_t i = 0; kKeeps<Part::kCompressedWeights> && i < results.size(); ++i) {
      if (const ValueId id = graph_.sources.back().outputs[i]; id != results[i]) narrow(reader, id, results[i]);
    }
    for (const auto& [input, value] : reader.replacements()) {
      const ValueId id = graph_.sources.back().inputs[input];
      if (is_variable(id)) current_[static_cast<size_t>(id)] = value;
    }
    return {};
  }

  // A computed tensor of a type narrower than a byte is held as int8, within that type's range.
  void narrow(OperatorReader& reader, ValueId id, ValueId result) {
    const IntegerRange range = integer_range(graph_.value(id).type.data);
    ops::Cast stored;
    stored.type = DataType::kInt8;
    ops::Clip clip;
    clip.range = {static_cast<float>(range.min), static_cast<float>(range.max)};
    const ValueId clipped = reader.apply(clip, {reader.apply(stored, {result})});
    const ValueId held = current_[static_cast<size_t>(id)] = graph_.add_value(unpacked(graph_.value(id)));
    reader.add_node(share(ops::Identity()), {clipped}, {held});
  }

  // Only an input that passes straight through stays packed.
  Status check_outputs() const {
    for (const ValueId id : graph_.outputs) {
      const DataType type = graph_.value(id).type.data;
      if (!is_packed(type) || current_[static_cast<size_t>(id)] == id) continue;
      return within_tensor(unsupported("a graph's output can't be {}; cast it to int8 in the model", type), id);
    }
    return {};
  }

  void keep_variables() {
    ops::ResourceHandle find(format("variable tensors of graph {}", index_));
    const ValueId handle = graph_.add_value({});
    ops::LoadVariables load;
    std::vector<ValueId> stored{handle};
    for (const ValueId id : variables_) {
      load.variables.push_back(graph_.value(id));
      stored.push_back(current_[static_cast<size_t>(id)]);
    }
    graph_.nodes.insert(graph_.nodes.begin(),
                        {{share(std::move(find)), {}, {handle}}, {share(std::move(load)), {handle}, variables_}});
    graph_.nodes.push_back({share(ops::StoreVariables()), std::move(stored)});
  }

  const ModelFile& file_;
  const ImportOptions& options_;
  size_t index_;
  Module& module_;
  Graph& graph_;
  Table table_;
  std::vector<Table> tensors_;
  std::vector<ValueId> current_;  // For each tensor of the file; kNoValue until it is first written or read.
  std::vector<ValueId> variables_;
};

}  // namespace

Status read_subgraph(const ModelFile& file, const ImportOptions& options, size_t index, Module& module) {
  Status status = SubgraphReader(file, options, index, module).read();
  return status.ok() || index == 0 ? std::move(status) : std::move(status).within(format("graph {}", index));
}

}  // namespace rp::tflite
