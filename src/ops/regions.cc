#include "ops/regions.h"

#include <algorithm>
#include <cmath>

#include "graph/lowering.h"
#include "ops/formula.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/gather.h"
#include "primitives/reduce.h"
#include "primitives/sort.h"
#include "primitives/suppression.h"

namespace rp::ops {
namespace {

// Where the crops sample one axis of the image. Each broadcasts against [n, height, width, 1].
struct Samples {
  Operand* inside;
  Operand* pixels[2];  // The one before, or the nearest; and the one after.
  Operand* fraction;
};

Samples find_samples(Builder& b, Operand* boxes, int axis, int64_t image_size, int64_t count, bool bilinear) {
  const auto edge = [&](int column) { return b.reshape(slice(b, boxes, 1, column, 1), {boxes->shape[0], 1, 1, 1}); };
  Operand* steps = b.reshape(b.sequence(DataType::kInt32, count), Shape::filled(4, 1).with(axis, count));
  const auto last = static_cast<double>(image_size - 1);
  Operand* place = compute(b, {edge(axis - 1), edge(axis + 1), steps}, [&](const Symbol* x) {
    if (count == 1) return 0.5 * (x[0] + x[1]) * last;
    return x[0] * last + x[2] * ((x[1] - x[0]) * last / static_cast<double>(count - 1));
  });
  const auto pixel = [&](Opcode rounding, double shift) {
    const auto write = [&](const Symbol* x) { return apply(rounding, smaller(larger(x[0], 0), last) + shift); };
    return compute(b, {place}, write, DataType::kInt32);
  };
  const auto inside = [&](const Symbol* x) { return at_most(0, x[0]) * at_most(x[0], last); };
  return {compute(b, {place}, inside, DataType::kBool),
          {pixel(Opcode::kFloor, bilinear ? 0 : 0.5), bilinear ? pixel(Opcode::kCeil, 0) : nullptr},
          bilinear ? compute(b, {place}, [](const Symbol* x) { return x[0] - apply(Opcode::kFloor, x[0]); }) : nullptr};
}

Operand* blend(Builder& b, Operand* from, Operand* to, Operand* fraction) {
  return compute(
      b, {from, to, fraction}, [](const Symbol* x) { return x[0] + (x[1] - x[0]) * x[2]; }, DataType::kFloat32);
}

}  // namespace

Status CropAndResize::lower(Lowering& b) const {
  Shape size;
  RP_TRY(b.expect_rank(0, 4));
  RP_TRY(b.expect_type(1, DataType::kFloat32));
  RP_TRY(b.expect_type(2, DataType::kInt32));
  RP_TRY(b.read_integers(3, size));
  RP_TRY(size.validate());
  Operand* images = b.in(0);
  const int64_t count = b.in(2)->elements();
  if (b.in(1)->elements() != 4 * count || size.rank() != 2 || size.elements() == 0) {
    return invalid_data("boxes {} with {} image indices can't give crops of size {}; check the inputs", b.in(1)->shape,
                        count, size);
  }
  Operand* boxes = b.reshape(b.in(1), {count, 4});
  const Samples y = find_samples(b, boxes, 1, images->shape[1], size[0], bilinear);
  const Samples x = find_samples(b, boxes, 2, images->shape[2], size[1], bilinear);
  const auto corner = [&](int row, int column) {
    Operand* parts[] = {b.reshape(b.in(2), {count, 1, 1, 1}), y.pixels[row], x.pixels[column]};
    for (Operand*& part : parts) part = broadcast_to(b, part, {count, size[0], size[1], 1});
    return gather_slices(b, images, concatenate(b, parts, 3));
  };
  const auto along_row = [&](int row) {
    Operand* left = corner(row, 0);
    return blend(b, left, corner(row, 1), x.fraction);
  };
  Operand* crops = bilinear ? along_row(0) : corner(0, 0);
  if (bilinear) crops = blend(b, crops, along_row(1), y.fraction);
  const auto mask = [&](const Symbol* in) { return choose(in[1], in[0], outside); };
  return b.finish(
      compute(b, {convert(b, crops, DataType::kFloat32), binary(b, Opcode::kAnd, y.inside, x.inside)}, mask));
}

Status CombinedSuppression::lower(Lowering& b) const {
  constexpr int64_t kMostLists = 8192;
  int64_t per_class = 0;
  int64_t total = 0;
  RP_TRY(b.expect_rank(0, 4));
  RP_TRY(b.expect_rank(1, 3));
  RP_TRY(b.read_integer(2, per_class));
  RP_TRY(b.read_integer(3, total));
  const Shape& in = b.in(1)->shape;
  const int64_t batch = in[0];
  const int64_t classes = in[2];
  const int64_t variants = b.in(0)->shape[2] == 1 ? 1 : classes;
  if (b.in(0)->shape != Shape{batch, in[1], variants, 4} || in.elements() == 0 || per_class < 1 || total < 1) {
    return invalid_data("it can't keep {} of boxes {} with scores {}; check the inputs", total, b.in(0)->shape, in);
  }
  if (batch * classes > kMostLists) {
    return unsupported("{} images of {} classes are too many at once; use a smaller batch", batch, classes);
  }
  if (pads_by_class && per_class <= total / classes) total = per_class * classes;
  const int64_t each = std::min({per_class, total, in[1]});

  Operand* all_boxes = b.reshape(transpose(b, b.in(0), {0, 2, 1, 3}), {batch * variants * in[1], 4});
  Operand* all_scores = b.reshape(transpose(b, b.in(1), {0, 2, 1}), {in.elements()});
  std::vector<Operand*> lists[3];
  for (int64_t list = 0; list < batch * classes; ++list) {
    Operand* boxes = slice(b, all_boxes, 0, (variants == 1 ? list / classes : list) * in[1], in[1]);
    const std::vector<Operand*> chosen =
        suppress(b, {boxes, slice(b, all_scores, 0, list * in[1], in[1]), b.in(4), b.in(5), nullptr}, each);
    if (b.failed()) return {};
    for (size_t i = 0; i < 3; ++i) lists[i].push_back(b.reshape(chosen[i], {chosen[i]->elements()}));
  }
  const auto joined = [&](size_t i, const Shape& shape) { return b.reshape(concatenate(b, lists[i], 0), shape); };
  Operand* counts = joined(2, {batch, classes, 1});
  Operand* scores = compute(b, {joined(1, {batch, classes, each}), b.sequence(DataType::kInt32, each), counts},
                            [](const Symbol* x) { return choose(less(x[1], x[2]), x[0], -HUGE_VAL); });
  scores = b.reshape(scores, {batch, classes * each});

  const int64_t kept = std::min(total, classes * each);
  Operand* best = largest_positions(b, scores, kept, DataType::kInt32);
  Operand* found = b.reshape(reduce(b, Reduce::Mode::kSum, counts, 0b10, DataType::kInt32), {batch, 1});
  found = binary(b, Opcode::kMin, found, static_cast<float>(kept));
  Operand* valid = binary(b, Opcode::kLess, b.sequence(DataType::kInt32, kept), found);
  Operand* labels = binary(b, Opcode::kDiv, best, static_cast<float>(each));
  Operand* rows =
      compute(b, {gather_along(b, joined(0, {batch, classes * each}), 1, best, 1), labels},
              [&](const Symbol* x) { return x[0] + x[1] * static_cast<double>(variants == 1 ? 0 : in[1]); });
  Operand* boxes = gather_along(b, b.reshape(all_boxes, {batch, variants * in[1], 4}), 1, rows, 1);
  Operand* const results[] = {clips ? clamp(b, boxes, {0, 1}) : boxes, gather_along(b, scores, 1, best, 1), labels};
  for (size_t i = 0; i < 3; ++i) {
    const Shape none = Shape::filled(i == 0 ? 3 : 2, 0);
    Operand* masked = compute(
        b, {results[i], i == 0 ? b.reshape(valid, {batch, kept, 1}) : valid},
        [](const Symbol* x) { return choose(x[1], x[0], 0); }, DataType::kFloat32);
    b.set_output(i, pad(b, masked, none, none.with(1, total - kept)));
  }
  b.set_output(3, b.reshape(found, {batch}));
  return {};
}

}  // namespace rp::ops
