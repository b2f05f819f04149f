#include <algorithm>

#include "evidence/archive/digest.hpp"
#include "evidence/archive/disclosure.hpp"
#include "evidence/archive/output_file.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "harness/cli/evidence_operand.hpp"

namespace assay {
namespace {

constexpr std::size_t kAttachmentLimitBytes = 25'000'000;  // GitHub's

std::int64_t max_trace_bytes(const Arguments& arguments) {
  if (arguments.has("--without-traces")) return -1;
  const auto size = arguments.value("--max-trace-size");
  return size ? static_cast<std::int64_t>(std::min<double>(parse_bytes(*size), kMaxFileBytes))
              : kMaxFileBytes;
}

void print_disclosures(const std::vector<Disclosure>& disclosures, bool in_full) {
  constexpr std::size_t kMostValues = 4;
  constexpr std::size_t kWidth = 84;
  fmt::print("Besides timings, it discloses{}:\n", in_full ? "" : " (--list shows every value)");
  for (const auto& [topic, values] : disclosures) {
    const std::size_t shown = in_full || values.size() <= kMostValues ? values.size() : kMostValues - 1;
    for (std::size_t i = 0; i < shown; ++i) {
      const std::string value = printable(values[i]);
      fmt::print("  {:<24} {}\n", i == 0 ? topic : "", in_full ? value : abbreviate(value, kWidth));
    }
    if (shown < values.size()) fmt::print("  {:<24} and {} more\n", "", values.size() - shown);
  }
}

void print_omissions(const Packing& packing) {
  double bytes = 0;
  for (const auto& trace : packing.withheld) bytes += trace.bytes;
  if (!packing.withheld.empty()) {
    fmt::print("Withheld, and identified by hash: {} ({}). `assay verify` will say so, and exit with 4.\n",
               counted(std::ssize(packing.withheld), "trace"), format_bytes(bytes));
  }
  for (const auto& signature : packing.signatures_left_out) {
    fmt::print(stderr, "assay: left out {}, which signs other records than these; sign the bundle\n",
               printable(signature));
  }
}

int run_pack(const Arguments& arguments) {
  const std::int64_t trace_limit = max_trace_bytes(arguments);
  const Collection collection = open_evidence_operand(arguments);
  const Audit audit =
      audit_collection(collection, arguments.has("--all") ? Scope::everything : Scope::newest_per_workload);
  if (const auto exit_code = refuse_unverified(collection, audit, "nothing was packed")) return *exit_code;

  const Packing packing = pack_evidence(collection, audit, trace_limit);
  const std::string bundle = write_bundle(packing.content);
  const std::string output = arguments.value("--output").value_or(default_bundle_name(audit.digest()));
  const bool list_only = arguments.has("--list");
  if (!list_only) write_output_file(output, bundle, collection);

  fmt::print("{} {} into {} ({}).\nDigest: {}\n", list_only ? "Would pack" : "Packed",
             counted(std::ssize(audit.cases), "record"), printable(output), format_bytes(bundle.size()),
             audit.digest());
  print_disclosures(disclosures_of(audit, packing), list_only);
  print_omissions(packing);
  fmt::print("{}", describe_unaffected_cases(audit));
  fmt::print("{}", describe_incomplete_runs(collection, audit));
  if (!audit.incomplete_runs.empty()) fmt::print("`assay verify` will say so, and exit with 4.\n");
  if (bundle.size() > kAttachmentLimitBytes) {
    fmt::print(stderr,
               "assay: GitHub takes attachments of up to 25 MB; try --without-traces, or pack fewer cases\n");
  }
  return 0;
}

}  // namespace

Subcommand pack_command() {
  return {"pack",
          "Put evidence into one zip file that every command reads",
          "PATH",
          {{"--output", "FILE", "The bundle (default: evidence-<start of its digest>.zip)"},
           {"--all", "", "Take every record, not only the newest of each workload"},
           {"--without-traces", "", "Leave profiles out; they stay identified by hash"},
           {"--max-trace-size", "SIZE", "Leave out those larger than this, as in 5MiB"},
           {"--list", "", "Write nothing, and list in full what the bundle would disclose"}},
          run_pack};
}

}  // namespace assay
