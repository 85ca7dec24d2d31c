#pragma once

#include <type_traits>
#include <utility>

namespace rp {

template <class Signature>
class FunctionRef;

// A borrowed callable. Unlike std::function it never allocates.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  FunctionRef() = default;
  template <class F>
  requires(!std::is_same_v<F, FunctionRef>) FunctionRef(const F& callable)  // NOLINT(google-explicit-constructor)
      : callable_(&callable), call_([](const void* object, Args... args) -> Result {
          return (*static_cast<const F*>(object))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_ = nullptr;
  Result (*call_)(const void*, Args...) = nullptr;
};

}  // namespace rp
