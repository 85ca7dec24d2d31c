// The converter leaves all of a model's variables to TensorFlow if it lacks one kind of update.
#include "import/tensorflow/readers.h"
#include "ops/resource_variable.h"

namespace rp::tensorflow {

Status read_variable_handle(NodeReader& r) {
  const std::string_view name = r.node.text("shared_name");
  r.declare_output(0, DataType::kResource);
  return r.finish(ops::ResourceHandle::of_variable(r.node.text("container"), name.empty() ? r.node.name : name));
}

Status read_from_variable(NodeReader& r, Reader reader) {
  if (!r.inputs.empty()) r.inputs[0] = r.apply(ops::ReadResource(), {r.in(0)});
  return reader(r);
}

Status read_variable_update(NodeReader& r, Reader reader) {
  const ValueId handle = r.in(0);
  const ValueId updated = r.graph.add_value({});
  r.outputs = {updated};
  RP_TRY(read_from_variable(r, reader));
  r.outputs.clear();
  return r.finish(ops::AssignResource(), {handle, updated});
}

}  // namespace rp::tensorflow
