/* Preloaded into a process, to count the allocations that one call makes. It needs glibc. */
#include <stddef.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void* __libc_malloc(size_t size);
void* __libc_memalign(size_t alignment, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static _Thread_local int allocations;

void* malloc(size_t size) {
  ++allocations;
  return __libc_malloc(size);
}

void* aligned_alloc(size_t alignment, size_t size) {
  ++allocations;
  return __libc_memalign(alignment, size);
}

/* -1 if the call fails. */
int allocations_in(int (*call)(void*), void* argument) {
  allocations = 0;
  return call(argument) == 0 ? allocations : -1;
}
