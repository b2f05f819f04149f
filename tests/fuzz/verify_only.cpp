// verify_only PATH: what `assay verify` checks, on the evidence libraries alone. The fuzzer's build has those
// from clang, so this shows whether another compiler derives the same records.

#include "evidence/archive/summary.hpp"
#include "evidence/base/error.hpp"

int main(int argc, char** argv) {
  using namespace assay;
  try {
    if (argc != 2) throw Error("usage: verify_only PATH");
    const Collection collection = open_collection(argv[1]);
    const Audit audit = audit_collection(collection, Scope::everything);
    fmt::print("{}{}\nDigest: {}\n", describe_findings(collection, audit), describe_standing(audit),
               audit.digest());
    return exit_code_of(audit.standing());
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
