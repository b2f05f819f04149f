#include "evidence/archive/prune.hpp"

#include "evidence/archive/case_audit.hpp"
#include "evidence/archive/parallel.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

namespace chrono = std::chrono;

std::optional<chrono::sys_days> parse_date(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto year = parse_integer(text.substr(0, 4));
  const auto month = parse_integer(text.substr(5, 2));
  const auto day = parse_integer(text.substr(8, 2));
  if (!year || !month || !day || *year < 0) return std::nullopt;
  const chrono::year_month_day date{chrono::year(static_cast<int>(*year)),
                                    chrono::month(static_cast<unsigned>(*month)),
                                    chrono::day(static_cast<unsigned>(*day))};
  return date.ok() ? std::optional(chrono::sys_days(date)) : std::nullopt;
}

std::string iso_8601(chrono::sys_seconds time) {
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss<chrono::seconds> clock(time - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count());
}

PrunePlan plan_for_record(const FileTree& files, const std::string& path, const PruneRequest& request) {
  CaseAudit audit = read_case(files, path);
  if (audit.findings.is_newer) throw Error("{}: {}", printable(path), *audit.findings.unreadable);
  if (!audit.record) return {.faulty = {path}};
  const Record& record = *audit.record;
  if (record.identity.started_at >= request.before || !request.selects(record.workload.name)) return {};

  PrunePlan plan{.records = 1};
  for (const HashedFile& artifact : record.artifacts) {
    const std::string file = folder_of(path) + artifact.path;
    if (!is_trace_file(artifact.path) || !files.has(file)) continue;
    plan.files.push_back(file);
    plan.bytes += files.sizes().at(file);
  }
  if (plan.files.empty()) return {};
  recompute_case(files, audit, Keep::record);
  return audit.findings.standing() < Standing::disagrees ? plan : PrunePlan{.faulty = {path}};
}

}  // namespace

std::string prune_cutoff(std::string_view text, chrono::sys_seconds now) {
  constexpr std::int64_t kMostDays = 36'500;
  if (const auto date = parse_date(text)) return iso_8601(*date);
  const auto days = text.ends_with('d') ? parse_integer(text.substr(0, text.size() - 1)) : std::nullopt;
  if (!days || *days < 0 || *days > kMostDays) {
    throw Error("'{}' is neither a date, as in 2026-01-31, nor an age in days, as in 90d",
                abbreviate(printable(text), 40));
  }
  return iso_8601(now - chrono::days(*days));
}

PrunePlan plan_pruning(const Collection& collection, const PruneRequest& request) {
  if (collection.is_bundle) {
    throw Error("{} is a bundle, which is never changed; `assay pack --without-traces` makes a smaller one",
                printable(collection.root.string()));
  }
  std::vector<PrunePlan> plans(collection.records.size());
  for_each_index_in_parallel(plans.size(), [&](std::size_t index) {
    plans[index] = plan_for_record(*collection.files, collection.records[index], request);
  });
  PrunePlan whole;
  for (const PrunePlan& plan : plans) {
    whole.files.insert(whole.files.end(), plan.files.begin(), plan.files.end());
    whole.faulty.insert(whole.faulty.end(), plan.faulty.begin(), plan.faulty.end());
    whole.bytes += plan.bytes;
    whole.records += plan.records;
  }
  return whole;
}

void prune(const Collection& collection, const PrunePlan& plan) {
  for (const std::string& file : plan.files) {
    std::error_code error;
    fs::remove(collection.root / file, error);
    if (error) throw os_error("remove " + collection.location(file), error.value());
  }
}

}  // namespace assay
