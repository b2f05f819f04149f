// Built twice, with the same code under two names.
#include <cstddef>
#include <new>

void* volatile plugin_block = nullptr;

extern "C" [[gnu::noinline]] void PLUGIN_FUNCTION() {
  plugin_block = operator new[](123);
  operator delete[](plugin_block);
}

extern "C" bool run_plugin() {
  PLUGIN_FUNCTION();
  try {
    plugin_block = operator new (std::size_t{1} << 60);
    return false;
  } catch (const std::bad_alloc&) {
    return true;
  }
}
