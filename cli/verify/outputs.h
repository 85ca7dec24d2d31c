// Compares a model's outputs, allowing for near ties where an operator chooses.
#pragma once

#include <vector>

#include "model/session.h"
#include "verify/snapshot.h"

namespace cli {

std::vector<Snapshot> snapshot_outputs(Session& session);

// How far each of the session's outputs is from what was expected.
std::vector<double> output_differences(const std::vector<Snapshot>& expected, Session& session);

// The difference from the reference that rounding explains, for this model and precision.
double usual_tolerance(Session& session);

}  // namespace cli
