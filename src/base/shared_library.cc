// Apart from system.cc, because the linker warns of any dlopen() that it meets in a static program.
#include <dlfcn.h>

#include "base/system.h"

namespace rp {

bool SharedLibrary::open(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (handle_ == nullptr) handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  }
  return handle_ != nullptr;
}

void* SharedLibrary::find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace rp
