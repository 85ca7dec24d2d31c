// The options of MediaPipe's custom operators are C structs of int32.
#include "import/tflite/readers.h"

#include "ops/convolution.h"
#include "ops/pooling.h"

namespace rp::tflite {
namespace {

Status read_struct(const OperatorReader& r, ops::Sliding& sliding, Clamp& activation) {
  enum { kPadding, kStrideX, kStrideY, kWidth, kHeight, kActivation, kFields };
  constexpr int32_t kSame = 1;
  Bytes bytes;
  RP_TRY(r.custom_options(bytes));
  std::vector<int32_t> fields =
      Array<int32_t>(bytes.first(std::min(bytes.size(), kFields * sizeof(int32_t)))).to_vector();
  fields.resize(kFields);
  sliding.same = fields[kPadding] == kSame;
  sliding.window = {{fields[kHeight], fields[kStrideY]}, {fields[kWidth], fields[kStrideX]}};
  activation = activation_range(fields[kActivation]);
  return {};
}

}  // namespace

Status read_convolution_2d_transpose_bias(OperatorReader& r) {
  ops::Upconvolution op;
  Clamp unused;
  RP_TRY(read_struct(r, op.sliding, unused));
  return r.finish(op);
}

Status read_max_pooling_with_argmax(OperatorReader& r) {
  ops::MaxPoolingWithTaps op;
  RP_TRY(read_struct(r, op.sliding, op.activation));
  return r.finish(op);
}

Status read_max_unpooling(OperatorReader& r) {
  ops::MaxUnpooling op;
  Clamp unused;
  RP_TRY(read_struct(r, op.sliding, unused));
  return r.finish(op);
}

}  // namespace rp::tflite
