// zipper FILE: packs the file in memory, checks that it unpacks again, and prints both sizes.
#include <fstream>
#include <iostream>
#include <sstream>

#include "codec.hpp"

int main(int argc, char** argv) {
  const std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
  if (!file) {
    std::cerr << "usage: zipper FILE\n";
    return 2;
  }
  std::ostringstream contents;
  contents << file.rdbuf();
  const std::string text = contents.str();
  const std::string packed = encode(text);
  std::cout << text.size() << " bytes, " << packed.size() << " packed\n";
  return decode(packed) == text ? 0 : 1;
}
