#include <utility>

#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {
namespace {

RP_INLINE void transpose_square(const std::byte* from, size_t from_stride, std::byte* to, size_t to_stride, size_t rows,
                                size_t columns) {
  F32 square[kLanes];
  RP_UNROLL
  for (size_t r = 0; r < kLanes; ++r) square[r] = r < rows ? load<F32>(from + r * from_stride, 4 * columns) : F32{};
  RP_UNROLL
  for (int round = 1; round < kLanes; round *= 2) {
    F32 zipped[kLanes];
    RP_UNROLL
    for (int r = 0; r < kLanes / 2; ++r) zip(square[r], square[r + kLanes / 2], zipped[2 * r], zipped[2 * r + 1]);
    RP_UNROLL
    for (int r = 0; r < kLanes; ++r) square[r] = zipped[r];
  }
  RP_UNROLL
  for (size_t c = 0; c < kLanes; ++c) {
    if (c < columns) store(to + c * to_stride, square[c], 4 * rows);
  }
}

void transpose(const std::byte* from, size_t from_stride, std::byte* to, size_t to_stride, size_t rows,
               size_t columns) {
  // A few lines on either side are walked at a time, so that the prefetchers can follow them.
  constexpr size_t kBand = 256;
  for (size_t band = 0; band < rows; band += kBand) {
    for (size_t c = 0; c < columns; c += kLanes) {
      for (size_t r = band; r < min(rows, band + kBand); r += kLanes) {
        transpose_square(from + r * from_stride + 4 * c, from_stride, to + c * to_stride + 4 * r, to_stride,
                         min<size_t>(rows - r, kLanes), min<size_t>(columns - c, kLanes));
      }
    }
  }
}

// Sixteen bytes, which every instruction set zips in one step for elements of any size.
template <class Element>
struct Piece {
  static constexpr size_t kElements = 16 / sizeof(Element);
  typedef Element Vector __attribute__((vector_size(16)));  // NOLINT(modernize-use-using): GCC drops it from an alias.
  Vector elements;

  template <size_t kHalf>
  RP_INLINE Piece zip_with(Piece other) const {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) RP_LAMBDA {
      return Piece{__builtin_shufflevector(elements, other.elements,
                                           (kHalf * kElements / 2 + kIndex / 2 + kIndex % 2 * kElements)...)};
    }
    (std::make_index_sequence<kElements>());
  }
};

template <class Element>
void transpose_singly(const std::byte* from, size_t from_stride, std::byte* to, size_t to_stride, size_t rows,
                      size_t columns) {
  for (size_t r = 0; r < rows; ++r) {
    for (size_t c = 0; c < columns; ++c)
      store(to + c * to_stride + r * sizeof(Element), load<Element>(from + r * from_stride + c * sizeof(Element)));
  }
}

// The last square along each axis overlaps the one before.
template <class Element>
void transpose_pieces(const std::byte* from, size_t from_stride, std::byte* to, size_t to_stride, size_t rows,
                      size_t columns) {
  constexpr size_t kSide = Piece<Element>::kElements;
  if (rows < kSide || columns < kSide)
    return transpose_singly<Element>(from, from_stride, to, to_stride, rows, columns);
  constexpr size_t kBand = 256;
  for (size_t band = 0; band < rows; band += kBand) {
    for (size_t c = 0; c < columns; c += kSide) {
      for (size_t r = band; r < min(rows, band + kBand); r += kSide) {
        const std::byte* source = from + min(r, rows - kSide) * from_stride + min(c, columns - kSide) * sizeof(Element);
        std::byte* target = to + min(c, columns - kSide) * to_stride + min(r, rows - kSide) * sizeof(Element);
        Piece<Element> square[kSide];
        RP_UNROLL
        for (size_t i = 0; i < kSide; ++i, keep_running(source += from_stride))
          square[i] = load<Piece<Element>>(source);
        RP_UNROLL
        for (size_t round = 1; round < kSide; round *= 2) {
          Piece<Element> zipped[kSide];
          RP_UNROLL
          for (size_t i = 0; i < kSide / 2; ++i) {
            zipped[2 * i] = square[i].template zip_with<0>(square[i + kSide / 2]);
            zipped[2 * i + 1] = square[i].template zip_with<1>(square[i + kSide / 2]);
          }
          RP_UNROLL
          for (size_t i = 0; i < kSide; ++i) square[i] = zipped[i];
        }
        RP_UNROLL
        for (size_t i = 0; i < kSide; ++i, keep_running(target += to_stride)) store(target, square[i]);
      }
    }
  }
}

template <class Element>
void interleave(const std::byte* from, size_t from_stride, std::byte* to, size_t to_stride, size_t rows,
                size_t columns) {
  const size_t bytes = columns * sizeof(Element);
  if (bytes < 16) return transpose_singly<Element>(from, from_stride, to, to_stride, rows, columns);
  for (size_t i = 0; i < bytes; i += 16) {
    const size_t offset = min(i, bytes - 16);
    const auto first = load<Piece<Element>>(from + offset);
    const auto second = load<Piece<Element>>(from + from_stride + offset);
    store(to + 2 * offset, first.template zip_with<0>(second));
    store(to + 2 * offset + 16, first.template zip_with<1>(second));
  }
}

// Piece `kResult` of three, after the transposition of three rows, or else of three columns.
template <bool kOfRows, size_t kResult, class Element, size_t... kLane>
RP_INLINE Piece<Element> pick_from_three(const Piece<Element> (&pieces)[3], std::index_sequence<kLane...> /*lanes*/) {
  constexpr size_t kSide = sizeof...(kLane);
  constexpr auto kSource = [](size_t lane) {
    const size_t place = kResult * kSide + lane;
    return kOfRows ? place % 3 * kSide + place / 3 : 3 * lane + kResult;
  };
  const auto two = __builtin_shufflevector(pieces[0].elements, pieces[1].elements, (kSource(kLane) % (2 * kSide))...);
  return {__builtin_shufflevector(two, pieces[2].elements,
                                  (kSource(kLane) < 2 * kSide ? kLane : kSource(kLane) - kSide)...)};
}

// Between the planes of an image and its pixels.
template <class Element, bool kOfRows>
void transpose_three(const std::byte* from, size_t from_stride, std::byte* to, size_t to_stride, size_t rows,
                     size_t columns) {
  const size_t bytes = (kOfRows ? columns : rows) * sizeof(Element);
  if (bytes < 16) return transpose_singly<Element>(from, from_stride, to, to_stride, rows, columns);
  for (size_t i = 0; i < bytes; i += 16) {
    const size_t offset = min(i, bytes - 16);
    Piece<Element> pieces[3];
    RP_UNROLL
    for (size_t k = 0; k < 3; ++k)
      pieces[k] = load<Piece<Element>>(from + (kOfRows ? k * from_stride + offset : 3 * offset + 16 * k));
    unrolled<3>([&]<size_t kResult>() RP_LAMBDA {
      store(to + (kOfRows ? 3 * offset + 16 * kResult : kResult * to_stride + offset),
            pick_from_three<kOfRows, kResult>(pieces, std::make_index_sequence<Piece<Element>::kElements>()));
    });
  }
}

constexpr bool kKeepsTransposes = kKeeps<Part::kTransposes>;
#if defined(RP_TIER_portable)
constexpr bool kShufflesBytes = false;
#else
constexpr bool kShufflesBytes = kKeepsTransposes;
#endif

}  // namespace

constinit const CopyKernels kCopyKernels{
    .transpose_words = &transpose,
    .transpose_bytes = only_if(kKeepsTransposes, &transpose_pieces<uint8_t>),
    .transpose_shorts = only_if(kKeepsTransposes || kKeeps<Part::kFloat16>, &transpose_pieces<uint16_t>),
    .of_two_rows = {only_if(kKeepsTransposes, &interleave<uint8_t>), only_if(kKeepsTransposes, &interleave<uint16_t>),
                    only_if(kKeepsTransposes, &interleave<uint32_t>), only_if(kKeepsTransposes, &interleave<uint64_t>)},
    .of_three_rows = {only_if(kShufflesBytes, &transpose_three<uint8_t, true>), nullptr,
                      only_if(kKeepsTransposes, &transpose_three<uint32_t, true>)},
    .of_three_columns = {only_if(kShufflesBytes, &transpose_three<uint8_t, false>), nullptr,
                         only_if(kKeepsTransposes, &transpose_three<uint32_t, false>)},
};

}  // namespace rp::cpu::RP_TIER
