#include "../parts.hpp"

static OPAQUE int namesake(int x) { return x * 261; }
int in_second_util(int x) { return namesake(x) + 1; }
