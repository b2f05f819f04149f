#include <cstdio>

#include "search.hpp"

int main() { std::printf("steps %d\n", steps_to_find_all(63)); }
