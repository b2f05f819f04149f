#include "harness/project/changes/linked_objects.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "evidence/base/error.hpp"

namespace assay {
namespace {

using MapRows = std::vector<const InputSection*>;

bool is_linkers_own(const std::string& file) {
  return file.starts_with('<') || file == "linker stubs" || file.starts_with("(size before relaxing");
}

// A map tells sections apart only by their names and sizes. Within one object they keep their order.
void place_sections(const MapRows& rows, std::span<LinkedObject> namesakes) {
  using Look = std::pair<std::string_view, std::uint64_t>;
  std::map<Look, std::vector<std::uint64_t>> addresses;
  for (const InputSection* row : rows) addresses[{row->name, row->size}].push_back(row->address);
  std::map<Look, std::vector<std::pair<LinkedObject*, std::size_t>>> alike;
  for (LinkedObject& object : namesakes) {
    object.places.resize(object.sections.size());
    for (std::size_t i = 1; i < object.sections.size(); ++i)
      alike[{object.sections[i].name, object.sections[i].header.sh_size}].emplace_back(&object, i);
  }
  for (const auto& [look, sections] : alike) {
    const auto found = addresses.find(look);
    if (found == addresses.end()) continue;
    const bool is_certain =
        found->second.size() == sections.size() && sections.front().first == sections.back().first;
    for (std::size_t i = 0; i < sections.size(); ++i) {
      const auto& [object, index] = sections[i];
      object->places[index] = {true, is_certain ? std::optional(found->second[i]) : std::nullopt};
    }
  }
}

// Where the map shows no copy of a group, the first one stands.
void mark_spare_copies(std::vector<LinkedObject>& objects) {
  std::unordered_map<std::string_view, std::vector<const LinkedObject*>> suppliers;
  for (const bool needs_proof : {true, false}) {
    for (const LinkedObject& object : objects) {
      for (std::size_t i = 0; i < object.sections.size(); ++i) {
        if (object.sections[i].group.empty()) continue;
        auto& known = suppliers[object.sections[i].group];
        if (needs_proof ? object.places[i].is_kept : known.empty()) known.push_back(&object);
      }
    }
  }
  for (LinkedObject& object : objects) {
    for (std::size_t i = 0; i < object.sections.size(); ++i) {
      const std::string_view group = object.sections[i].group;
      object.places[i].is_spare_copy = !group.empty() && std::ranges::count(suppliers[group], &object) == 0;
    }
  }
}

}  // namespace

std::vector<LinkedObject> read_linked_objects(const fs::path& directory, const LinkMap& map) {
  std::vector<std::string> files;
  std::map<std::string, std::map<std::string, MapRows>> rows;  // by file and member
  for (const InputSection& section : map.sections) {
    if (is_linkers_own(section.file)) continue;
    if (!rows.contains(section.file)) files.push_back(section.file);
    rows[section.file][section.member].push_back(&section);
  }
  std::vector<LinkedObject> objects;
  for (const std::string& file : files) {
    const std::string path = (directory / file).lexically_normal();
    std::multimap<std::string, InputObject> members;
    for (InputObject& object : read_input_objects(directory / file))
      members.emplace(std::string(object.member), std::move(object));
    for (const auto& [member, member_rows] : rows[file]) {
      const std::size_t first = objects.size();
      for (auto [next, end] = members.equal_range(member); next != end; ++next)
        objects.push_back(
            {std::move(next->second), member.empty() ? path : fmt::format("{} {}", path, member)});
      if (objects.size() == first) throw Error("{} has no object {}", path, member);
      place_sections(member_rows, std::span(objects).subspan(first));
    }
  }
  mark_spare_copies(objects);
  return objects;
}

}  // namespace assay
