#include <cstdio>
#include <cstdlib>

#include "work.hpp"

int main(int argc, char** argv) {
  std::FILE* input = argc == 2 ? std::fopen(argv[1], "r") : nullptr;
  if (input == nullptr) return EXIT_FAILURE;
  while (std::fgetc(input) != EOF) work(200'000);
  return std::fclose(input);
}
