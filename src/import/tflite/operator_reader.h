#pragma once

#include "import/node_writer.h"
#include "import/tflite/model_file.h"
#include "import/tflite/schema.h"
#include "primitives/clamp.h"

namespace rp::tflite {

// What a reader function sees of one operator of the file. The module has a Graph for each subgraph of the
// file, by its index; later ones are still empty.
class OperatorReader : public NodeWriter {
 public:
  OperatorReader(const ModelFile& model_file, Module& whole, Graph& target, const Table& table,
                 const OperatorCode& operator_code)
      : NodeWriter(whole, target), file(model_file), code(operator_code), table_(table) {}

  const ModelFile& file;
  const OperatorCode& code;
  // Of a FULLY_CONNECTED whose weights have been left as BlockMatMul takes them.
  ValueId block_scales = kNoValue;

  // Calls the operator's reader function, or lists the operator as missing.
  Status read();

  // Old converters declared the int8 weights of an operator on floats as uint8. Mends that input, if it is such a one.
  void sign_hybrid_weights(size_t index);

  // A new value, which the caller writes, and which takes the place of this input from now on if it is a variable
  // tensor.
  ValueId replace_variable(size_t index);
  struct Replacement {
    size_t input;
    ValueId value;
  };
  const std::vector<Replacement>& replacements() const { return replacements_; }
  // The type of one of the data-less tensors that carry the scales of inner results; unknown if there is none.
  TensorType intermediate_type(size_t index) const;

  // Absent, so that all its fields read as zero, unless the operator has options of this type.
  Table options(OptionsType type) const;
  Status custom_options(Bytes& bytes) const;

  // In place of finish(): lists the operator, once, among those that this library can't run.
  Status report_missing(std::string detail = {});
  using NodeWriter::report_missing;

 private:
  Table table_;
  std::vector<Replacement> replacements_;
};

// The range of a fused activation. As in TensorFlow Lite, those that are not ranges have no effect.
Clamp activation_range(int code);
inline Clamp read_activation(const Table& options, int field) { return activation_range(options.get<int8_t>(field)); }

// The reader of an operator that has no options.
template <class O>
Status read_as(OperatorReader& r) {
  return r.finish(O());
}

}  // namespace rp::tflite
