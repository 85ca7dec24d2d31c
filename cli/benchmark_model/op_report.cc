#include "benchmark_model/op_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace cli {
namespace {

struct Column {
  const char* heading;
  size_t width;
};

class OpTables {
 public:
  OpTables(bool as_csv, double total_seconds) : as_csv_(as_csv), total_seconds_(total_seconds) {}

  std::string text;

  void start(const char* title, std::vector<Column> columns) {
    text += fmt::format("{0:=<30} {1} {0:=<30}\n", "", title);
    columns_ = std::move(columns);
    seconds_so_far_ = 0;
    std::vector<std::string> headings;
    for (const Column& column : columns_)
      headings.push_back(as_csv_ ? column.heading : fmt::format("[{}]", column.heading));
    add_line(headings);
  }

  // The share, the share so far and the memory come between `before` and `after`.
  void add(std::vector<std::string> before, double seconds, const std::vector<std::string>& after) {
    before.insert(before.end(),
                  {fmt::format("{:.3f}", seconds * 1e3), share(seconds), share(seconds_so_far_ += seconds), "0.000"});
    before.insert(before.end(), after.begin(), after.end());
    add_line(before);
  }

 private:
  std::string share(double seconds) const {
    return fmt::format("{:.3f}%", total_seconds_ > 0 ? 100 * seconds / total_seconds_ : 0);
  }

  // A spreadsheet would take some first characters for the start of a formula.
  static std::string csv_cell(const std::string& cell) {
    std::string quoted = cell.find_first_of("=+-@") == 0 ? "'" : "";
    for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
    return cell.find_first_of(",\"") == cell.npos ? quoted : '"' + quoted + '"';
  }

  void add_line(const std::vector<std::string>& cells) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string cell = printable(cells[i]);
      text += as_csv_ ? (i > 0 ? "," : "") + csv_cell(cell)
                      : fmt::format("\t{:>{}}", cell, std::max<size_t>(columns_[i].width, 1));
    }
    text += '\n';
  }

  bool as_csv_;
  double total_seconds_;
  double seconds_so_far_ = 0;
  std::vector<Column> columns_;
};

std::string node_type(const Step& step) { return step.types.empty() ? step.kernel : joined(step.types, "+"); }

void add_nodes(OpTables& tables, const char* title, const std::vector<Step>& steps, bool as_csv) {
  tables.start(title, {{"node type", 40},
                       {"first", 9},
                       {as_csv ? "avg_ms" : "avg ms", 9},
                       {"%", 8},
                       {"cdf%", 8},
                       {"mem KB", 10},
                       {"times called", 9},
                       {as_csv ? "name" : "Name", 0}});
  for (const Step& step : steps) {
    tables.add({node_type(step), fmt::format("{:.3f}", step.first_seconds * 1e3)}, step.seconds,
               {std::to_string(step.calls),
                fmt::format("[{}]:{}", step.name, step.operators.empty() ? -1 : step.operators.back())});
  }
  tables.text += '\n';
}

}  // namespace

std::string op_report(const std::vector<Step>& steps, bool as_csv) {
  constexpr size_t kTopNodes = 10;
  struct Sum {
    std::string type;
    size_t nodes = 0, calls = 0;
    double seconds = 0;
  };
  std::vector<Sum> sums;
  double total = 0;
  for (const Step& step : steps) {
    auto sum = std::ranges::find(sums, node_type(step), &Sum::type);
    if (sum == sums.end()) sum = sums.insert(sum, {node_type(step)});
    ++sum->nodes;
    sum->calls += step.calls;
    sum->seconds += step.seconds;
    total += step.seconds;
  }
  std::ranges::sort(sums, std::greater(), &Sum::seconds);
  std::vector<Step> slowest = steps;
  std::ranges::sort(slowest, std::greater(), &Step::seconds);
  slowest.resize(std::min(slowest.size(), kTopNodes));

  OpTables tables(as_csv, total);
  add_nodes(tables, "Run Order", steps, as_csv);
  add_nodes(tables, "Top by Computation Time", slowest, as_csv);
  tables.text += fmt::format("Number of nodes executed: {}\n", steps.size());
  tables.start("Summary by node type", {{as_csv ? "node type" : "Node type", 40},
                                        {"count", 9},
                                        {as_csv ? "avg_ms" : "avg ms", 10},
                                        {"avg %", 11},
                                        {"cdf %", 11},
                                        {"mem KB", 10},
                                        {"times called", 9}});
  for (const Sum& sum : sums)
    tables.add({sum.type, std::to_string(sum.nodes)}, sum.seconds, {std::to_string(sum.calls)});
  return tables.text;
}

}  // namespace cli
