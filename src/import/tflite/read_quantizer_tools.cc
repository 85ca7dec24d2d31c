// The custom operators that quantisers put into a model.
#include "import/tflite/flexbuffer.h"
#include "import/tflite/readers.h"
#include "ops/conversion.h"
#include "ops/hadamard.h"

namespace rp::tflite {

Status read_hadamard_rotation(OperatorReader& r) {
  Bytes bytes;
  RP_TRY(r.custom_options(bytes));
  // The options also list a sign for each element. Quantisers make them all 1, and LiteRT ignores them.
  ops::HadamardRotation op;
  op.size = FlexValue::root(bytes).find("hadamard_size").integer();
  return r.finish(op);
}

Status read_numeric_verify(OperatorReader& r) {
  Bytes bytes;
  RP_TRY(r.custom_options(bytes));
  const FlexValue map = FlexValue::root(bytes);
  ops::VerifyQuantization op;
  if (map.find("log_if_failed").integer() != 0) op.most_steps = map.find("tolerance").real();
  return r.finish(op);
}

}  // namespace rp::tflite
