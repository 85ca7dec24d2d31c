#include "ops/regex.h"

#include <algorithm>

#include "base/utf8.h"

namespace rp::ops {
namespace {

using Kind = Regex::Step::Kind;

constexpr size_t kUnset = SIZE_MAX;

bool is_word(char c) { return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

}  // namespace

Status RegexMatcher::allocate(BumpHeap& scratch) {
  const int64_t steps = std::ssize(regex_.steps);
  for (Paths* paths : {&now_, &next_}) {
    RP_TRY(scratch.allocate(steps, paths->steps));
    RP_TRY(scratch.allocate(steps * 2 * static_cast<int64_t>(regex_.groups), paths->edges));
  }
  RP_TRY(scratch.allocate(steps, visited_));
  std::fill(visited_.begin(), visited_.end(), 0);
  return scratch.allocate(steps + 1, pending_);  // A visit takes one entry and leaves at most two.
}

bool RegexMatcher::holds(Regex::Anchor anchor, size_t position) const {
  const char before = position > 0 ? text_[position - 1] : '\n';
  const char after = position < text_.size() ? text_[position] : '\n';
  switch (anchor) {
    case Regex::Anchor::kTextStart: return position == 0;
    case Regex::Anchor::kTextEnd: return position == text_.size();
    case Regex::Anchor::kLineStart: return before == '\n';
    case Regex::Anchor::kLineEnd: return after == '\n';
    default: return (is_word(before) != is_word(after)) == (anchor == Regex::Anchor::kWordEdge);
  }
}

bool RegexMatcher::takes(const Regex::Step& step, char32_t character) const {
  const auto first = regex_.ranges.begin() + step.a;
  const auto covers = [&](Regex::Range range) { return character >= range.first && character <= range.last; };
  return std::any_of(first, first + step.b, covers) == (step.kind == Kind::kOneOf);
}

// Adds the steps that take a character, or accept, and that `first` leads to without taking one.
void RegexMatcher::follow(Paths& paths, int32_t first, size_t position, size_t* edges) {
  const size_t width = 2 * regex_.groups;
  size_t top = 0;
  pending_[top++] = {first};
  while (top > 0) {
    const Pending visit = pending_[--top];
    if (visit.step < 0) edges[visit.edge] = visit.position;
    if (visit.step < 0 || std::exchange(visited_[static_cast<size_t>(visit.step)], round_) == round_) continue;
    switch (const Regex::Step& step = regex_.steps[static_cast<size_t>(visit.step)]; step.kind) {
      case Kind::kFork: pending_[top++] = {visit.step + step.b}; [[fallthrough]];
      case Kind::kJump: pending_[top++] = {visit.step + step.a}; break;
      case Kind::kMark:
        pending_[top++] = {-1, step.a, std::exchange(edges[step.a], position)};
        pending_[top++] = {visit.step + 1};
        break;
      case Kind::kAnchor:
        if (holds(static_cast<Regex::Anchor>(step.a), position)) pending_[top++] = {visit.step + 1};
        break;
      default: std::copy_n(edges, width, &paths.edges[paths.count * width]); paths.steps[paths.count++] = visit.step;
    }
  }
}

bool RegexMatcher::search(std::string_view text, size_t from) {
  const size_t width = 2 * regex_.groups;
  text_ = text;
  now_.count = 0;
  ++round_;
  bool found = false;
  std::fill_n(best_, width, kUnset);
  for (size_t position = from; !found || now_.count != 0; std::swap(now_, next_)) {
    if (!pacer_.step(static_cast<int64_t>(1 + now_.count)).ok()) return false;
    if (!found) follow(now_, 0, position, best_);
    const bool at_end = position == text.size();
    const char32_t character = at_end ? 0 : next_character(text, position);
    next_.count = 0;
    ++round_;
    for (size_t path = 0; path < now_.count; ++path) {
      const Regex::Step& step = regex_.steps[static_cast<size_t>(now_.steps[path])];
      size_t* edges = &now_.edges[path * width];
      if (step.kind == Kind::kAccept) {
        std::copy_n(edges, width, best_);
        found = true;
        break;  // The paths after it are less preferred.
      }
      if (!at_end && takes(step, character)) follow(next_, now_.steps[path] + 1, position, edges);
    }
    if (at_end) break;
  }
  return found;
}

std::string_view RegexMatcher::group(size_t index) const {
  const size_t first = best_[2 * index];
  return first == kUnset ? std::string_view() : text_.substr(first, best_[2 * index + 1] - first);
}

}  // namespace rp::ops
