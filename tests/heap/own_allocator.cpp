// Allocates three blocks from an arena of its own: behind malloc with OWN_MALLOC, behind operator new with
// OWN_NEW. It replaces only the basic operators, and exits with 1 unless the others lead to them.
#include <array>
#include <cstddef>
#include <cstring>
#include <new>

alignas(16) std::array<char, 1 << 20> arena;
std::size_t arena_used = 0;
int arena_frees = 0;

void* from_arena(std::size_t size) {
  void* block = &arena.at(arena_used);
  arena_used += size / 16 * 16 + 16;
  return block;
}

#ifdef OWN_MALLOC
extern "C" {
void* malloc(std::size_t size) noexcept { return from_arena(size); }
void* calloc(std::size_t count, std::size_t size) noexcept { return from_arena(count * size); }
void* realloc(void* block, std::size_t size) noexcept {
  return block == nullptr ? from_arena(size) : std::memmove(from_arena(size), block, size);
}
void free(void* /*block*/) noexcept { ++arena_frees; }
}
#endif

#ifdef OWN_NEW
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsized-deallocation"
#endif
void* operator new(std::size_t size) { return from_arena(size); }
void operator delete(void* /*block*/) noexcept { ++arena_frees; }
#endif

int main() {
  for (int i = 0; i < 3; ++i) {
    void* volatile block = operator new[](100);
    operator delete[](block, 100);
  }
  return arena_used == 0 || arena_frees >= 3 ? 0 : 1;
}
