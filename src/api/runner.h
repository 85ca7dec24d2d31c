#pragma once

#include "api/session.h"

struct redpoll_runner {
  struct Port {
    const char* name;
    redpoll_tensor* tensor;
  };

  std::shared_ptr<rp::Session> session;
  rp::Entry* entry = nullptr;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  // What the caller's latest answers point into.
  std::vector<rp::Placer::Verdict> verdicts;
  std::vector<redpoll_placement> placements;
  std::string option;
  std::vector<uint64_t> multiply_adds;
};
