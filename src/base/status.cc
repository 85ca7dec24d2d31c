#include "base/status.h"

namespace rp {

struct Status::Error {
  Code code;
  std::string message;
};

Status::Status(Code code, const char* pattern, std::initializer_list<FormatArg> args)
    : error_(new Error{code, format_list(pattern, args)}) {}

void Status::discard(Error* error) { delete error; }

Code Status::code() const { return ok() ? Code::kOk : error_->code; }

std::string_view Status::message() const { return ok() ? std::string_view() : error_->message; }

Status Status::within(std::string_view context) && {
  if (!ok()) error_->message = format("{}: {}", context, error_->message);
  return std::move(*this);
}

}  // namespace rp
