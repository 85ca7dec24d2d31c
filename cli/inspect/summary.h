// What can be told about a model without running it.
#pragma once

#include <string>
#include <vector>

#include "formats/labels.h"
#include "model/session.h"
#include "support/array.h"
#include "support/json.h"
#include "support/notes.h"

namespace cli {

struct Port {
  std::string name;
  size_t tensor = 0;
  redpoll_type type = REDPOLL_NO_TYPE;
  Dims declared;
  std::optional<Dims> dims;  // None where only a run would tell.
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int32_t axis = 0;
  std::vector<float> mean;  // The rest are from the metadata.
  std::vector<float> stddev;
  uint32_t sample_rate = 0;
  Labels labels;
};

struct Ports {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

struct PlacedOperator : Operator {
  std::string result;  // The type and shape of its first output.
  bool constant = false;
  std::string backend;  // Empty where the model can't be planned.
  std::string reason;
  uint64_t multiply_adds = 0;
};

struct OperatorCount {
  std::string type;
  size_t count = 0;
  uint64_t multiply_adds = 0;
};

struct Summary {
  std::string path;
  std::string format;
  size_t bytes = 0;
  std::string problem;  // Why it can't run.
  std::vector<std::pair<std::string, std::string>> metadata;
  Ports ports;
  std::vector<std::pair<std::string, Ports>> signatures;
  Engine engine;
  redpoll_statistics statistics{};
  std::vector<std::vector<PlacedOperator>> graphs;
  std::vector<OperatorCount> counts;  // The most work first.
};

// At the session's present input shapes. It plans anew.
Summary summarize(Session& session, Notes& notes);

void print_summary(const Summary& summary, bool with_placement, bool with_operators);
Json to_json(const Summary& summary);

}  // namespace cli
