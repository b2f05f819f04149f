// assay(1), in roff. The commands and their options come from the tables that the parser reads.

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "harness/cli/help.hpp"
#include "harness/os/installation.hpp"

namespace assay {
namespace {

constexpr std::string_view kManDescription = R"(.SH SYNOPSIS
.B assay
.I command
.RI [ options ]
.RI [ operands ]
.br
.B assay
.BR \-\-help " | " \-\-version
.SH DESCRIPTION
Assay measures programs in pairs of processes: a baseline against a candidate, or unprofiled against profiled.
Each case leaves a record, with its raw observations, in a new folder under the output folder.
Reports go to standard output, progress and warnings to standard error.
.PP
A
.I PATH
operand is a record, its folder, a packed bundle, or any folder above records.
Words after
.B \-\-
are never read as options.
.SH COMMANDS
)";

constexpr std::string_view kManClosing = R"(.SH EXIT STATUS
Over several cases, the first of 2, 3, 1, 4 and 0 that occurs.
.TP
.B 0
The gate passed, or there was nothing to gate.
.TP
.B 1
A regression or an exceeded budget was shown, or a check of evidence failed.
.TP
.B 2
Bad usage or unreadable input.
.TP
.B 3
The workload failed, timed out, or measured nothing.
.TP
.B 4
Inconclusive: time ran out first, or a validity check forbids a pass.
.SH ENVIRONMENT
.TP
.B ASSAY_BASELINE
Under ctest, the git revision or build folder to gate against.
.TP
.B ASSAY_OPTIONS
Under ctest, options for every case.
.TP
.B ASSAY_ONLY_AFFECTED
1 makes a gate measure only the cases that reach the change; 0 makes it measure all.
.TP
.B ASSAY_JOBS
The default of
.BR \-\-jobs .
Under ctest, also give ctest its \-j.
.TP
.B ASSAY_SHARD
Under ctest,
.IR i / n
measures one of
.I n
stable shares of the cases.
.TP
.B ASSAY_ACCEPT
What a gate accepts besides the commits' Assay\-Accept trailers: on each line, CASE LIMIT REASON.
.TP
.B ASSAY_TRAILERS
0 lets no trailer count.
.TP
.B ASSAY_ALLOW_REMOVED
If set, cases that only the baseline has do not fail the run.
.TP
.BR ASSAY_BASELINE_CACHE ", " ASSAY_BASELINE_CACHE_SIZE
Where baselines are checked out and built (assay/baselines in the user's cache), and how much is kept (5GiB).
.TP
.B ASSAY_LOCK_FILE
The file by which measurements on one machine wait for each other.
.TP
.B ASSAY_STORE_PATCH
1 stands for
.BR \-\-store\-patch .
.TP
.B ASSAY_STORE_SOURCE
1 stands for
.BR \-\-store\-source .
.TP
.B NO_COLOR
If set, reports have no colour.
.SH EXAMPLES
.nf
assay run \-\- xz \-6 \-c FILE
assay compare \-\-against origin/main \-B build \-\-target codec_bench \-\-gbench
assay report assay\-evidence \-\-output report.html
.fi
.SH SEE ALSO
.BR cmake (1),
.BR ctest (1)
.PP
The manual is in share/doc/assay under the installation's prefix.
)";

// Text that stays text, also at the start of a line, and that can be copied into a shell.
std::string roff_text(std::string_view text) {
  std::string escaped = "\\&" + replace_all(text, "\\", "\\e");
  escaped = replace_all(escaped, "-", "\\-");
  escaped = replace_all(escaped, "'", "\\(aq");
  escaped = replace_all(escaped, "`", "\\(ga");
  return replace_all(escaped, "\n", "\n\\&");
}

std::string roff_bold(std::string_view text) { return "\\fB" + roff_text(text) + "\\fR"; }

std::string man_option(const Option& option) {
  std::string head = roff_bold(option.name);
  if (!option.short_name.empty()) head = roff_bold(option.short_name) + ", " + head;
  if (!option.value_name.empty()) head += " \\fI" + roff_text(option.value_name) + "\\fR";
  return fmt::format(".TP\n{}\n{}.{}\n", head, roff_text(option.help),
                     option.repeatable ? " May be repeated." : "");
}

bool offers_alike(const Subcommand& subcommand, const Option& option) {
  return std::any_of(subcommand.options.begin(), subcommand.options.end(), [&](const Option& other) {
    return other.name == option.name && other.help == option.help;
  });
}

std::string man_usage(const Subcommand& subcommand) {
  std::string text = ".nf\n";
  for (const auto& line : split_lines(usage_of(subcommand))) text += roff_text(trim(line)) + "\n";
  return text + ".fi\n";
}

// Commands that measure share dozens of options, which are spelled out once, for the `first` command.
std::string man_command(const Subcommand& subcommand, const Subcommand& first) {
  std::string text = fmt::format(".SS {}\n{}.PP\n{}.\n", roff_text("assay " + subcommand.name),
                                 man_usage(subcommand), roff_text(subcommand.summary));
  std::vector<std::string> shared;
  for (const auto& option : subcommand.options) {
    if (subcommand.name != first.name && offers_alike(first, option)) {
      shared.push_back(roff_bold(option.name));
    } else {
      text += man_option(option);
    }
  }
  if (shared.empty()) return text;
  return text + fmt::format(".PP\nAs for {}:\n{}.\n", roff_bold("assay " + first.name), join(shared, ",\n"));
}

int print_man_page(const Arguments& /*arguments*/) {
  fmt::print(".TH ASSAY 1 \"\" \"Assay {}\" \"User Commands\"\n.nh\n.ad l\n", assay_version());
  fmt::print(".SH NAME\nassay \\- benchmarks, performance gates and checkable evidence\n{}", kManDescription);
  const auto commands = listed_subcommands();
  for (const auto& subcommand : commands) fmt::print("{}", man_command(subcommand, commands.front()));
  fmt::print("{}", kManClosing);
  return 0;
}

}  // namespace

Subcommand man_page_command() { return {.name = "man-page", .run = print_man_page}; }

}  // namespace assay
