#include "evidence/archive/output_file.hpp"
#include "evidence/archive/pack.hpp"
#include "evidence/archive/signature.hpp"
#include "evidence/base/text.hpp"
#include "harness/cli/evidence_operand.hpp"

namespace assay {
namespace {

// Returns where it now is.
std::string store_with_evidence(const Collection& collection, const std::string& name,
                                const std::string& envelope) {
  if (collection.is_bundle) {
    BundleContent content = content_of(*collection.files);
    content[name] = envelope;
    write_file_atomically(fs::canonical(collection.root), write_bundle(content));
  } else {
    write_file_atomically(collection.root / name, envelope);
  }
  return collection.location(name);
}

int run_sign(const Arguments& arguments) {
  const auto key_file = arguments.value("--key");
  if (!key_file)
    throw Error("signing needs --key FILE; `openssl genpkey -algorithm ed25519 -out FILE` makes one");
  const Ed25519Key key(*key_file);
  // All that `verify` would check, so that it finds no record unsigned.
  const Collection collection = open_evidence_operand(arguments);
  const Audit audit = audit_collection(collection, Scope::everything);
  if (const auto exit_code = refuse_unverified(collection, audit, "nothing was signed")) return *exit_code;
  fmt::print(stderr, "{}", describe_findings(collection, audit));

  const std::string envelope = sign_audit(audit, key);
  const auto output = arguments.value("--output");
  if (output) write_output_file(*output, envelope, collection, {*key_file});
  const std::string place =
      output ? printable(*output) : store_with_evidence(collection, signature_file_name(key), envelope);
  fmt::print("Signed {} with the key {}.\nDigest: {}\nSignature: {}\n",
             counted(std::ssize(audit.cases), "record"), key.id(), audit.digest(), place);
  return 0;
}

}  // namespace

Subcommand sign_command() {
  return {"sign",
          "Sign evidence: an in-toto statement in a DSSE envelope",
          "PATH",
          {{"--key", "FILE", "An Ed25519 private key, as `openssl genpkey` writes it"},
           {"--output", "FILE", "Write a detached signature, instead of adding it to the bundle or folder"}},
          run_sign};
}

}  // namespace assay
