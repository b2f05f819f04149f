// Ordinary C++ for measuring heap profilers, with varied and recursive stacks. Each round has new data.
//
//   mixed_load all|sorting|maps|strings|documents ROUNDS
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bench/heap/load_report.hpp"

namespace {

using Random = std::mt19937;
using Words = std::vector<std::string>;

/// About half are too long to lie inside a std::string.
std::string random_word(Random& random) {
  std::string word;
  for (std::size_t length = 3 + random() % 28; word.size() < length;)
    word += static_cast<char>((random() % 8 == 0 ? 'A' : 'a') + random() % 26);
  return word;
}

Words random_words(Random& random, std::size_t count) {
  Words words;
  while (words.size() < count) words.push_back(random_word(random));
  return words;
}

std::string lowered(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(letter));
  return text;
}

/// The comparisons allocate, at every depth of both recursions.
std::size_t sorting(Random& random) {
  Words words = random_words(random, 1000);
  Words copies = words;
  const auto ignoring_case = [](const std::string& a, const std::string& b) {
    return lowered(a) < lowered(b);
  };
  std::sort(words.begin(), words.end(), ignoring_case);
  std::stable_sort(copies.begin(), copies.end(), ignoring_case);
  std::sort(copies.begin(), copies.end());
  return words.front().size() + copies.back().size();
}

/// Trees are copied and destroyed by recursion.
std::size_t maps(Random& random) {
  const Words words = random_words(random, 3000);
  std::map<std::string, std::vector<int>> places;
  std::unordered_map<std::string, int> counts;
  std::map<std::size_t, std::set<std::string>> by_length;
  for (int place = 0; place < 6000; ++place) {
    const std::string& word = words[random() % words.size()];
    places[word].push_back(place);
    ++counts[lowered(word)];
    by_length[word.size()].insert(word);
  }
  std::map<std::string, std::vector<int>> kept = places;
  for (int erased = 0; erased < 1000; ++erased) kept.erase(words[random() % words.size()]);
  return kept.size() + counts.size() + by_length.size();
}

std::size_t strings(Random& random) {
  std::size_t bytes = 0;
  for (int line = 0; line < 500; ++line) {
    std::ostringstream out;
    for (const std::string& word : random_words(random, 8)) out << word << '=' << random() << ',';
    std::istringstream in(out.str());
    std::string joined;
    for (std::string field; std::getline(in, field, ',');) {
      const std::size_t sign = field.find('=');
      joined += "<" + lowered(field.substr(0, sign)) + ">" + field.substr(sign + 1) + std::to_string(line);
    }
    bytes += joined.size();
  }
  return bytes;
}

struct Document {
  std::string text;
  std::vector<Document> items;
  std::map<std::string, Document> members;
};

Document random_document(Random& random, int depth) {
  Document document;
  const std::size_t kind = depth == 0 ? 0 : random() % 4;
  if (kind == 0) document.text = random_word(random);
  for (std::size_t left = kind == 0 ? 0 : 1 + random() % 6; left > 0; --left) {
    if (kind == 1) {
      document.items.push_back(random_document(random, depth - 1));
    } else {
      document.members.emplace(random_word(random), random_document(random, depth - 1));
    }
  }
  return document;
}

std::string printed(const Document& document) {
  std::string text = document.text;
  for (const Document& item : document.items) text += "[" + printed(item) + "]";
  for (const auto& [name, member] : document.members) text += "{" + name + ":" + printed(member) + "}";
  return text;
}

/// As a JSON library would: recursion through several call sites, so that new stacks keep coming.
std::size_t documents(Random& random) {
  std::size_t bytes = 0;
  for (int count = 0; count < 20; ++count) {
    const Document document = random_document(random, 5);
    Document copy = document;
    copy.text = "copy";
    bytes += printed(copy).size();
  }
  return bytes;
}

volatile std::size_t sink = 0;

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, std::size_t (*)(Random&)> parts = {
      {"sorting", sorting}, {"maps", maps}, {"strings", strings}, {"documents", documents}};
  const std::string_view chosen = argc == 3 ? argv[1] : "";
  if (chosen != "all" && !parts.contains(chosen)) {
    std::fputs("usage: mixed_load all|sorting|maps|strings|documents ROUNDS\n", stderr);
    return 2;
  }
  time_and_report([&] {
    for (long round = std::atol(argv[2]); round > 0; --round) {
      Random random(round);
      for (const auto& [name, part] : parts) {
        if (chosen == "all" || chosen == name) sink = part(random);
      }
    }
  });
}
