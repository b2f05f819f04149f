#include <cstdio>
#include <cstdlib>

#include "parts.hpp"

OPAQUE int as_child(int x) { return x + 331; }
OPAQUE int behind_script(int x) { return x + 341; }
OPAQUE int to_prepare(int x) { return x + 351; }

int main(int count, char** words) {
  const char role = words[1][0];
  std::printf("%d\n", role == 'c'   ? as_child(count)
                      : role == 's' ? behind_script(std::atoi(words[2]))
                                    : to_prepare(count));
}
