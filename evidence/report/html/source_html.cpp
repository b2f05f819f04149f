// The part of a case's HTML page that shows its functions line by line.
#include <algorithm>

#include "evidence/report/annotate/annotation.hpp"
#include "evidence/report/html/html_sections.hpp"

namespace assay {
namespace {

json::Array strings_of(const std::vector<std::string>& texts) {
  json::Array items(texts.begin(), texts.end());
  return items;
}

json::Value function_entry(const Annotation& annotation, json::Value name, NameList& names) {
  json::Array rows;
  for (const AnnotatedRow& row : annotation.rows) {
    rows.emplace_back(json::Array{
        std::string(name_of(row.kind)), strings_of(row.figures), strings_of(row.numbers), row.text,
        row.callee.empty() ? json::Value("") : names.function(row.callee), plotted(row.heat)});
  }
  return json::Object{{"name", std::move(name)},         {"file", annotation.file},
                      {"summary", annotation.summary},   {"notes", strings_of(annotation.notes)},
                      {"legend", annotation.legend},     {"columns", strings_of(annotation.columns)},
                      {"compares", annotation.compares}, {"rows", std::move(rows)}};
}

}  // namespace

void add_source_lines(CasePage& page) {
  constexpr std::size_t kFlameNodesPerFunction = 500;  // both shrink as the suite grows
  constexpr std::size_t kWidestChoice = 42;
  const auto& profile = page.evidence.observations.arms.subject.cpu_profile;
  if (!page.annotation.shows_source || !profile) return;
  if (!profile->sources && page.annotation.functions.empty()) return;
  const std::size_t most = std::clamp<std::size_t>(page.most_flame_nodes / kFlameNodesPerFunction, 1, 6);
  const std::vector<Annotation> annotations = annotate(page.evidence, page.annotation, most);
  std::vector<std::string> names;
  names.reserve(annotations.size());
  for (const Annotation& annotation : annotations) names.push_back(annotation.function);
  const std::vector<std::string> shown = short_names(names, kWidestChoice);
  json::Array functions;
  for (std::size_t i = 0; i < annotations.size(); ++i)
    functions.push_back(function_entry(annotations[i], page.names.name(shown[i], names[i]), page.names));
  if (!functions.empty()) page.add("source", "Line by line", "", {{"functions", std::move(functions)}});
}

}  // namespace assay
