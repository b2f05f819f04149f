// zlib_levels FILE: prints the size of the file at each level of compression, after checking that it
// restores.

#include <zlib.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Bytes = std::vector<Bytef>;

Bytes read_bytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

Bytes pack(const Bytes& plain, int level) {
  uLongf size = compressBound(plain.size());
  Bytes packed(size);
  const int status = compress2(packed.data(), &size, plain.data(), plain.size(), level);
  if (status != Z_OK) throw std::runtime_error(zError(status));
  packed.resize(size);
  return packed;
}

Bytes unpack(const Bytes& packed, uLongf size) {
  Bytes plain(size);
  const int status = uncompress(plain.data(), &size, packed.data(), packed.size());
  if (status != Z_OK) throw std::runtime_error(zError(status));
  return plain;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: zlib_levels FILE");
  const Bytes plain = read_bytes(argv[1]);
  for (int level = Z_BEST_SPEED; level <= Z_BEST_COMPRESSION; ++level) {
    const Bytes packed = pack(plain, level);
    if (unpack(packed, plain.size()) != plain) throw std::runtime_error("the file did not restore");
    std::cout << "level " << level << ": " << packed.size() << " bytes\n";
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
