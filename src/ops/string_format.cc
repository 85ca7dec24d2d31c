#include "ops/string_format.h"

#include <cstdio>
#include <cstdlib>

#include "base/elements.h"
#include "base/watch.h"
#include "graph/host_call.h"
#include "ops/string_edit.h"

namespace rp::ops {
namespace {

class TensorPrinter {
 public:
  TensorPrinter(HostCall& call, int64_t shown) : call_(call), shown_(shown) {}

  std::string_view text() { return {text_.begin(), text_.size()}; }
  Status add(std::string_view piece) { return text_.append(call_.scratch(), piece); }

  Status add_block(const Tensor& x, int axis, int64_t index) {
    if (axis == x.rank()) return add_element(x, index);
    RP_TRY(check_interrupt());
    RP_TRY(add("["));
    const int64_t size = x.shape[axis];
    for (int64_t i = 0; i < size; ++i) {
      if (i > 0) RP_TRY(add_gap(x.rank(), axis));
      if (i == shown_ && size - i > shown_) {
        RP_TRY(add("..."));
        i = size - shown_ - 1;
      } else {
        RP_TRY(add_block(x, axis + 1, index * size + i));
      }
    }
    return add("]");
  }

 private:
  Status add_gap(int rank, int axis) {
    const auto lines = static_cast<size_t>(rank - axis - 1);
    return add(std::string(lines, '\n') + std::string(lines == 0 ? 1 : static_cast<size_t>(axis) + 1, ' '));
  }

  Status add_element(const Tensor& x, int64_t index) {
    if (x.type.data == DataType::kString) {
      RP_TRY(add("\""));
      RP_TRY(add(x.as<Text>()[index].view()));
      return add("\"");
    }
    if (!is_real(x.type.data)) return unsupported("it can't print {} values", x.type.data);
    if (!is_float(x.type.data)) return add(format("{}", integer_at(x, index)));
    // The short form where that reads back as the same number.
    const bool wide = x.type.data == DataType::kFloat64;
    const double value = real_at(x, index);
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.*g", wide ? 15 : 6, value);
    if ((wide ? std::strtod(digits, nullptr) : std::strtof(digits, nullptr)) != value) {
      std::snprintf(digits, sizeof digits, "%.*g", wide ? 17 : 9, value);
    }
    return add(digits);
  }

  HostCall& call_;
  int64_t shown_;
  HeapVector<char> text_;
};

}  // namespace

Status FormatTensors::run(HostCall& call) const {
  TensorPrinter printer(call, shown);
  std::string_view rest = pattern;
  Pacer pacer;
  for (size_t i = 0; i < call.input_count(); ++i) {
    const size_t at = find_text(rest, placeholder, pacer);
    RP_TRY(pacer.step());
    if (at == std::string_view::npos || call.in(i) == nullptr) {
      return invalid_model("its pattern doesn't fit its {} inputs; export the model again", call.input_count());
    }
    RP_TRY(printer.add(rest.substr(0, at)));
    RP_TRY(printer.add_block(*call.in(i), 0, 0));
    rest.remove_prefix(at + placeholder.size());
  }
  RP_TRY(printer.add(rest));
  RP_TRY(call.out(0).allocate(DataType::kString, {}));
  return call.heap().copy_text(printer.text(), *call.out(0).as<Text>());
}

}  // namespace rp::ops
