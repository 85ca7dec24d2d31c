// The readers of the operators that have attributes, or whose operands differ from their Op's.
#pragma once

#include "import/tensorflow/node_reader.h"
#include "ops/colour.h"
#include "ops/complex.h"
#include "ops/formula.h"
#include "ops/linear_algebra.h"
#include "ops/random.h"
#include "ops/resample.h"
#include "ops/spectrum.h"
#include "ops/tensor_list.h"
#include "primitives/pool.h"
#include "primitives/reduce.h"
#include "primitives/scatter.h"

namespace rp::tensorflow {

// Lets the table give a reader's further arguments: `with<read_pool, Pool::Mode::kMax>`.
template <auto kReader, auto... kArguments>
Status with(NodeReader& r) {
  return kReader(r, kArguments...);
}

// read_variables.cc. `reader` gets the variable's value as its first input, and for an update gives the new one.
using Reader = Status (*)(NodeReader& r);
Status read_variable_handle(NodeReader& r);
Status read_from_variable(NodeReader& r, Reader reader);
Status read_variable_update(NodeReader& r, Reader reader);

// read_math.cc
Status read_unary(NodeReader& r, Opcode opcode);
Status read_real_or_complex(NodeReader& r, Opcode opcode, ops::ComplexFunction::Kind kind);
Status read_binary(NodeReader& r, Opcode opcode);
Status read_swapped(NodeReader& r, Opcode opcode);
Status read_sum(NodeReader& r);
Status read_dequantization(NodeReader& r);
Status read_division(NodeReader& r);
Status read_formula(NodeReader& r, ops::Formula::Function function);
Status read_test(NodeReader& r, ops::Formula::Function function);
Status read_select(NodeReader& r);
Status read_cast(NodeReader& r);
Status read_bitcast(NodeReader& r);
Status read_fake_quantization(NodeReader& r);
Status read_reduction(NodeReader& r, Reduce::Mode mode);
Status read_arg_reduction(NodeReader& r, Reduce::Mode mode);
Status read_norm(NodeReader& r);
Status read_sparse_matmul(NodeReader& r);
Status read_approximately_equal(NodeReader& r);
Status read_l2_loss(NodeReader& r);
Status read_cumsum(NodeReader& r);
Status read_adjoint(NodeReader& r);
Status read_cross_product(NodeReader& r);
Status read_matmul(NodeReader& r);
Status read_einsum(NodeReader& r);
Status read_solve(NodeReader& r, bool triangular);
Status read_complex_part(NodeReader& r, ops::ComplexPart::Part part);
Status read_complex_function(NodeReader& r, ops::ComplexFunction::Kind kind);
Status read_fourier(NodeReader& r, int axes, bool inverse);
Status read_random(NodeReader& r, ops::Random::Distribution distribution);
Status read_multinomial(NodeReader& r);

// read_arrays.cc
Status read_identity(NodeReader& r);
Status read_nothing(NodeReader& r);
Status read_assert(NodeReader& r);
Status read_ensure_shape(NodeReader& r);
Status read_shape_of(NodeReader& r);
Status read_size(NodeReader& r);
Status read_ones_like(NodeReader& r);
Status read_squeeze(NodeReader& r);
Status read_concat(NodeReader& r, bool axis_is_first);
Status read_pack(NodeReader& r);
Status read_unpack(NodeReader& r);
Status read_strided_slice(NodeReader& r);
Status read_slice_update(NodeReader& r);
Status read_slice_gradient(NodeReader& r);
Status read_empty(NodeReader& r);
Status read_mirror_pad(NodeReader& r);
Status read_gather(NodeReader& r);
Status read_reverse_sequence(NodeReader& r);
Status read_one_hot(NodeReader& r);
Status read_scatter_into(NodeReader& r, Scatter::Combine combine, bool negated);
Status read_scatter_rows(NodeReader& r, Scatter::Combine combine, bool negated);
Status read_invert_permutation(NodeReader& r);
enum class Diagonal : uint8_t { kMake, kSet, kTake };
Status read_diagonal(NodeReader& r, Diagonal kind);
Status read_top_k(NodeReader& r);
Status read_set_difference(NodeReader& r);
Status read_unique(NodeReader& r);
Status read_bucketize(NodeReader& r);
Status read_bincount(NodeReader& r, bool by_row);
enum class Segments : uint8_t { kSorted, kUnsorted, kSparse };
enum class Divisor : uint8_t { kNone, kCount, kRootOfCount };
Status read_segments(NodeReader& r, Segments segments, Scatter::Combine combine, Divisor divisor);
Status read_ragged_to_dense(NodeReader& r);
Status read_ragged_gather(NodeReader& r);
Status read_ragged_to_sparse(NodeReader& r);
Status read_search(NodeReader& r, bool after_equals);
Status read_unique_with_counts(NodeReader& r);

// read_layers.cc
Status read_conv_2d(NodeReader& r, bool depthwise);
Status read_conv_2d_input_gradient(NodeReader& r);
Status read_conv_2d_weight_gradient(NodeReader& r);
Status read_conv_3d(NodeReader& r);
Status read_conv_3d_input_gradient(NodeReader& r);
Status read_pool(NodeReader& r, Pool::Mode mode);
Status read_pool_3d(NodeReader& r, Pool::Mode mode);
Status read_image_patches(NodeReader& r);
Status read_bias_add(NodeReader& r);
Status read_bias_gradient(NodeReader& r);
Status read_batch_normalization(NodeReader& r);
Status read_global_normalization(NodeReader& r);
Status read_lstm_cell(NodeReader& r);
Status read_local_normalization(NodeReader& r);
Status read_relu(NodeReader& r, bool at_most_six);
Status read_leaky_relu(NodeReader& r);
Status read_log_softmax(NodeReader& r);
Status read_cross_entropy(NodeReader& r, bool sparse);
Status read_resize(NodeReader& r, bool bilinear);
Status read_resample(NodeReader& r, ops::Resample::Method method);
Status read_colour(NodeReader& r, ops::ChangeColour::Kind kind);
Status read_space_to_depth(NodeReader& r);
Status read_depth_to_space(NodeReader& r);
Status read_square_blocks(NodeReader& r, bool to_batch);

// read_decoders.cc
Status read_suppression(NodeReader& r);
Status read_combined_suppression(NodeReader& r);
Status read_crop_and_resize(NodeReader& r);
Status read_ctc_greedy(NodeReader& r);
Status read_ctc_beam_search(NodeReader& r);
Status read_decode_wav(NodeReader& r);
Status read_spectrogram(NodeReader& r);
Status read_mfcc(NodeReader& r);

// read_lists.cc. Each number is the position of an input, or kAbsent.
inline constexpr int kAbsent = 255;
Status read_list_create(NodeReader& r, int length, int element_shape);
Status read_list_fill(NodeReader& r, ops::ListWrite::Mode mode, int place, int element_shape, int length);
Status read_list_write(NodeReader& r, ops::ListWrite::Mode mode, int value, int place, int flow);
Status read_list_read(NodeReader& r, ops::ListRead::Mode mode, int place, int element_shape, int flow);
Status read_list_element_shape(NodeReader& r);
Status read_array_create(NodeReader& r);

// read_text.cc
Status read_table(NodeReader& r);
Status read_change_case(NodeReader& r, bool upper);
Status read_string_length(NodeReader& r);
Status read_substring(NodeReader& r);
Status read_string_join(NodeReader& r);
Status read_reduce_join(NodeReader& r);
Status read_segment_join(NodeReader& r);
Status read_unicode(NodeReader& r, bool decodes);
Status read_string_split(NodeReader& r, bool separator_is_set);
Status read_ngrams(NodeReader& r);
Status read_regex_replace(NodeReader& r);
Status read_regex_match(NodeReader& r);
Status read_hash_bucket(NodeReader& r);
Status read_parse_number(NodeReader& r);
Status read_print_number(NodeReader& r);
Status read_format(NodeReader& r);

}  // namespace rp::tensorflow
