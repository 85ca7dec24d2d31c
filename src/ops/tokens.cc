#include "ops/tokens.h"

#include <algorithm>

#include "base/elements.h"
#include "base/fingerprint.h"
#include "base/watch.h"
#include "graph/host_call.h"
#include "graph/input_checks.h"
#include "ops/string_edit.h"

namespace rp::ops {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// A vector of strings whose length is not known beforehand.
struct TextList {
  HostCall& call;
  HeapVector<Text> items;

  Status add(std::string_view text) { return items.push_back(call.scratch(), {text.data(), text.size()}); }
  Status add(TextWriter& writer) {
    Text text;
    RP_TRY(writer.finish(text));
    return add(text.view());
  }
  int64_t count() const { return static_cast<int64_t>(items.size()); }
  Status write(size_t output) const { return call.out(output).assign({DataType::kString, {count()}, items.begin()}); }
};

class Splitter {
 public:
  Splitter(std::string_view separator, bool is_set, bool skip_empty, int64_t most_splits)
      : separator_(separator), is_set_(is_set), skip_empty_(skip_empty), most_splits_(most_splits) {
    for (const char byte : separator) in_set_[static_cast<uint8_t>(byte)] = true;
  }

  static Splitter words(int64_t most_splits) { return {kWhiteSpace, true, true, most_splits}; }

  Status split(std::string_view text, TextList& tokens) {
    if (is_set_ && text.empty()) return {};
    if (separator_.empty()) {
      for (size_t i = 0; i < text.size(); ++i) RP_TRY(tokens.add(text.substr(i, 1)));
      return {};
    }
    for (int64_t splits = 0;;) {
      const size_t end = is_set_ ? find(text, true) : find_text(text, separator_, pacer_);
      RP_TRY(pacer_.step());
      const bool has_token = !skip_empty_ || (end != 0 && !text.empty());
      if (has_token) RP_TRY(tokens.add(text.substr(0, end)));
      if (end == kNowhere && !(has_token && skip_empty_ && splits + 1 == most_splits_)) return {};
      text.remove_prefix(end == kNowhere ? text.size() : end + (is_set_ ? 1 : separator_.size()));
      if (!has_token || ++splits != most_splits_) continue;
      // Unlike Python, TensorFlow counts the rest as a token even where only white space, or nothing, is left.
      return tokens.add(skip_empty_ ? text.substr(std::min(text.size(), find(text, false))) : text);
    }
  }

 private:
  // The first byte that is in the set, or that isn't.
  size_t find(std::string_view text, bool in_set) const {
    for (size_t i = 0; i < text.size(); ++i) {
      if (in_set_[static_cast<uint8_t>(text[i])] == in_set) return i;
    }
    return kNowhere;
  }

  std::string_view separator_;
  bool is_set_;
  bool skip_empty_;
  int64_t most_splits_;
  bool in_set_[256] = {};
  Pacer pacer_;
};

Status add_ngrams(const NGrams& op, std::span<const Text> row, int64_t width, TextWriter& writer, TextList& grams,
                  Pacer& pacer) {
  const int64_t padding = std::min(op.pad_width < 0 ? width : op.pad_width, width - 1);
  RP_TRY(pacer.step());
  for (int64_t first = -padding; first + width <= std::ssize(row) + padding; ++first) {
    RP_TRY(pacer.step(width));
    for (int64_t i = first; i < first + width; ++i) {
      if (i != first) writer.append(op.separator);
      writer.append(i < 0 ? op.left_pad : i >= std::ssize(row) ? op.right_pad : row[static_cast<size_t>(i)].view());
    }
    RP_TRY(grams.add(writer));
  }
  return {};
}

}  // namespace

Status SplitStrings::run(HostCall& call) const {
  RP_TRY(call.expect(0, DataType::kString, 1));
  RP_TRY(call.expect(1, DataType::kString, 0));
  const std::string_view separator = call.in(1)->as<Text>()->view();
  Splitter splitter = !separator_is_set && separator.empty()
                          ? Splitter::words(most_splits)
                          : Splitter(separator, separator_is_set, skip_empty, most_splits);
  TextList tokens{call};
  HeapVector<int64_t> indices;
  int64_t extents[2] = {0, 0};
  Pacer pacer;
  for (const Text& text : call.in(0)->span<Text>()) {
    RP_TRY(pacer.step(1 + static_cast<int64_t>(text.size)));
    const int64_t before = tokens.count();
    RP_TRY(splitter.split(text.view(), tokens));
    for (int64_t place[2] = {extents[0], 0}; place[1] < tokens.count() - before; ++place[1]) {
      RP_TRY(indices.append(call.scratch(), place));
    }
    ++extents[0];
    extents[1] = std::max(extents[1], tokens.count() - before);
  }
  RP_TRY(call.out(0).assign({DataType::kInt64, {tokens.count(), 2}, indices.begin()}));
  RP_TRY(tokens.write(1));
  return call.out(2).assign({DataType::kInt64, {2}, extents});
}

Status NGrams::run(HostCall& call) const {
  constexpr int64_t kWidest = 1024;
  RP_TRY(call.expect(0, DataType::kString, 1));
  RP_TRY(call.expect_integers(1));
  const auto absurd = [](int64_t width) { return width < 1 || width > kWidest; };
  if (std::ranges::any_of(widths, absurd) || pad_width > kWidest) {
    return unsupported("the width of an n-gram must be from 1 to {}", kWidest);
  }
  const std::span<const Text> tokens = call.in(0)->span<Text>();
  const Tensor& splits = *call.in(1);
  RP_TRY(call.out(1).allocate(splits.type, splits.shape));
  TextWriter writer(call);
  TextList grams{call};
  Pacer pacer;
  for (int64_t row = 0, start = 0; row < splits.elements(); ++row) {
    const int64_t end = integer_at(splits, row);
    if (end < start || end > (row == 0 ? 0 : std::ssize(tokens))) {
      return invalid_data("row split {} is out of order or out of range; check the inputs", end);
    }
    const std::span<const Text> words(tokens.data() + start, tokens.data() + end);
    const int64_t before = grams.count();
    for (const int64_t width : widths) {
      if (row != 0) RP_TRY(add_ngrams(*this, words, width, writer, grams, pacer));
    }
    if (keeps_short_rows && grams.count() == before && !words.empty()) {
      RP_TRY(add_ngrams(*this, words, std::ssize(words) + 2 * std::max<int64_t>(pad_width, 0), writer, grams, pacer));
    }
    set_integer(call.out(1), row, grams.count());
    start = end;
  }
  return grams.write(0);
}

Status SkipGrams::run(HostCall& call) const {
  RP_TRY(call.expect(0, DataType::kString));
  TextList words{call};
  if (call.in(0)->elements() > 0) RP_TRY(Splitter::words(-1).split(call.in(0)->as<Text>()->view(), words));
  TextList grams{call};
  if (width < 1 || words.count() < width) return grams.write(0);
  // Depth first through the choices of words, where an n-gram comes after those that extend it.
  std::span<int64_t> chosen;
  RP_TRY(call.scratch().allocate(width, chosen));
  TextWriter writer(call);
  size_t depth = 0;
  Pacer pacer;
  for (int64_t next = 0;;) {
    RP_TRY(pacer.step());
    if (depth < chosen.size() && next < words.count() && (depth == 0 || next - chosen[depth - 1] - 1 <= most_skipped)) {
      chosen[depth++] = next++;
      continue;
    }
    if (depth == 0) return grams.write(0);
    if (includes_shorter || depth == chosen.size()) {
      for (size_t i = 0; i < depth; ++i) {
        if (i != 0) writer.append(" ");
        writer.append(words.items[static_cast<size_t>(chosen[i])].view());
      }
      RP_TRY(grams.add(writer));
    }
    next = chosen[--depth] + 1;
  }
}

Status LshProjection::run(HostCall& call) const {
  RP_TRY(call.expect(0, DataType::kFloat32, 2));
  const Tensor& seeds = *call.in(0);
  const Tensor& features = *call.in(1);
  const Tensor* weights = call.in(2);
  RP_TRY(check_rank(features, 1, 1, kMaxRank));
  if (weights != nullptr) RP_TRY(call.expect(2, DataType::kFloat32, 1));
  const int64_t count = features.shape[0];
  const int64_t bits = seeds.shape[1];
  if (bits > 32 || !is_real(features.type.data) || (weights != nullptr && weights->elements() != count)) {
    return invalid_data("seeds {} and features {} don't fit each other or the weights; check the inputs", seeds,
                        features);
  }
  RP_TRY(call.out(0).allocate(DataType::kInt32, {sparse ? seeds.shape[0] : seeds.elements()}));
  const size_t size = byte_size(features.type.data, features.shape.product(1, features.rank()));
  std::span<char> key;
  RP_TRY(call.scratch().allocate(static_cast<int64_t>(sizeof(float) + size), key));
  auto* result = call.out(0).as<uint32_t>();
  Pacer pacer;
  for (int64_t hash = 0; hash < seeds.shape[0]; ++hash) {
    RP_TRY(pacer.step());
    auto number = static_cast<uint32_t>(hash);
    for (int64_t bit = 0; bit < bits; ++bit) {
      std::memcpy(key.data(), seeds.as<float>() + hash * bits + bit, sizeof(float));
      double sum = 0;
      for (int64_t i = 0; i < count; ++i) {
        RP_TRY(pacer.step(1 + static_cast<int64_t>(size)));
        std::memcpy(key.data() + sizeof(float), features.as<char>() + static_cast<size_t>(i) * size, size);
        const auto value = static_cast<double>(static_cast<int64_t>(fingerprint64({key.data(), key.size()})));
        sum += weights != nullptr ? weights->as<float>()[i] * value : value;
      }
      number = number << 1 | (sum > 0 ? 1 : 0);
      if (!sparse) *result++ = number & 1;
    }
    if (sparse) *result++ = number;
  }
  return {};
}

}  // namespace rp::ops
