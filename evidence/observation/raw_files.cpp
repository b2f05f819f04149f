#include "evidence/observation/raw_files.hpp"

#include "evidence/base/json/codec.hpp"
#include "evidence/observation/calls_file.hpp"
#include "evidence/observation/traces.hpp"
#include "evidence/observation/versions.hpp"

namespace assay {
namespace {

template <class Document>
Document read_document(std::string_view name, std::string_view content) {
  try {
    const json::Value value = json::parse(content);
    require_schema(value.at("schema").as_string(), Document{}.schema);
    return json::decode<Document>(value);
  } catch (const NewerEvidence&) {
    throw;
  } catch (const Error& error) {
    throw Error("{}: {}", name, error.what());
  }
}

}  // namespace

RawFiles to_raw_files(const Observations& observations) {
  RawFiles files;
  files.emplace(kObservationsFile, json::write(json::encode(observations), json::Layout::compact));
  if (auto calls = write_calls_file(observations)) files.emplace(kCallsFile, std::move(*calls));
  if (observations.source_patch) files.emplace(kPatchFile, *observations.source_patch);
  for_each_trace(observations, [&](const char* name, const auto& trace) {
    if (trace) files.emplace(name, json::write(json::encode(*trace), json::Layout::compact));
  });
  return files;
}

Observations from_raw_files(const RawFiles& files) {
  const auto main = files.find(std::string(kObservationsFile));
  if (main == files.end()) throw Error("{} is missing", kObservationsFile);
  auto observations = read_document<Observations>(main->first, main->second);

  const auto calls = files.find(std::string(kCallsFile));
  try {
    read_calls_file(calls == files.end() ? std::string_view() : calls->second, observations);
  } catch (const Error& error) {
    throw Error("{}: {}", kCallsFile, error.what());
  }

  if (const auto patch = files.find(std::string(kPatchFile)); patch != files.end()) {
    observations.source_patch = patch->second;
  }

  for_each_trace(observations, [&]<class Trace>(const char* name, std::optional<Trace>& trace) {
    if (const auto file = files.find(name); file != files.end())
      trace = read_document<Trace>(name, file->second);
  });
  return observations;
}

bool is_trace_file(std::string_view name) {
  const Observations none;
  bool found = false;
  for_each_trace(none,
                 [&](std::string_view trace_name, const auto& /*trace*/) { found |= name == trace_name; });
  return found;
}

}  // namespace assay
