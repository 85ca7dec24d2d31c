// The readers of the tensor operators that have options, or whose operands differ from their Op's.
#pragma once

#include "import/tflite/operator_reader.h"
#include "ops/complex.h"
#include "primitives/expression.h"
#include "primitives/linear.h"
#include "primitives/pool.h"
#include "primitives/reduce.h"
#include "primitives/scatter.h"

namespace rp::tflite {

// Lets the table give a reader's further arguments: `with<read_pool, Pool::Mode::kMax>`.
template <auto kReader, auto... kArguments>
Status with(OperatorReader& r) {
  return kReader(r, kArguments...);
}

// read_layers.cc
DynamicQuantization read_dynamic(const Table& options, int asymmetric_field);
Status read_conv_2d(OperatorReader& r);
Status read_depthwise_conv_2d(OperatorReader& r);
Status read_transpose_conv(OperatorReader& r);
Status read_conv_3d(OperatorReader& r);
Status read_conv_3d_transpose(OperatorReader& r);
Status read_fully_connected(OperatorReader& r);
Status read_batch_matmul(OperatorReader& r);
Status read_pool(OperatorReader& r, Pool::Mode mode, bool root_mean_square);
Status read_resize_bilinear(OperatorReader& r);
Status read_resize_nearest(OperatorReader& r);
Status read_softmax(OperatorReader& r);
Status read_log_softmax(OperatorReader& r);
Status read_local_response_normalization(OperatorReader& r);

// read_math.cc
Status read_unary(OperatorReader& r, Opcode opcode);
Status read_binary(OperatorReader& r, Opcode opcode);
Status read_swapped(OperatorReader& r, Opcode opcode);
Status read_select(OperatorReader& r);
Status read_complex_part(OperatorReader& r, ops::ComplexPart::Part part);
Status read_arithmetic(OperatorReader& r, Opcode opcode, OptionsType type);
Status read_relu(OperatorReader& r);
Status read_clip(OperatorReader& r, int min, int max);
Status read_leaky_relu(OperatorReader& r);
Status read_gelu(OperatorReader& r);
Status read_cumsum(OperatorReader& r);
Status read_real_transform(OperatorReader& r);
Status read_fake_quant(OperatorReader& r);
Status read_reduction(OperatorReader& r, Reduce::Mode mode);

// read_shapes.cc
Status read_reshape(OperatorReader& r);
Status read_squeeze(OperatorReader& r);
Status read_concatenation(OperatorReader& r);
Status read_pack(OperatorReader& r);
Status read_unpack(OperatorReader& r);
Status read_strided_slice(OperatorReader& r);
Status read_mirror_pad(OperatorReader& r);
Status read_space_to_depth(OperatorReader& r);
Status read_depth_to_space(OperatorReader& r);
Status read_densify(OperatorReader& r);

// read_indexing.cc
Status read_gather(OperatorReader& r);
Status read_reverse_sequence(OperatorReader& r);
Status read_one_hot(OperatorReader& r);
Status read_unsorted_segments(OperatorReader& r, Scatter::Combine combine);
Status read_segment_sum(OperatorReader& r);
Status read_embedding_lookup_sparse(OperatorReader& r);
Status read_bucketize(OperatorReader& r);

// read_stablehlo.cc
Status read_stablehlo_pad(OperatorReader& r);
Status read_reduce_window(OperatorReader& r);
Status read_stablehlo_reduce_window(OperatorReader& r);
Status read_stablehlo_gather(OperatorReader& r);
Status read_stablehlo_scatter(OperatorReader& r);
Status read_stablehlo_rng_bit_generator(OperatorReader& r);

// read_recurrent.cc
Status read_rnn(OperatorReader& r);
Status read_unidirectional_sequence_rnn(OperatorReader& r);
Status read_bidirectional_sequence_rnn(OperatorReader& r);
Status read_lstm(OperatorReader& r);
Status read_unidirectional_sequence_lstm(OperatorReader& r);
Status read_bidirectional_sequence_lstm(OperatorReader& r);
Status read_svdf(OperatorReader& r);

// read_detection.cc
Status read_detection_postprocess(OperatorReader& r);

// read_quantizer_tools.cc
Status read_hadamard_rotation(OperatorReader& r);
Status read_numeric_verify(OperatorReader& r);

// read_mediapipe.cc
Status read_convolution_2d_transpose_bias(OperatorReader& r);
Status read_max_pooling_with_argmax(OperatorReader& r);
Status read_max_unpooling(OperatorReader& r);

}  // namespace rp::tflite
