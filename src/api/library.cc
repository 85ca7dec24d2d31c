// The C API's calls that need no handle.
#include "api/report.h"
#include "base/cpu_info.h"
#include "base/data_type.h"
#include "base/watch.h"
#include "cpu/cpu_backend.h"

namespace rp {
namespace {

std::string& last_error() {
  thread_local std::string message;
  return message;
}

}  // namespace

Status watched(Watch& watch, FunctionRef<Status()> call) {
  const Watch::Scope scope(watch);
  RP_TRY(scope.entered());
  const StandardFloatMode mode;
  return call();
}

redpoll_status report(const Status& status) {
  if (status.ok()) return REDPOLL_OK;
  last_error() = status.message();
  return static_cast<redpoll_status>(status.code());
}

void clear_last_error() { last_error().clear(); }

redpoll_status report_null(const char* function) {
  return report(invalid_argument("{} was given a null pointer; check that the call which made it succeeded", function));
}

}  // namespace rp

const char* redpoll_version() { return REDPOLL_VERSION; }

const char* redpoll_last_error() { return rp::last_error().c_str(); }

const char* redpoll_cpu_tier() { return rp::cpu_tier_name(); }

const char* redpoll_type_name(redpoll_type type) {
  const auto number = static_cast<unsigned>(type);
  return rp::type_name(number < rp::kDataTypeCount ? static_cast<rp::DataType>(number) : rp::DataType::kUnknown);
}

void redpoll_set_thread_cancel_check(int (*check)(void* context), void* context) {
  rp::Watch::set_thread_check(check, context);
}
