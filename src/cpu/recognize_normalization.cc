// Exporters spell layer norm in a dozen ways. So instead of matching patterns, this follows what each value means.
#include "cpu/normalization.h"
#include "passes/program_passes.h"
#include "primitives/elementwise.h"
#include "primitives/reduce.h"

namespace rp::cpu {
namespace {

// A value in terms of the rows of `x`.
struct Meaning {
  enum class Kind : uint8_t {
    kUnknown,
    kLinear,     // by_x * x + by_mean * mean; if `divided`, over the deviation, times `factors`, plus `offsets`.
    kSquares,    // Of x, less its mean if `centers`.
    kVariance,   // Their mean, plus `epsilon`.
    kDeviation,  // Its root.
    kInverse,    // `factors` over that.
  };
  Kind kind = Kind::kUnknown;
  Operand* x = nullptr;
  int64_t length = 0;  // Of a row; 0 until a mean has been taken.
  int by_x = 0;
  int by_mean = 0;
  bool divided = false;
  bool centers = false;
  float epsilon = 0;
  Operand* factors = nullptr;
  Operand* offsets = nullptr;

  static Meaning itself(Operand* x) { return {.kind = Kind::kLinear, .x = x, .by_x = 1}; }
  bool is_linear(int x_times, int mean_times) const {
    return kind == Kind::kLinear && by_x == x_times && by_mean == mean_times;
  }
  bool is_normalization() const { return divided && is_linear(1, centers ? -1 : 0); }
};

// A term of a formula: what it means, and for an input or a constant what it is.
struct Known {
  Meaning meaning;
  Operand* operand = nullptr;
  float number = 0;
};

bool is_same(const Operand* a, const Operand* b) {
  if (a == nullptr || b == nullptr) return a == b;
  return a->root() == b->root() && a->offset == b->offset && a->elements() == b->elements();
}

// Whether it has one element for each of `meaning`'s rows, or for each of their elements.
bool lines_up(const Operand& operand, const Meaning& meaning) {
  if (operand.rank() == 0 || !is_float32(operand.type)) return false;
  if (meaning.length == 0) return operand.elements() == meaning.x->elements();
  const int64_t last = operand.shape.last();
  return (last == 1 || last == meaning.length) && operand.elements() / last == meaning.x->elements() / meaning.length;
}

bool is_by_column(const Operand* operand, const Meaning& meaning) {
  return operand != nullptr && operand->constant() && operand->rank() > 0 && is_float32(operand->type) &&
         meaning.length != 0 && operand->shape.last() == meaning.length && operand->elements() == meaning.length;
}

Meaning with_kind(Meaning meaning, Meaning::Kind kind) {
  meaning.kind = kind;
  return meaning;
}

Meaning negated(Meaning a) {
  a.by_x = -a.by_x;
  a.by_mean = -a.by_mean;
  return a.kind == Meaning::Kind::kLinear && a.offsets == nullptr ? a : Meaning{};
}

Meaning squared(Meaning a) {
  a.centers = a.by_mean != 0;
  const bool fits = !a.divided && (a.is_linear(1, 0) || a.is_linear(1, -1) || a.is_linear(-1, 1));
  return fits ? with_kind(a, Meaning::Kind::kSquares) : Meaning{};
}

bool share_rows(const Meaning& a, const Meaning& b) {
  return is_same(a.x, b.x) && (a.length == b.length || a.length == 0 || b.length == 0);
}

// These two take their operands in this order only.
Meaning sum(Meaning a, const Known& other) {
  using enum Meaning::Kind;
  const Meaning& b = other.meaning;
  if (a.kind == kVariance && a.epsilon == 0 && other.number > 0) {
    a.epsilon = other.number;
    return a;
  }
  if (a.kind != kLinear) return {};
  if (b.kind == kLinear && share_rows(a, b) && a.divided == b.divided && b.offsets == nullptr &&
      (!a.divided || (a.centers == b.centers && a.epsilon == b.epsilon && is_same(a.factors, b.factors)))) {
    a.by_x += b.by_x;
    a.by_mean += b.by_mean;
    a.length = std::max(a.length, b.length);
    return std::abs(a.by_x) <= 1 && std::abs(a.by_mean) <= 1 ? a : Meaning{};
  }
  if (!a.divided || a.offsets != nullptr || !is_by_column(other.operand, a)) return {};
  a.offsets = other.operand;
  return a;
}

Meaning product(Meaning a, const Known& other) {
  using enum Meaning::Kind;
  if (a.kind == kLinear && !a.divided && other.meaning.kind == kInverse && share_rows(a, other.meaning)) {
    Meaning divided = with_kind(other.meaning, kLinear);
    divided.by_x = a.by_x;
    divided.by_mean = a.by_mean;
    divided.divided = true;
    return divided;
  }
  const bool takes_factors = (a.kind == kInverse || a.divided) && a.factors == nullptr && a.offsets == nullptr;
  if (!takes_factors || !is_by_column(other.operand, a)) return {};
  a.factors = other.operand;
  return a;
}

Meaning either_way(Meaning (*combine)(Meaning, const Known&), const Known& a, const Known& b) {
  const Meaning meaning = combine(a.meaning, b);
  return meaning.kind != Meaning::Kind::kUnknown ? meaning : combine(b.meaning, a);
}

Meaning apply(const Term& term, Known a, Known b) {
  using enum Meaning::Kind;
  using enum Opcode;
  // What came out of one normalisation may be what the next starts from.
  if (arity(term.op) == 2 && a.operand != nullptr && is_same(a.operand, b.meaning.x))
    a.meaning = Meaning::itself(a.operand);
  if (arity(term.op) == 2 && b.operand != nullptr && is_same(b.operand, a.meaning.x))
    b.meaning = Meaning::itself(b.operand);
  const Meaning::Kind kind = a.meaning.kind;
  switch (term.op) {
    case kNeg: return negated(a.meaning);
    case kAdd: return either_way(&sum, a, b);
    case kSub: return either_way(&sum, a, {negated(b.meaning)});
    case kSquaredDifference: return squared(sum(a.meaning, {negated(b.meaning)}));
    case kPow: return b.number == 2 ? squared(a.meaning) : Meaning{};
    case kMul:
      return term.a == term.b || (a.operand != nullptr && a.operand == b.operand) ? squared(a.meaning)
                                                                                  : either_way(&product, a, b);
    case kSqrt: return kind == kVariance ? with_kind(a.meaning, kDeviation) : Meaning{};
    case kRsqrt: return kind == kVariance ? with_kind(a.meaning, kInverse) : Meaning{};
    case kDiv:
      if (b.meaning.kind != kDeviation) return {};
      return a.number == 1 ? with_kind(b.meaning, kInverse) : product(a.meaning, {with_kind(b.meaning, kInverse)});
    default: return {};
  }
}

class NormalizationFinder {
 public:
  explicit NormalizationFinder(Program& program) : program_(program), meanings_(program.operands.size()) {}

  void run() {
    bool found = false;
    for (Instruction& instruction : program_.instructions) {
      Operand& output = *instruction.outputs[0];
      const Meaning meaning = instruction.as<Reduce>() != nullptr        ? of_mean(instruction)
                              : instruction.as<Elementwise>() != nullptr ? of_formula(instruction)
                                                                         : Meaning{};
      if (meaning.kind == Meaning::Kind::kUnknown || !lines_up(output, meaning) ||
          output.bytes() != output.root()->bytes())
        continue;
      meanings_[static_cast<size_t>(output.root()->id)] = meaning;
      if (!meaning.is_normalization()) continue;
      auto step = std::make_shared<Normalization>();
      step->length = meaning.length;
      step->centers = meaning.centers;
      step->epsilon = meaning.epsilon;
      instruction.primitive = std::move(step);
      instruction.inputs = {meaning.x, meaning.factors, meaning.offsets};
      found = true;
    }
    if (found) remove_dead_instructions(program_);
  }

 private:
  Known known_of(Operand* operand) const {
    if (!is_float32(operand->type) || operand->elements() == 0) return {};
    if (operand->constant() && operand->elements() == 1) return {.number = *operand->as<float>()};
    const Meaning& kept = meanings_[static_cast<size_t>(operand->root()->id)];
    const bool holds = kept.kind != Meaning::Kind::kUnknown && operand->bytes() == operand->root()->bytes() &&
                       lines_up(*operand, kept);
    return {holds ? kept : Meaning::itself(operand), operand};
  }

  Meaning of_mean(const Instruction& instruction) const {
    constexpr int64_t kLeastLength = 8;    // Shorter rows leave most of a vector empty.
    constexpr int64_t kMostLength = 8192;  // Longer ones are summed in pieces, to stay accurate.
    const Reduce& reduce = *instruction.as<Reduce>();
    const Known input = known_of(instruction.inputs[0]);
    if (reduce.mode != Reduce::Mode::kMean || reduce.inner != 1 || reduce.length < kLeastLength ||
        reduce.length > kMostLength || input.operand == nullptr)
      return {};
    Meaning squares = input.meaning;
    if (squares.kind != Meaning::Kind::kSquares || (squares.length != 0 && squares.length != reduce.length))
      return {.kind = Meaning::Kind::kLinear, .x = input.operand, .length = reduce.length, .by_mean = 1};
    squares.length = reduce.length;
    return with_kind(squares, Meaning::Kind::kVariance);
  }

  Meaning of_formula(const Instruction& instruction) const {
    const std::vector<Term>& terms = instruction.as<Elementwise>()->expression.terms;
    std::vector<Known> known;
    for (const Term& term : terms) {
      known.push_back(term.op == Opcode::kInput      ? known_of(instruction.inputs[term.a])
                      : term.op == Opcode::kConstant ? Known{.number = term.value}
                                                     : Known{apply(term, known[term.a], known[term.b])});
    }
    // Rows that came in as they are must lie as those of their mean do.
    const Meaning& result = known.back().meaning;
    const auto strays = [&](const Known& term) {
      return term.operand != nullptr && is_same(term.operand, result.x) && !lines_up(*term.operand, result);
    };
    return terms.size() == 1 || std::ranges::any_of(known, strays) ? Meaning{} : result;
  }

  Program& program_;
  std::vector<Meaning> meanings_;
};

}  // namespace

void recognize_normalization(Program& program) {
  const auto reduces = [](const Instruction& instruction) { return instruction.as<Reduce>() != nullptr; };
  if (std::ranges::any_of(program.instructions, reduces)) NormalizationFinder(program).run();
}

}  // namespace rp::cpu
