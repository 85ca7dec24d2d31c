#include "import/tflite/readers.h"

#include "ops/creation.h"
#include "ops/gather.h"
#include "ops/scatter.h"
#include "ops/search.h"

namespace rp::tflite {

Status read_gather(OperatorReader& r) {
  enum { kAxis, kBatchDims };
  const Table options = r.options(OptionsType::kGather);
  ops::Gather op;
  op.axis = options.get<int32_t>(kAxis);
  op.batch_dims = options.get<int32_t>(kBatchDims);
  return r.finish(std::move(op));
}

Status read_reverse_sequence(OperatorReader& r) {
  enum { kSequenceAxis, kBatchAxis };
  const Table options = r.options(OptionsType::kReverseSequence);
  ops::ReverseSequence op;
  op.sequence_axis = options.get<int32_t>(kSequenceAxis);
  op.batch_axis = options.get<int32_t>(kBatchAxis);
  return r.finish(std::move(op));
}

Status read_one_hot(OperatorReader& r) {
  enum { kAxis };
  ops::OneHot op;
  op.axis = r.options(OptionsType::kOneHot).get<int32_t>(kAxis);
  return r.finish(std::move(op));
}

Status read_unsorted_segments(OperatorReader& r, Scatter::Combine combine) {
  ops::SegmentReduction op;
  op.combine = combine;
  return r.finish(std::move(op));
}

Status read_segment_sum(OperatorReader& r) {
  r.inputs.push_back(r.apply(ops::SegmentCount(), {r.in(1)}));
  return read_unsorted_segments(r, Scatter::Combine::kAdd);
}

Status read_embedding_lookup_sparse(OperatorReader& r) {
  enum { kCombiner };
  using Divisor = ops::SparseEmbeddingLookup::Divisor;
  const auto divisor = r.options(OptionsType::kEmbeddingLookupSparse).get<Divisor>(kCombiner);
  if (divisor > Divisor::kNormOfWeights) return r.report_missing(format("combiner {}", static_cast<int>(divisor)));
  ops::SparseEmbeddingLookup op;
  op.divisor = divisor;
  return r.finish(std::move(op));
}

Status read_bucketize(OperatorReader& r) {
  enum { kBoundaries };
  ops::Bucketize op;
  op.boundaries = r.options(OptionsType::kBucketize).array<float>(kBoundaries).to_vector();
  return r.finish(std::move(op));
}

}  // namespace rp::tflite
