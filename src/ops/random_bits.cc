#include "ops/random_bits.h"

#include <algorithm>
#include <cstring>

#include "base/counter_hash.h"
#include "graph/host_call.h"

namespace rp::ops {

Status RandomBits::run(HostCall& call) const {
  RP_TRY(call.expect(0, DataType::kUint64, 1));
  const int64_t length = call.in(0)->elements();
  const DataType type = call.output_type(1, DataType::kUint32).data;
  if (length < 2 || length > (threefry ? 2 : 3) || !is_integer(type) || element_bits(type) < 32) {
    return invalid_data("a state of {} words can't give {} bits; check the model's inputs", length, type);
  }
  RP_TRY(call.out(0).assign(*call.in(0)));
  RP_TRY(call.out(1).allocate(type, shape));
  auto* state = call.out(0).as<uint64_t>();
  for (size_t done = 0, end = call.out(1).bytes(); done < end; ++state[1]) {
    const auto append = [&](const auto& block) {
      std::memcpy(call.out(1).as<std::byte>() + done, block.data(), std::min(sizeof(block), end - done));
      done += sizeof(block);
    };
    if (threefry) {
      append(rp::threefry(state[0], state[1]));
    } else {
      append(philox(state[0], state[1], state[length == 3 ? 2 : 0]));
    }
  }
  return {};
}

}  // namespace rp::ops
