// The fields of the tables that make up a .tflite file, in their order there. Each operator's reader names the fields
// of its own options.
#pragma once

#include <cstdint>

#include "base/data_type.h"

namespace rp::tflite {

struct ModelField {
  enum { kVersion, kOperatorCodes, kSubgraphs, kDescription, kBuffers, kMetadataBuffer, kMetadata, kSignatures };
};
struct OperatorCodeField {
  enum { kShortCode, kCustomName, kVersion, kCode };
};
struct SubgraphField {
  enum { kTensors, kInputs, kOutputs, kOperators, kName };
};
struct BufferField {
  enum { kData, kOffset, kSize };
};
struct TensorField {
  enum {
    kShape,
    kType,
    kBuffer,
    kName,
    kQuantization,
    kIsVariable,
    kSparsity,
    kShapeSignature,
    kHasRank,
    kVariantTensors,
    kExternalBuffer
  };
};
struct QuantizationField {
  enum { kMin, kMax, kScales, kZeroPoints, kDetailsType, kDetails, kAxis };
};
struct OperatorField {
  enum {
    kCodeIndex,
    kInputs,
    kOutputs,
    kOptionsType,
    kOptions,
    kCustomOptions,
    kCustomOptionsFormat,
    kMutatingInputs,
    kIntermediates,
    kLargeOptionsOffset,
    kLargeOptionsSize,
    kSecondOptionsType,
    kSecondOptions
  };
};

inline constexpr int kSecondUnion = 256;

// The options tables that have fields, by their numbers in one of an operator's two unions.
enum class OptionsType {
  kConv2D = 1,
  kDepthwiseConv2D = 2,
  kLshProjection = 4,
  kPool2D = 5,
  kSvdf = 6,
  kRnn = 7,
  kFullyConnected = 8,
  kSoftmax = 9,
  kConcatenation = 10,
  kAdd = 11,
  kLocalResponseNormalization = 13,
  kLstm = 14,
  kResizeBilinear = 15,
  kReshape = 17,
  kSkipGram = 18,
  kSpaceToDepth = 19,
  kEmbeddingLookupSparse = 20,
  kMul = 21,
  kGather = 23,
  kReducer = 27,
  kSub = 28,
  kDiv = 29,
  kSqueeze = 30,
  kSequenceRnn = 31,
  kStridedSlice = 32,
  kTransposeConv = 49,
  kFakeQuant = 58,
  kPack = 59,
  kOneHot = 61,
  kUnpack = 64,
  kBidirectionalSequenceLstm = 69,
  kBidirectionalSequenceRnn = 70,
  kUnidirectionalSequenceLstm = 71,
  kResizeNearestNeighbor = 74,
  kLeakyRelu = 75,
  kMirrorPad = 77,
  kReverseSequence = 87,
  kIf = 92,
  kWhile = 93,
  kDepthToSpace = 94,
  kBatchMatMul = 101,
  kCumsum = 102,
  kCallOnce = 103,
  kConv3D = 106,
  kHashtable = 107,
  kVarHandle = 111,
  kRandom = 114,
  kBucketize = 115,
  kGelu = 116,
  kStablehloScatter = kSecondUnion + 7,
  kStablehloPad = kSecondUnion + 10,
  kStablehloReduceWindow = kSecondUnion + 13,
  kStablehloWhile = kSecondUnion + 15,
  kStablehloGather = kSecondUnion + 16,
  kStablehloRngBitGenerator = kSecondUnion + 19,
  kReduceWindow = kSecondUnion + 20,
  kStablehloComposite = kSecondUnion + 21,
  kStablehloCase = kSecondUnion + 23,
};

// The type that the file numbers `code`; unknown if there is none.
inline DataType data_type_of(int code) {
  constexpr int kFloat16 = 1;
  constexpr int kFloat64 = 10;  // The place of float16 in DataType, so the types from here on are one further.
  if (code < 0 || code + 1 >= kDataTypeCount) return DataType::kUnknown;
  if (code == kFloat16) return DataType::kFloat16;
  return static_cast<DataType>(code == 0 || code >= kFloat64 ? code + 1 : code);
}

}  // namespace rp::tflite
