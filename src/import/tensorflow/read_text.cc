#include <optional>

#include "import/tensorflow/readers.h"
#include "ops/ragged.h"
#include "ops/resource_variable.h"
#include "ops/string_convert.h"
#include "ops/string_format.h"
#include "ops/tokens.h"
#include "ops/unicode.h"

namespace rp::tensorflow {
namespace {

ops::TextUnit read_unit(const NodeReader& r) {
  return r.node.text("unit") == "UTF8_CHAR" ? ops::TextUnit::kCharacter : ops::TextUnit::kByte;
}

// From the input if the operator has that, which must then be a constant.
std::optional<std::string_view> fixed_text(const NodeReader& r, const char* attribute, size_t input) {
  const Value* value = r.input_value(input);
  if (value == nullptr) return r.node.text(attribute);
  if (!value->constant() || value->type.data != DataType::kString || value->elements() != 1) return {};
  return value->as<Text>()->view();
}

}  // namespace

Status read_table(NodeReader& r) {
  const std::string_view shared = r.node.text("shared_name");
  r.declare_output(0, DataType::kResource);
  return r.finish(ops::ResourceHandle(format("table named {}", shared.empty() ? r.node.name : shared)));
}

Status read_change_case(NodeReader& r, bool upper) {
  ops::ChangeCase op;
  op.upper = upper;
  op.unicode = !r.node.text("encoding").empty();
  return r.finish(op);
}

Status read_string_length(NodeReader& r) {
  ops::StringLength op;
  op.unit = read_unit(r);
  return r.finish(op);
}

Status read_substring(NodeReader& r) {
  ops::Substring op;
  op.unit = read_unit(r);
  return r.finish(op);
}

Status read_string_join(NodeReader& r) {
  ops::JoinStrings op;
  op.separator = r.node.text("separator");
  return r.finish(std::move(op));
}

Status read_reduce_join(NodeReader& r) {
  ops::JoinAlongAxes op;
  op.separator = r.node.text("separator");
  op.keep_dims = r.node.flag("keep_dims");
  return r.finish(std::move(op));
}

Status read_string_split(NodeReader& r, bool separator_is_set) {
  ops::SplitStrings op;
  op.separator_is_set = separator_is_set;
  op.skip_empty = r.node.flag("skip_empty", separator_is_set);
  op.most_splits = r.node.integer("maxsplit", -1);
  return r.finish(op);
}

Status read_ngrams(NodeReader& r) {
  ops::NGrams op;
  op.widths = r.node.integers("ngram_widths");
  op.separator = r.node.text("separator");
  op.left_pad = r.node.text("left_pad");
  op.right_pad = r.node.text("right_pad");
  op.pad_width = r.node.integer("pad_width");
  op.keeps_short_rows = r.node.flag("preserve_short_sequences");
  return r.finish(std::move(op));
}

Status read_regex_replace(NodeReader& r) {
  const std::optional<std::string_view> pattern = fixed_text(r, "pattern", 1);
  const std::optional<std::string_view> replacement = fixed_text(r, "rewrite", 2);
  if (!pattern || !replacement) return r.report_missing("with a pattern that is not constant");
  ops::RegexReplace op;
  RP_TRY(ops::Regex::compile(*pattern, false, op.regex));
  op.replacement = *replacement;
  op.everywhere = r.node.flag("replace_global", true);
  return r.finish(std::move(op), {r.in(0)});
}

Status read_regex_match(NodeReader& r) {
  const std::optional<std::string_view> pattern = fixed_text(r, "pattern", 1);
  if (!pattern) return r.report_missing("with a pattern that is not constant");
  ops::RegexMatches op;
  RP_TRY(ops::Regex::compile(*pattern, true, op.regex));
  return r.finish(std::move(op), {r.in(0)});
}

Status read_hash_bucket(NodeReader& r) {
  ops::HashBucket op;
  op.buckets = r.node.exact_integer("num_buckets");
  return r.finish(op);
}

Status read_parse_number(NodeReader& r) {
  ops::ParseNumber op;
  op.type = r.node.type("out_type", DataType::kFloat32);
  return r.finish(op);
}

Status read_print_number(NodeReader& r) {
  const std::string_view fill = r.node.text("fill");
  ops::PrintNumber op;
  op.flag = fill.empty() ? '\0' : fill[0];
  op.width = r.node.integer("width", -1);
  op.precision = r.node.integer("precision", -1);
  op.conversion = r.node.flag("scientific") ? 'e' : r.node.flag("shortest") ? 'g' : 'f';
  return r.finish(op);
}

Status read_segment_join(NodeReader& r) {
  ops::JoinSegments op;
  op.separator = r.node.text("separator");
  return r.finish(std::move(op));
}

Status read_unicode(NodeReader& r, bool decodes) {
  const std::string_view encoding = r.node.text(decodes ? "input_encoding" : "output_encoding");
  const bool is_utf8 = encoding == "UTF-8" || encoding == "utf-8" || encoding == "UTF8" || encoding == "utf8";
  if (!is_utf8 || r.node.text("errors", "replace") != "replace" ||
      r.node.integer("replacement_char", 0xfffd) != 0xfffd || r.node.flag("replace_control_characters")) {
    return r.report_missing("other than of UTF-8, with the default treatment of errors");
  }
  return decodes ? r.finish(ops::DecodeUnicode()) : r.finish(ops::EncodeUnicode());
}

Status read_format(NodeReader& r) {
  ops::FormatTensors op;
  op.pattern = r.node.text("template", "%s");
  op.placeholder = r.node.text("placeholder", "%s");
  op.shown = r.node.integer("summarize", op.shown);
  return r.finish(std::move(op));
}

}  // namespace rp::tensorflow
