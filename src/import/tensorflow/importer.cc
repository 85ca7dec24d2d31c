#include "import/tensorflow/importer.h"

#include <algorithm>

#include "import/tensorflow/outputs.h"
#include "import/tensorflow/translator.h"
#include "ops/identity.h"

namespace rp::tensorflow {
namespace {

struct GraphField {
  enum { kNode = 1, kLibrary, kOldVersion, kVersions };
};

Message message_of(Bytes bytes) { return Message({reinterpret_cast<const char*>(bytes.data()), bytes.size()}); }

struct Port {
  std::string name;
  Endpoint tensor;
};

class GraphImporter {
 public:
  GraphImporter(const ImportOptions& options, Module& module)
      : options_(options), translation_{module, options.limits} {}

  Status import(Bytes bytes) {
    RP_TRY(read_file(bytes));
    for (const std::string& name : options_.input_names) RP_TRY(add_port(name, "input", inputs_));
    for (const std::string& name : options_.output_names) RP_TRY(add_port(name, "output", outputs_));
    if (outputs_.empty()) list_sinks();
    std::vector<int> arguments;
    for (const Port& input : inputs_) arguments.push_back(flow_.add_argument(input.name, input.tensor));
    RP_TRY(find_roots());

    std::deque<Graph> graphs;
    Scope scope(graphs, "main");
    Translator translator(translation_, flow_, scope);
    if (inputs_.empty()) list_placeholders(arguments);
    for (size_t i = 0; i < inputs_.size(); ++i) RP_TRY(add_input(inputs_[i], arguments[i], scope, translator));
    RP_TRY(translator.translate(roots_));
    for (const Port& output : outputs_) RP_TRY(add_output(output, scope, translator));
    for (Graph& graph : graphs) {
      for (ValueId id = 0; Value & value : graph.values) value.file_index = id++;
      graph.file_values = graph.values.size();
      translation_.module.graphs.push_back(std::move(graph));
    }
    return {};
  }

 private:
  Status read_file(Bytes bytes) {
    enum { kFunction = 1, kSignature = 1, kName = 1 };
    constexpr int64_t kLeastWork = int64_t{1} << 19;
    const Message file = message_of(bytes);
    if (!file.well_formed()) {
      return invalid_model("this GraphDef of {} bytes is truncated or damaged; download or export it again",
                           bytes.size());
    }
    translation_.work_left = kLeastWork + std::ssize(bytes);
    for (const Field& field : file) {
      if (field.number == GraphField::kNode) RP_TRY(flow_.add_node(field.bytes));
      if (field.number != GraphField::kLibrary) continue;
      for (const Field& entry : Message(field.bytes)) {
        const Message function(entry.bytes);
        if (entry.number == kFunction) translation_.functions.emplace(function.child(kSignature).text(kName), function);
      }
    }
    return {};
  }

  Status add_port(const std::string& name, const char* kind, std::vector<Port>& ports) const {
    Endpoint tensor;
    if (!flow_.find(name, tensor).ok() || tensor.port == Endpoint::kControl) {
      return invalid_argument("the graph has no tensor {} to be an {}; name a node, with \":1\" for its second output",
                              Quoted{name}, kind);
    }
    const auto same = [&](const Port& port) { return port.tensor == tensor; };
    if (&ports == &inputs_ && std::ranges::any_of(ports, same)) {
      return invalid_argument("input {} is named twice; name it once", Quoted{name});
    }
    ports.push_back({name, tensor});
    return {};
  }

  // The operators whose results nothing reads.
  void list_sinks() {
    std::vector<bool> is_read(flow_.nodes.size());
    for (const FlowNode& node : flow_.nodes) {
      Endpoint input;
      for (const std::string_view name : node.def.inputs()) {
        if (flow_.find(name, input).ok()) is_read[static_cast<size_t>(input.node)] = true;
      }
    }
    for (int index = 0; index < std::ssize(is_read); ++index) {
      const FlowNode& node = flow_.node(index);
      const bool may_be_output = node.role == Role::kOperator || node.role == Role::kMerge ||
                                 (node.role >= Role::kAlias && node.role <= Role::kWhile);
      if (is_read[static_cast<size_t>(index)] || !may_be_output) continue;
      if (node.entry == nullptr || output_count(*node.entry, node.def) > 0) {
        outputs_.push_back({std::string(node.def.name), {index, 0}});
      }
    }
  }

  // The outputs, after whatever fills the tables that they use: TensorFlow has the caller run that.
  Status find_roots() {
    for (Port& output : outputs_) {
      RP_TRY(flow_.find(output.name, output.tensor));
      roots_.push_back(output.tensor.node);
    }
    RP_TRY(flow_.analyse(roots_));
    if (options_.output_names.empty()) {
      std::erase_if(outputs_, [&](const Port& sink) { return !flow_.is_unconditional(sink.tensor); });
    }
    if (outputs_.empty()) return invalid_argument("no node of the graph looks like an output; name the outputs");
    roots_.clear();
    for (const Port& output : outputs_) {
      if (!flow_.is_unconditional(output.tensor)) {
        return invalid_argument("output {} is within a loop or a branch; name a tensor after it", Quoted{output.name});
      }
      roots_.push_back(output.tensor.node);
    }
    const std::vector<int> initialisers = find_initialisers();
    roots_.insert(roots_.begin(), initialisers.begin(), initialisers.end());
    return initialisers.empty() ? Status() : flow_.analyse(roots_);
  }

  std::vector<int> find_initialisers() {
    std::vector<bool> needed(flow_.nodes.size());
    for (const int index : flow_.needed_by(roots_)) needed[static_cast<size_t>(index)] = true;
    std::vector<int> found;
    for (int index = 0; index < std::ssize(needed); ++index) {
      const NodeDef& def = flow_.node(index).def;
      if (!def.op.starts_with("InitializeTable") && !def.op.starts_with("LookupTableImport")) continue;
      const std::vector<std::string_view> inputs = def.inputs();
      Endpoint table;
      if (!inputs.empty() && flow_.find(inputs[0], table).ok() && needed[static_cast<size_t>(table.node)]) {
        found.push_back(index);
      }
    }
    return found;
  }

  // In the order of the file.
  void list_placeholders(std::vector<int>& arguments) {
    for (const int index : flow_.needed_by(roots_)) {
      if (flow_.node(index).role == Role::kPlaceholder) arguments.push_back(index);
    }
    std::sort(arguments.begin(), arguments.end());
    for (const int index : arguments) inputs_.push_back({std::string(flow_.node(index).def.name), {index, 0}});
  }

  Value describe(const Port& port) const {
    const FlowNode& node = flow_.node(port.tensor.node);
    Value value{.name = port.name};
    if (node.entry != nullptr) value.type = output_type(*node.entry, node.def, port.tensor.port);
    const bool has_own_shape = node.def.op.starts_with("Placeholder") && node.def.shape("shape", value.declared_shape);
    if (!has_own_shape || value.declared_shape.rank() == 0) {
      node.def.shape("_output_shapes", value.declared_shape, static_cast<size_t>(port.tensor.port));
    }
    for (const int64_t size : value.declared_shape) value.shape.push_back(size < 0 ? 1 : size);
    return value;
  }

  Status add_input(const Port& port, int argument, Scope& scope, Translator& translator) const {
    Value value = describe(port);
    if (!value.type.known()) {
      return invalid_argument("the type of input {} is unknown; name another tensor", Quoted{port.name});
    }
    RP_TRY(flow_.within(port.tensor.node, value.shape.validate()));
    const Ref input = scope.add_value(std::move(value));
    scope.graph.inputs.push_back(input.id);
    translator.bind(argument, input);
    return {};
  }

  Status add_output(const Port& port, Scope& scope, Translator& translator) const {
    Ref result;
    ValueId id = kNoValue;
    RP_TRY(translator.find(port.tensor, result));
    RP_TRY(scope.use(result, id));
    Value value = describe(port);
    if (!value.type.known()) value.type = scope.graph.value(id).type;
    if (!value.shape.validate().ok()) value.shape = {};
    scope.graph.outputs.push_back(scope.add_value(std::move(value)).id);
    scope.graph.nodes.push_back({share(ops::Identity()), {id}, {scope.graph.outputs.back()}});
    return {};
  }

  const ImportOptions& options_;
  Translation translation_;
  FlowGraph flow_{options_.limits, false};
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<int> roots_;
};

}  // namespace

bool is_graph(Bytes bytes) {
  for (const Field& field : message_of(bytes)) {
    if (field.number == GraphField::kNode) return NodeDef(field.bytes).well_formed();
  }
  return false;
}

Status import_graph(Bytes bytes, const ImportOptions& options, Module& module) {
  return GraphImporter(options, module).import(bytes);
}

}  // namespace rp::tensorflow
