// Keeps the lists in docs/operators.md equal to the importers' tables. REDPOLL_UPDATE_DOCS=1 rewrites them.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "import/tensorflow/operator_table.h"
#include "import/tflite/operator_table.h"

namespace rp {
namespace {

using Names = std::vector<std::string>;

std::string code(const char* name) { return format("`{}`", name); }

std::string paragraph(Names names) {
  constexpr size_t kWidth = 120;
  std::sort(names.begin(), names.end());
  std::string text;
  size_t line_start = 0;
  for (const std::string& name : names) {
    if (!text.empty()) text += text.size() - line_start + name.size() + 3 > kWidth ? ",\n" : ", ";
    if (text.ends_with('\n')) line_start = text.size();
    text += name;
  }
  return text + '\n';
}

// Replaces what lies between "<!-- `title` -->" and the next "<!-- end -->".
void set_list(std::string& page, const char* title, const Names& names) {
  const std::string opening = format("<!-- {} -->\n", title);
  const size_t start = page.find(opening);
  const size_t end = page.find("<!-- end -->", start);
  ASSERT_NE(end, std::string::npos) << "the page has no list " << title;
  page.replace(start, end - start, opening + paragraph(names));
}

std::string with_current_lists(std::string page) {
  Names builtin;
  Names custom;
  Names missing;
  for (const tflite::OperatorEntry& entry : tflite::operator_table()) {
    Names& list = entry.read == nullptr ? missing : entry.code == tflite::kCustomCode ? custom : builtin;
    list.push_back(code(entry.name) + (entry.newest_version > 1 ? format(" ({})", entry.newest_version) : ""));
  }
  Names anywhere;
  Names graph_only;
  for (const tensorflow::OperatorEntry& entry : tensorflow::operator_table()) {
    if (entry.role == tensorflow::Role::kVariable) continue;  // Known only so that the error can say "freeze it".
    (entry.read != nullptr ? anywhere : graph_only).push_back(code(entry.name));
  }
  set_list(page, "builtin", builtin);
  set_list(page, "custom", custom);
  set_list(page, "missing", missing);
  set_list(page, "tensorflow", anywhere);
  set_list(page, "graphdef", graph_only);
  return page;
}

TEST(OperatorDocs, ListWhatTheImportersRead) {
  std::ifstream file(REDPOLL_OPERATOR_DOCS);
  const std::string page(std::istreambuf_iterator<char>(file), {});
  const std::string current = with_current_lists(page);
  if (std::getenv("REDPOLL_UPDATE_DOCS") != nullptr) {
    std::ofstream(REDPOLL_OPERATOR_DOCS) << current;
  } else {
    EXPECT_EQ(page, current) << "run this test with REDPOLL_UPDATE_DOCS=1";
  }
}

}  // namespace
}  // namespace rp
