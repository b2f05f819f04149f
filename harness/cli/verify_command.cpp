#include <algorithm>

#include "evidence/archive/signature.hpp"
#include "evidence/base/text.hpp"
#include "harness/cli/evidence_operand.hpp"

namespace assay {
namespace {

std::optional<std::string> expected_digest(const Arguments& arguments) {
  auto digest = arguments.value("--digest");
  if (!digest) return std::nullopt;
  std::transform(digest->begin(), digest->end(), digest->begin(),
                 [](unsigned char c) { return std::tolower(c); });
  if (digest->starts_with("sha256:")) digest->erase(0, 7);
  if (digest->size() != 64 || digest->find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error("--digest takes all 64 hexadecimal digits of a digest");
  }
  return digest;
}

bool check_digest(const Audit& audit, const std::string& expected) {
  if (audit.digest() == expected) {
    fmt::print("That is the digest that you gave.\n");
    return true;
  }
  fmt::print("NOT the digest that you gave: this is other evidence, or it holds more or fewer records.\n");
  return false;
}

bool check_signature(const Audit& audit, const Envelopes& envelopes, const Ed25519Key& key) {
  const auto problems = signature_problems(audit, envelopes, key);
  fmt::print("{} with the key {}{}\n", problems.empty() ? "Signed" : "NOT signed", key.id(),
             problems.empty() ? "." : ":");
  for (const auto& problem : problems) fmt::print("  {}\n", problem);
  return problems.empty();
}

void print_verified_cases(const Audit& audit) {
  constexpr std::size_t kMostListed = 20;
  if (audit.cases.size() > kMostListed) return;
  for (const auto& each : audit.cases) {
    if (each.findings.standing() != Standing::verified) continue;
    fmt::print("ok  {:<12}  {}\n", name_of(each.record->verdict),
               abbreviate(printable(each.record->workload.name), 80));
  }
}

void print_audit(const Collection& collection, const Audit& audit) {
  print_verified_cases(audit);
  fmt::print("{}{}{}\n", describe_findings(collection, audit), describe_incomplete_runs(collection, audit),
             describe_standing(audit));
  if (audit.standing() >= Standing::disagrees) return;
  if (const auto others = unaccounted_files(collection, audit); !others.empty()) {
    fmt::print("Not evidence, and not checked: {}: {}\n", counted(std::ssize(others), "file"),
               abbreviate(join(others, ", "), 300));
  }
  fmt::print("{}{}Digest: {}\n", describe_unaffected_cases(audit), describe_corrected_faults(audit),
             audit.digest());
}

int run_verify(const Arguments& arguments) {
  const auto digest = expected_digest(arguments);
  const auto detached = arguments.value("--signature");
  std::optional<Ed25519Key> key;
  if (const auto path = arguments.value("--key")) key.emplace(*path);
  if (detached && !key) throw Error("--signature needs --key, the signer's public key");

  const Collection collection = open_evidence_operand(arguments);
  const Audit audit = audit_collection(collection, Scope::everything);
  print_audit(collection, audit);
  if (audit.standing() >= Standing::disagrees) return exit_code_of(audit.standing());

  bool authentic = !digest || check_digest(audit, *digest);
  if (key) {
    const Envelopes envelopes =
        detached ? Envelopes{{*detached, read_file(*detached, kMaxDocumentBytes)}} : envelopes_of(collection);
    authentic &= check_signature(audit, envelopes, *key);
  } else if (!digest) {
    fmt::print(
        "This shows consistency, not origin: anyone can make up observations that agree with their "
        "record.\n{}\n",
        collection.signatures.empty()
            ? "For origin, check a signature (--key) or a digest held elsewhere (--digest)."
            : "It carries a signature, which was not checked: give the signer's --key.");
  }
  return exit_code_of(authentic ? audit.standing() : Standing::disagrees);
}

}  // namespace

Subcommand verify_command() {
  return {"verify",
          "Check every hash and recompute every figure; executes nothing",
          "PATH",
          {{"--key", "FILE", "Require a signature by this Ed25519 public key"},
           {"--signature", "FILE", "A detached signature, in place of those stored with the evidence"},
           {"--digest", "HEX", "Require this digest, which you got from somewhere that you trust"}},
          run_verify};
}

}  // namespace assay
