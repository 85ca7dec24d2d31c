// The only place that names the readers, so a build that leaves out a line links none of that operator's code.
#include "import/tflite/operator_table.h"

#include "import/tflite/host_readers.h"
#include "import/tflite/readers.h"
#include "ops/conversion.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
<<<<<<< HEAD
#include "ops/fourier.h"
#include "ops/gather.h"
#include "ops/join.h"
#include "ops/normalization.h"
#include "ops/pad.h"
#include "ops/rearrange.h"
#include "ops/scatter.h"
#include "ops/search.h"
=======
#include "ops/hash_table.h"
#include "ops/join.h"
#include "ops/normalization.h"
#include "ops/pad.h"
#include "ops/resource_variable.h"
>>>>>>> 73527d2 (Read control flow, variables, tables, random and text operators from .tflite files)
#include "ops/shape.h"
#include "ops/slice.h"
#include "ops/windowed.h"

namespace rp::tflite {
namespace {

constexpr OperatorEntry kOperators[] = {
    {0, "ADD", with<read_arithmetic, Opcode::kAdd, OptionsType::kAdd>},
    {1, "AVERAGE_POOL_2D", with<read_pool, Pool::Mode::kAverage, false>},
    {2, "CONCATENATION", read_concatenation},
    {3, "CONV_2D", read_conv_2d},
    {4, "DEPTHWISE_CONV_2D", read_depthwise_conv_2d},
    {5, "DEPTH_TO_SPACE", read_depth_to_space},
    {6, "DEQUANTIZE", read_as<ops::Convert>},
    {7, "EMBEDDING_LOOKUP", read_as<ops::EmbeddingLookup>},
    {8, "FLOOR", with<read_unary, Opcode::kFloor>},
    {9, "FULLY_CONNECTED", read_fully_connected},
    {10, "HASHTABLE_LOOKUP", read_as<ops::SortedLookup>},
    {11, "L2_NORMALIZATION", read_as<ops::L2Normalization>},
    {12, "L2_POOL_2D", with<read_pool, Pool::Mode::kAverage, /*root_mean_square=*/true>},
    {13, "LOCAL_RESPONSE_NORMALIZATION", read_local_response_normalization},
    {14, "LOGISTIC", with<read_unary, Opcode::kLogistic>},
    {15, "LSH_PROJECTION", read_lsh_projection},
    {16, "LSTM"},
    {17, "MAX_POOL_2D", with<read_pool, Pool::Mode::kMax, false>},
    {18, "MUL", with<read_arithmetic, Opcode::kMul, OptionsType::kMul>},
    {19, "RELU", read_relu},
    {20, "RELU_N1_TO_1", with<read_clip, -1, 1>},
    {21, "RELU6", with<read_clip, 0, 6>},
    {22, "RESHAPE", read_reshape},
    {23, "RESIZE_BILINEAR", read_resize_bilinear},
    {24, "RNN"},
    {25, "SOFTMAX", read_softmax},
    {26, "SPACE_TO_DEPTH", read_space_to_depth},
    {27, "SVDF"},
    {28, "TANH", with<read_unary, Opcode::kTanh>},
    {29, "CONCAT_EMBEDDINGS"},
    {30, "SKIP_GRAM", read_skip_gram},
    {31, "CALL"},
    {33, "EMBEDDING_LOOKUP_SPARSE", read_embedding_lookup_sparse},
    {34, "PAD", read_as<ops::Pad>},
    {35, "UNIDIRECTIONAL_SEQUENCE_RNN"},
    {36, "GATHER", read_gather},
    {37, "BATCH_TO_SPACE_ND", read_as<ops::BatchToSpace>},
    {38, "SPACE_TO_BATCH_ND", read_as<ops::SpaceToBatch>},
    {39, "TRANSPOSE", read_as<ops::Transpose>},
    {40, "MEAN", with<read_reduction, Reduce::Mode::kMean>},
    {41, "SUB", with<read_arithmetic, Opcode::kSub, OptionsType::kSub>},
    {42, "DIV", with<read_arithmetic, Opcode::kDiv, OptionsType::kDiv>},
    {43, "SQUEEZE", read_squeeze},
    {44, "UNIDIRECTIONAL_SEQUENCE_LSTM"},
    {45, "STRIDED_SLICE", read_strided_slice},
    {46, "BIDIRECTIONAL_SEQUENCE_RNN"},
    {47, "EXP", with<read_unary, Opcode::kExp>},
    {48, "TOPK_V2", read_as<ops::TopK>},
    {49, "SPLIT", read_as<ops::Split>},
    {50, "LOG_SOFTMAX", read_log_softmax},
    {51, "DELEGATE"},
    {52, "BIDIRECTIONAL_SEQUENCE_LSTM"},
    {53, "CAST", read_as<ops::Cast>},
    {54, "PRELU", with<read_binary, Opcode::kPrelu>},
    {55, "MAXIMUM", with<read_binary, Opcode::kMax>},
    {56, "ARG_MAX", with<read_reduction, Reduce::Mode::kArgMax>},
    {57, "MINIMUM", with<read_binary, Opcode::kMin>},
    {58, "LESS", with<read_binary, Opcode::kLess>},
    {59, "NEG", with<read_unary, Opcode::kNeg>},
    {60, "PADV2", read_as<ops::Pad>},
    {61, "GREATER", with<read_swapped, Opcode::kLess>},
    {62, "GREATER_EQUAL", with<read_swapped, Opcode::kLessEqual>},
    {63, "LESS_EQUAL", with<read_binary, Opcode::kLessEqual>},
    {64, "SELECT", read_select},
    {65, "SLICE", read_as<ops::Slice>},
    {66, "SIN", with<read_unary, Opcode::kSin>},
    {67, "TRANSPOSE_CONV", read_transpose_conv},
    {68, "SPARSE_TO_DENSE", read_as<ops::SparseToDense>},
    {69, "TILE", read_as<ops::Tile>},
    {70, "EXPAND_DIMS", read_as<ops::ExpandDims>},
    {71, "EQUAL", with<read_binary, Opcode::kEqual>},
    {72, "NOT_EQUAL", with<read_binary, Opcode::kNotEqual>},
    {73, "LOG", with<read_unary, Opcode::kLog>},
    {74, "SUM", with<read_reduction, Reduce::Mode::kSum>},
    {75, "SQRT", with<read_unary, Opcode::kSqrt>},
    {76, "RSQRT", with<read_unary, Opcode::kRsqrt>},
    {77, "SHAPE", read_as<ops::ShapeOf>},
    {78, "POW", with<read_binary, Opcode::kPow>},
    {79, "ARG_MIN", with<read_reduction, Reduce::Mode::kArgMin>},
    {80, "FAKE_QUANT", read_fake_quant},
    {81, "REDUCE_PROD", with<read_reduction, Reduce::Mode::kProduct>},
    {82, "REDUCE_MAX", with<read_reduction, Reduce::Mode::kMax>},
    {83, "PACK", read_pack},
    {84, "LOGICAL_OR", with<read_binary, Opcode::kOr>},
    {85, "ONE_HOT", read_one_hot},
    {86, "LOGICAL_AND", with<read_binary, Opcode::kAnd>},
    {87, "LOGICAL_NOT", with<read_unary, Opcode::kNot>},
    {88, "UNPACK", read_unpack},
    {89, "REDUCE_MIN", with<read_reduction, Reduce::Mode::kMin>},
    {90, "FLOOR_DIV", with<read_binary, Opcode::kFloorDiv>},
    {91, "REDUCE_ANY", with<read_reduction, Reduce::Mode::kMax>},
    {92, "SQUARE", read_as<ops::Square>},
    {93, "ZEROS_LIKE", read_as<ops::ZerosLike>},
    {94, "FILL", read_as<ops::Fill>},
    {95, "FLOOR_MOD", with<read_binary, Opcode::kFloorMod>},
    {96, "RANGE", read_as<ops::Range>},
    {97, "RESIZE_NEAREST_NEIGHBOR", read_resize_nearest},
    {98, "LEAKY_RELU", read_leaky_relu},
    {99, "SQUARED_DIFFERENCE", with<read_binary, Opcode::kSquaredDifference>},
    {100, "MIRROR_PAD", read_mirror_pad},
    {101, "ABS", with<read_unary, Opcode::kAbs>},
    {102, "SPLIT_V", read_as<ops::SplitSizes>},
    {103, "UNIQUE", read_as<ops::Unique>},
    {104, "CEIL", with<read_unary, Opcode::kCeil>},
    {105, "REVERSE_V2", read_as<ops::Reverse>},
    {106, "ADD_N", read_as<ops::AddN>},
    {107, "GATHER_ND", read_as<ops::GatherNd>},
    {108, "COS", with<read_unary, Opcode::kCos>},
    {109, "WHERE", read_as<ops::Where>},
    {110, "RANK", read_as<ops::Rank>},
    {111, "ELU", with<read_unary, Opcode::kElu>},
    {112, "REVERSE_SEQUENCE", read_reverse_sequence},
    {113, "MATRIX_DIAG", read_as<ops::MatrixDiagonal>},
    {114, "QUANTIZE", read_as<ops::Convert>},
    {115, "MATRIX_SET_DIAG", read_as<ops::MatrixSetDiagonal>},
    {116, "ROUND", with<read_unary, Opcode::kRound>},
    {117, "HARD_SWISH", with<read_unary, Opcode::kHardSwish>},
    {118, "IF", read_if},
    {119, "WHILE", with<read_while, OptionsType::kWhile>},
    {120, "NON_MAX_SUPPRESSION_V4"},
    {121, "NON_MAX_SUPPRESSION_V5"},
    {122, "SCATTER_ND", read_as<ops::ScatterNd>},
    {123, "SELECT_V2", read_as<ops::Select>},
    {124, "DENSIFY", read_densify},
    {125, "SEGMENT_SUM", read_segment_sum},
    {126, "BATCH_MATMUL", read_batch_matmul},
<<<<<<< HEAD
    {128, "CUMSUM", read_cumsum},
    {129, "CALL_ONCE"},
    {130, "BROADCAST_TO", read_as<ops::BroadcastTo>},
    {131, "RFFT2D", read_as<ops::RealFft>},
    {132, "CONV_3D", read_conv_3d},
=======
    {128, "CUMSUM"},
    {129, "CALL_ONCE", read_call_once},
    {130, "BROADCAST_TO"},
    {131, "RFFT2D"},
    {132, "CONV_3D"},
>>>>>>> 73527d2 (Read control flow, variables, tables, random and text operators from .tflite files)
    {133, "IMAG", with<read_complex_part, ops::ComplexPart::Part::kImaginary>},
    {134, "REAL", with<read_complex_part, ops::ComplexPart::Part::kReal>},
    {135, "COMPLEX_ABS", with<read_complex_part, ops::ComplexPart::Part::kMagnitude>},
    {136, "HASHTABLE", read_table_handle},
    {137, "HASHTABLE_FIND", read_as<ops::TableFind>},
    {138, "HASHTABLE_IMPORT", read_as<ops::TableImport>},
    {139, "HASHTABLE_SIZE", read_table_size},
    {140, "REDUCE_ALL", with<read_reduction, Reduce::Mode::kMin>},
<<<<<<< HEAD
    {141, "CONV_3D_TRANSPOSE", read_conv_3d_transpose},
    {142, "VAR_HANDLE"},
    {143, "READ_VARIABLE"},
    {144, "ASSIGN_VARIABLE"},
    {145, "BROADCAST_ARGS", read_as<ops::BroadcastShapes>},
    {146, "RANDOM_STANDARD_NORMAL"},
    {147, "BUCKETIZE", read_bucketize},
    {148, "RANDOM_UNIFORM"},
    {149, "MULTINOMIAL"},
=======
    {141, "CONV_3D_TRANSPOSE"},
    {142, "VAR_HANDLE", read_variable_handle},
    {143, "READ_VARIABLE", read_as<ops::ReadResource>},
    {144, "ASSIGN_VARIABLE", read_as<ops::AssignResource>},
    {145, "BROADCAST_ARGS", read_as<ops::BroadcastShapes>},
    {146, "RANDOM_STANDARD_NORMAL", with<read_random, ops::Random::Distribution::kNormal>},
    {147, "BUCKETIZE"},
    {148, "RANDOM_UNIFORM", with<read_random, ops::Random::Distribution::kUniform>},
    {149, "MULTINOMIAL", read_multinomial},
>>>>>>> 73527d2 (Read control flow, variables, tables, random and text operators from .tflite files)
    {150, "GELU", read_gelu},
    {151, "DYNAMIC_UPDATE_SLICE", read_as<ops::UpdateSlice>},
    {152, "RELU_0_TO_1", with<read_clip, 0, 1>},
    {153, "UNSORTED_SEGMENT_PROD", with<read_unsorted_segments, Scatter::Combine::kMultiply>},
    {154, "UNSORTED_SEGMENT_MAX", with<read_unsorted_segments, Scatter::Combine::kMax>},
    {155, "UNSORTED_SEGMENT_SUM", with<read_unsorted_segments, Scatter::Combine::kAdd>},
    {156, "ATAN2", with<read_binary, Opcode::kAtan2>},
    {157, "UNSORTED_SEGMENT_MIN", with<read_unsorted_segments, Scatter::Combine::kMin>},
    {158, "SIGN", with<read_unary, Opcode::kSign>},
    {159, "BITCAST", read_as<ops::Bitcast>},
    {160, "BITWISE_XOR", with<read_binary, Opcode::kXor>},
    {161, "RIGHT_SHIFT", with<read_binary, Opcode::kShiftRight>},
    {162, "STABLEHLO_LOGISTIC", with<read_unary, Opcode::kLogistic>},
    {163, "STABLEHLO_ADD", with<read_binary, Opcode::kAdd>},
    {164, "STABLEHLO_DIVIDE", with<read_binary, Opcode::kDiv>},
    {165, "STABLEHLO_MULTIPLY", with<read_binary, Opcode::kMul>},
    {166, "STABLEHLO_MAXIMUM", with<read_binary, Opcode::kMax>},
    {167, "STABLEHLO_RESHAPE"},
    {168, "STABLEHLO_CLAMP"},
    {169, "STABLEHLO_CONCATENATE"},
    {170, "STABLEHLO_BROADCAST_IN_DIM"},
    {171, "STABLEHLO_CONVOLUTION"},
    {172, "STABLEHLO_SLICE"},
    {173, "STABLEHLO_CUSTOM_CALL"},
    {174, "STABLEHLO_REDUCE"},
    {175, "STABLEHLO_ABS", with<read_unary, Opcode::kAbs>},
    {176, "STABLEHLO_AND", with<read_binary, Opcode::kAnd>},
    {177, "STABLEHLO_COSINE", with<read_unary, Opcode::kCos>},
    {178, "STABLEHLO_EXPONENTIAL", with<read_unary, Opcode::kExp>},
    {179, "STABLEHLO_FLOOR", with<read_unary, Opcode::kFloor>},
    {180, "STABLEHLO_LOG", with<read_unary, Opcode::kLog>},
    {181, "STABLEHLO_MINIMUM", with<read_binary, Opcode::kMin>},
    {182, "STABLEHLO_NEGATE", with<read_unary, Opcode::kNeg>},
    {183, "STABLEHLO_OR", with<read_binary, Opcode::kOr>},
    {184, "STABLEHLO_POWER", with<read_binary, Opcode::kPow>},
    {185, "STABLEHLO_REMAINDER"},
    {186, "STABLEHLO_RSQRT", with<read_unary, Opcode::kRsqrt>},
    {187, "STABLEHLO_SELECT", read_as<ops::Select>},
    {188, "STABLEHLO_SUBTRACT", with<read_binary, Opcode::kSub>},
    {189, "STABLEHLO_TANH", with<read_unary, Opcode::kTanh>},
    {190, "STABLEHLO_SCATTER", read_stablehlo_scatter},
    {191, "STABLEHLO_COMPARE"},
    {192, "STABLEHLO_CONVERT", read_as<ops::Cast>},
    {193, "STABLEHLO_DYNAMIC_SLICE"},
    {194, "STABLEHLO_DYNAMIC_UPDATE_SLICE"},
    {195, "STABLEHLO_PAD", read_stablehlo_pad},
    {196, "STABLEHLO_IOTA"},
    {197, "STABLEHLO_DOT_GENERAL"},
    {198, "STABLEHLO_REDUCE_WINDOW", read_stablehlo_reduce_window},
    {199, "STABLEHLO_SORT"},
<<<<<<< HEAD
    {200, "STABLEHLO_WHILE"},
    {201, "STABLEHLO_GATHER", read_stablehlo_gather},
=======
    {200, "STABLEHLO_WHILE", with<read_while, OptionsType::kStablehloWhile>},
    {201, "STABLEHLO_GATHER"},
>>>>>>> 73527d2 (Read control flow, variables, tables, random and text operators from .tflite files)
    {202, "STABLEHLO_TRANSPOSE"},
    {203, "DILATE", read_as<ops::Dilate>},
    {204, "STABLEHLO_RNG_BIT_GENERATOR"},
<<<<<<< HEAD
    {205, "REDUCE_WINDOW", read_reduce_window},
    {206, "STABLEHLO_COMPOSITE"},
    {207, "STABLEHLO_SHIFT_LEFT", with<read_binary, Opcode::kShiftLeft>},
    {208, "STABLEHLO_CBRT"},
    {209, "STABLEHLO_CASE"},
    {kCustomCode, "Convolution2DTransposeBias", read_convolution_2d_transpose_bias},
    {kCustomCode, "MaxPoolingWithArgmax2D", read_max_pooling_with_argmax},
    {kCustomCode, "MaxUnpooling2D", read_max_unpooling},
=======
    {205, "REDUCE_WINDOW"},
    {206, "STABLEHLO_COMPOSITE", read_composite},
    {207, "STABLEHLO_SHIFT_LEFT", with<read_binary, Opcode::kShiftLeft>},
    {208, "STABLEHLO_CBRT"},
    {209, "STABLEHLO_CASE", read_case},
>>>>>>> 73527d2 (Read control flow, variables, tables, random and text operators from .tflite files)
};

}  // namespace

std::span<const OperatorEntry> operator_table() { return kOperators; }

const OperatorEntry* find_operator(int32_t code, std::string_view name) {
  for (const OperatorEntry& entry : kOperators) {
    if (entry.code == code && (code != kCustomCode || entry.name == name)) return &entry;
  }
  return nullptr;
}

}  // namespace rp::tflite
