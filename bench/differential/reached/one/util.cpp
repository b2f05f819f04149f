#include "../parts.hpp"

static OPAQUE int namesake(int x) { return x * 251; }
int in_first_util(int x) { return namesake(x) + 1; }
