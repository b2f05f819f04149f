// A release is compiled once, and linked into programs whose C++ library may be older than its compiler.
#include <new>

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE >= 11
namespace std {

// The containers' headers call this since GCC 11. A library that has it too does the same.
[[gnu::weak]] void __throw_bad_array_new_length() { throw bad_array_new_length(); }

}  // namespace std
#endif
