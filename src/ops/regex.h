// Regular expressions in RE2's syntax over UTF-8, without its Unicode classes. A search takes time linear in the text.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/bump_heap.h"
#include "base/watch.h"

namespace rp::ops {

struct Regex {
  // The whole match and the groups that a replacement can name.
  static constexpr size_t kMostGroups = 10;

  struct Range {
    char32_t first;
    char32_t last;
  };
  enum class Anchor : uint8_t { kTextStart, kTextEnd, kLineStart, kLineEnd, kWordEdge, kNoWordEdge };
  // A step goes on to the one after it, unless it says otherwise. Jumps are relative, so that code can be moved.
  struct Step {
    enum class Kind : uint8_t {
      kOneOf,   // Takes a character within the `b` ranges from position `a`.
      kNoneOf,  // Takes any other.
      kFork,    // Prefers `a` to `b`.
      kJump,    // By `a`.
      kMark,    // Notes the position as group edge `a`.
      kAnchor,  // Needs Anchor `a`.
      kAccept,
    } kind;
    int32_t a = 0;
    int32_t b = 0;
  };

  std::vector<Step> steps;
  std::vector<Range> ranges;
  size_t groups = 1;  // At most kMostGroups.

  // With `whole`, it matches only the whole of a text.
  static Status compile(std::string_view pattern, bool whole, Regex& regex);
};

// Runs all paths through a Regex side by side, in order of preference (Pike's machine).
class RegexMatcher {
 public:
  explicit RegexMatcher(const Regex& regex) : regex_(regex) {}
  Status allocate(BumpHeap& scratch);

  // Finds the leftmost match that starts at `from` or later. Finds none once the present call is to end.
  bool search(std::string_view text, size_t from);
  size_t start() const { return best_[0]; }
  size_t end() const { return best_[1]; }
  // Empty if it took no part in the match.
  std::string_view group(size_t index) const;

 private:
  struct Paths {
    std::span<int32_t> steps;
    std::span<size_t> edges;  // For each path, two for each group.
    size_t count = 0;
  };
  // A step to visit or, if `step` is negative, a group edge to restore.
  struct Pending {
    int32_t step;
    int32_t edge;
    size_t position;
  };

  void follow(Paths& paths, int32_t first, size_t position, size_t* edges);
  bool holds(Regex::Anchor anchor, size_t position) const;
  bool takes(const Regex::Step& step, char32_t character) const;

  const Regex& regex_;
  std::string_view text_;
  Paths now_;
  Paths next_;
  std::span<uint64_t> visited_;  // For each step, the last round that reached it.
  uint64_t round_ = 0;
  std::span<Pending> pending_;
  size_t best_[2 * Regex::kMostGroups] = {};
  Pacer pacer_;
};

}  // namespace rp::ops
