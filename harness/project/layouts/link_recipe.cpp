#include "harness/project/layouts/link_recipe.hpp"

#include <algorithm>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "harness/profilers/symbols/object_file.hpp"

namespace assay {
namespace {

fs::path recipe_folder(const fs::path& build_folder) { return build_folder / "assay-links"; }

// Ninja removes these files after the link.
Command with_response_files_read(const Command& command) {
  Command words;
  for (const std::string& word : command) {
    const auto text = word.starts_with('@') ? try_read_file(word.substr(1)) : std::nullopt;
    for (auto& each : text ? split_shell_words(replace_all(*text, "\n", " ")) : Command{word})
      words.push_back(std::move(each));
  }
  return words;
}

std::string digest_of_image(const fs::path& path) {
  const auto file = ObjectFile::open(path);
  if (!file) return {};
  Sha256 digest;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(file->handle(), section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    if (header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_ALLOC) != 0)
      digest.add(file->content().substr(header.sh_offset, header.sh_size));
  }
  return digest.finish();
}

}  // namespace

bool LinkRecipe::is_output_rewritten() const { return digest_of_image(output) != image_sha256; }

void note_link(const fs::path& build_folder, const Command& command) {
  LinkRecipe recipe{fs::current_path(), with_response_files_read(command)};
  const auto option = std::ranges::find(recipe.command, "-o");
  if (recipe.command.end() - option < 2) return;
  const fs::path output = fs::absolute(option[1]);
  recipe.output = resolved(output.parent_path()) / output.filename();
  recipe.image_sha256 = digest_of_image(recipe.output);
  fs::create_directories(recipe_folder(build_folder));
  write_file_atomically(recipe_folder(build_folder) / (sha256(recipe.output).substr(0, 16) + ".json"),
                        json::write(json::encode(recipe)));
}

std::vector<LinkRecipe> link_recipes(const fs::path& build_folder) {
  std::vector<LinkRecipe> recipes;
  for (const fs::path& file : entries_of(recipe_folder(build_folder))) {
    if (file.extension() != ".json") continue;
    auto recipe = json::decode<LinkRecipe>(json::parse(read_file(file)));
    if (is_present(recipe.output)) recipes.push_back(std::move(recipe));
  }
  std::ranges::sort(recipes, {}, &LinkRecipe::output);
  return recipes;
}

}  // namespace assay
