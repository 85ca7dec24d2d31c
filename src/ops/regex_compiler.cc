#include <algorithm>
#include <charconv>
#include <optional>

#include "base/utf8.h"
#include "ops/regex.h"

namespace rp::ops {
namespace {

using namespace std::string_view_literals;
using Kind = Regex::Step::Kind;
using Anchor = Regex::Anchor;

constexpr char32_t kLastCharacter = 0x10ffff;
constexpr int kDeepest = 64;
constexpr int kMostRepeats = 1000;
constexpr size_t kMostSteps = 20000;

// Each is a string of first and last characters, in rising order.
constexpr std::string_view kDigits = "09";
constexpr std::string_view kSpaces = "\t\n\f\r  ";
constexpr std::string_view kWord = "09AZ__az";
constexpr std::string_view kNamedClasses[][2] = {
    {"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"ascii", "\0\x7f"sv}, {"blank", "\t\t  "},  {"cntrl", "\0\x1f\x7f\x7f"sv},
    {"digit", kDigits},  {"graph", "!~"},   {"lower", "az"},       {"print", " ~"},      {"punct", "!/:@[`{~"},
    {"space", "\t\r  "}, {"upper", "AZ"},   {"word", kWord},       {"xdigit", "09AFaf"},
};

class Compiler {
 public:
  Compiler(std::string_view pattern, Regex& regex) : rest_(pattern), steps_(regex.steps), regex_(regex) {}

  Status compile(bool whole) {
    emit(Kind::kMark, 0);
    if (whole) emit(Anchor::kTextStart);
    RP_TRY(alternatives(0));
    if (!rest_.empty()) return refuse("an unmatched )");
    if (whole) emit(Anchor::kTextEnd);
    emit(Kind::kMark, 1);
    emit(Kind::kAccept);
    return {};
  }

 private:
  struct Flags {
    bool ignore_case = false;
    bool multiline = false;
    bool dot_takes_newline = false;
    bool lazy = false;
  };

  static Status refuse(const char* what) { return unsupported("{}", what); }

  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }
  char32_t take_character() {
    size_t length = 0;
    const char32_t character = next_character(rest_, length);
    rest_.remove_prefix(length);
    return character;
  }
  std::optional<uint32_t> take_number(int base, size_t most_digits) {
    uint32_t number = 0;
    const char* start = rest_.data();
    const auto [end, failure] = std::from_chars(start, start + std::min(most_digits, rest_.size()), number, base);
    if (failure != std::errc()) return {};
    rest_.remove_prefix(static_cast<size_t>(end - start));
    return number;
  }

  int32_t here() const { return static_cast<int32_t>(steps_.size()); }
  void emit(Kind kind, int32_t a = 0, int32_t b = 0) { steps_.push_back({kind, a, b}); }
  void emit(Anchor anchor) { emit(Kind::kAnchor, static_cast<int32_t>(anchor)); }
  void emit_fork(int32_t more, int32_t less, bool lazy) { emit(Kind::kFork, lazy ? less : more, lazy ? more : less); }
  // Takes a character of the ranges that were added since there were `first`.
  void emit_class(size_t first, bool negated) {
    emit(negated ? Kind::kNoneOf : Kind::kOneOf, static_cast<int32_t>(first),
         static_cast<int32_t>(regex_.ranges.size() - first));
  }

  Status alternatives(int depth) {
    if (depth > kDeepest) return refuse("groups nested too deeply");
    const Flags outer = flags_;
    std::vector<int32_t> exits;
    for (int32_t start = here();; start = here()) {
      while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') RP_TRY(repeated_atom(depth));
      if (!take("|")) break;
      steps_.insert(steps_.begin() + start, {Kind::kFork, 1, here() - start + 2});
      exits.push_back(here());
      emit(Kind::kJump);
    }
    for (const int32_t exit : exits) steps_[static_cast<size_t>(exit)].a = here() - exit;
    flags_ = outer;
    return {};
  }

  // A brace that doesn't start a count is a plain character. `most` is negative for no limit.
  bool take_count(int64_t& least, int64_t& most) {
    least = rest_.starts_with('+') ? 1 : 0;
    most = rest_.starts_with('?') ? 1 : -1;
    if (take("*") || take("+") || take("?")) return true;
    const std::string_view before = rest_;
    if (const auto first = take("{") ? take_number(10, 8) : std::nullopt) {
      least = most = *first;
      if (take(",")) {
        const auto second = take_number(10, 8);
        most = second ? int64_t{*second} : -1;
      }
      if (take("}")) return true;
    }
    rest_ = before;
    return false;
  }

  Status repeated_atom(int depth) {
    int64_t least = 0;
    int64_t most = 0;
    if (take_count(least, most)) return refuse("a repetition of nothing");
    int32_t start = here();
    RP_TRY(atom(depth, start));
    if (steps_.size() > kMostSteps) return refuse("too many parts");
    if (!take_count(least, most)) return {};
    const bool lazy = take("?") != flags_.lazy;
    const std::vector<Regex::Step> body(steps_.begin() + start, steps_.end());
    const int64_t copies = std::max({least, most, int64_t{1}});
    if (copies > kMostRepeats || (most >= 0 && most < least) ||
        steps_.size() + static_cast<size_t>(copies) * (body.size() + 1) > kMostSteps) {
      return refuse("a repetition count that is out of range");
    }
    steps_.resize(static_cast<size_t>(start));
    const auto size = static_cast<int32_t>(body.size());
    for (int64_t copy = 0; copy < (most < 0 ? copies : most); ++copy) {
      const int32_t to_end = most < 0 ? size + 2 : static_cast<int32_t>(most - copy) * (size + 1);
      if (copy >= least) emit_fork(1, to_end, lazy);
      steps_.insert(steps_.end(), body.begin(), body.end());
    }
    if (most < 0) emit_fork(-size, 1, lazy);
    return {};
  }

  // `start` is moved to where a repetition that follows would start.
  Status atom(int depth, int32_t& start) {
    const size_t first = regex_.ranges.size();
    if (take("(")) return group(depth);
    if (take("[")) return bracketed_class();
    if (take("\\Q")) {
      while (!rest_.empty() && !take("\\E")) {
        start = here();
        RP_TRY(literal(take_character()));
      }
    } else if (take(".")) {
      if (!flags_.dot_takes_newline) regex_.ranges.push_back({'\n', '\n'});
      emit_class(first, true);
    } else if (const std::optional<Anchor> anchor = take_anchor()) {
      emit(*anchor);
    } else if (take_perl_class()) {
      emit_class(first, false);
    } else {
      char32_t character = 0;
      RP_TRY(take_literal(character));
      return literal(character);
    }
    return {};
  }

  std::optional<Anchor> take_anchor() {
    if (take("^")) return flags_.multiline ? Anchor::kLineStart : Anchor::kTextStart;
    if (take("$")) return flags_.multiline ? Anchor::kLineEnd : Anchor::kTextEnd;
    if (take("\\A")) return Anchor::kTextStart;
    if (take("\\z")) return Anchor::kTextEnd;
    if (take("\\b")) return Anchor::kWordEdge;
    if (take("\\B")) return Anchor::kNoWordEdge;
    return {};
  }

  Status literal(char32_t character) {
    const size_t first = regex_.ranges.size();
    RP_TRY(add_range(character, character));
    emit_class(first, false);
    return {};
  }

  Status group(int depth) {
    if (rest_.starts_with("?=") || rest_.starts_with("?!") || rest_.starts_with("?<=") || rest_.starts_with("?<!")) {
      return refuse("a look-around");
    }
    const Flags outer = flags_;
    bool captures = true;
    if (take("?P<") || take("?<")) {
      rest_.remove_prefix(std::min(rest_.size(), rest_.find('>')));
      take(">");
    } else if (take("?")) {
      captures = false;
      take_flags();
      if (take(")")) return {};
      if (!take(":")) return refuse("an unknown kind of group");
    }
    const auto edge = static_cast<int32_t>(2 * regex_.groups);
    captures &= regex_.groups < Regex::kMostGroups;
    if (captures) {
      ++regex_.groups;
      emit(Kind::kMark, edge);
    }
    RP_TRY(alternatives(depth + 1));
    if (captures) emit(Kind::kMark, edge + 1);
    flags_ = outer;
    return take(")") ? Status() : refuse("an unmatched (");
  }

  void take_flags() {
    for (bool on = true;;) {
      if (take("-")) on = false;
      bool* flag = take("i")   ? &flags_.ignore_case
                   : take("m") ? &flags_.multiline
                   : take("s") ? &flags_.dot_takes_newline
                   : take("U") ? &flags_.lazy
                               : nullptr;
      if (flag == nullptr) return;
      *flag = on;
    }
  }

  Status bracketed_class() {
    const size_t first = regex_.ranges.size();
    const bool negated = take("^");
    do {
      if (take_perl_class() || take_named_class()) continue;
      char32_t low = 0;
      RP_TRY(take_literal(low));
      char32_t high = low;
      if (!rest_.starts_with("-]") && take("-")) RP_TRY(take_literal(high));
      if (high < low) return refuse("a range that runs backwards");
      RP_TRY(add_range(low, high));
    } while (!take("]"));
    emit_class(first, negated);
    return {};
  }

  bool take_perl_class() {
    constexpr std::string_view kLetters = "dswDSW";
    const size_t index = rest_.size() >= 2 && rest_[0] == '\\' ? kLetters.find(rest_[1]) : std::string_view::npos;
    if (index == std::string_view::npos) return false;
    rest_.remove_prefix(2);
    add_class(index % 3 == 0 ? kDigits : index % 3 == 1 ? kSpaces : kWord, index >= 3);
    return true;
  }

  bool take_named_class() {
    const std::string_view before = rest_;
    for (const auto& [name, edges] : kNamedClasses) {
      if (!take("[:")) break;
      if (const bool negated = take("^"); take(name) && take(":]")) {
        add_class(flags_.ignore_case && (name == "lower" || name == "upper") ? "AZaz" : edges, negated);
        return true;
      }
      rest_ = before;
    }
    return false;
  }

  void add_class(std::string_view edges, bool negated) {
    char32_t gap = 0;
    for (size_t i = 0; i < edges.size(); i += 2) {
      const Regex::Range range{static_cast<char32_t>(edges[i]), static_cast<char32_t>(edges[i + 1])};
      if (!negated) regex_.ranges.push_back(range);
      if (negated && range.first > gap) regex_.ranges.push_back({gap, range.first - 1});
      gap = range.last + 1;
    }
    if (negated) regex_.ranges.push_back({gap, kLastCharacter});
  }

  Status add_range(char32_t first, char32_t last) {
    regex_.ranges.push_back({first, last});
    if (!flags_.ignore_case) return {};
    if (last >= 0x80) return refuse("(?i) with characters beyond ASCII");
    constexpr char32_t kCaseBit = 'a' ^ 'A';
    for (const char32_t a : {U'a', U'A'}) {
      const char32_t low = std::max(first, a);
      const char32_t high = std::min<char32_t>(last, a + 25);
      if (low <= high) regex_.ranges.push_back({low ^ kCaseBit, high ^ kCaseBit});
    }
    return {};
  }

  Status take_literal(char32_t& character) {
    const bool escaped = take("\\");
    if (rest_.empty()) return refuse(escaped ? "a \\ at its end" : "an unmatched [");
    if (escaped && rest_[0] == '0') {
      character = *take_number(8, 3);
      return {};
    }
    character = take_character();
    const bool is_letter = (character | 0x20) >= 'a' && (character | 0x20) <= 'z';
    if (!escaped || !(is_letter || (character >= '1' && character <= '9'))) return {};
    if (const size_t index = "afnrtv"sv.find(static_cast<char>(character)); index != std::string_view::npos) {
      character = static_cast<char32_t>("\a\f\n\r\t\v"[index]);
      return {};
    }
    if (character == 'x') {
      const bool braced = take("{");
      character = take_number(16, braced ? 8 : 2).value_or(kLastCharacter + 1);
      if (character <= kLastCharacter && (!braced || take("}"))) return {};
    }
    if (character == 'p' || character == 'P') return refuse("a Unicode class (\\p)");
    return refuse(is_letter ? "an unknown escape" : "a back-reference");
  }

  std::string_view rest_;
  std::vector<Regex::Step>& steps_;
  Regex& regex_;
  Flags flags_;
};

}  // namespace

Status Regex::compile(std::string_view pattern, bool whole, Regex& regex) {
  const Status status = Compiler(pattern, regex).compile(whole);
  if (status.ok()) return {};
  return unsupported("the regular expression {} has {}; rewrite it, or prepare the text outside the model",
                     Quoted{pattern}, status.message());
}

}  // namespace rp::ops
