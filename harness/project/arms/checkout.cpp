#include "harness/project/arms/checkout.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "harness/project/arms/cmake_build.hpp"
#include "harness/project/model/git.hpp"

namespace assay {
namespace {

// One of the user's repositories. A submodule that the candidate has dropped has no work tree any more.
struct UserRepository {
  fs::path git_dir;
  fs::path work_tree;
};

struct Submodule {
  std::string path;
  std::string commit;
};

void check_out_from(const UserRepository& user, const std::string& commit, const fs::path& destination);

std::optional<UserRepository> repository_at(const fs::path& work_tree) {
  if (!is_present(work_tree / ".git")) return std::nullopt;
  const auto git_dir = Git(work_tree).line({"rev-parse", "--absolute-git-dir"});
  if (!git_dir) return std::nullopt;
  return UserRepository{*git_dir, work_tree};
}

fs::path git_path(const Git& git, const std::string& name) {
  return git.folder() / git.line({"rev-parse", "--git-path", name}).value_or(name);
}

void copy_or_remove(const fs::path& from, const fs::path& to) {
  fs::remove(to);
  if (const auto content = try_read_file(from)) write_file_atomically(to, *content);
}

// Written by hand, since the format that `git init` chooses depends on git's version and the user's defaults.
// Git and Git LFS both look for objects in the alternate, and keep what they fetch here.
void make_borrowing_repository(const Git& user, const std::string& commit, const fs::path& destination) {
  const fs::path git_dir = destination / ".git";
  if (!fs::is_directory(git_dir)) fs::remove(git_dir);
  for (const char* folder : {"objects/info", "refs", "info"}) fs::create_directories(git_dir / folder);
  const bool sha256_objects = commit.size() == 64;
  write_file_atomically(git_dir / "config",
                        sha256_objects
                            ? "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
                            : "[core]\nrepositoryformatversion = 0\n");
  write_file_atomically(git_dir / "objects/info/alternates", git_path(user, "objects").string() + "\n");
  write_file_atomically(git_dir / "packed-refs",
                        user.output({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}));
  write_file_atomically(git_dir / "HEAD", commit + "\n");
  fs::remove(git_dir / "index.lock");  // left by a run that was killed; we hold the cache entry's lock
  for (const char* file : {"shallow", "info/attributes"})
    copy_or_remove(git_path(user, file), git_dir / file);
}

std::vector<Submodule> submodules_of(const Git& git, const std::string& commit) {
  std::vector<Submodule> submodules;
  for (const auto& entry : split_at_nul(git.output({"ls-tree", "-r", "-z", commit}))) {
    constexpr std::string_view kLink = "160000 commit ";
    if (!entry.starts_with(kLink)) continue;
    const auto tab = entry.find('\t');
    submodules.push_back({entry.substr(tab + 1), entry.substr(kLink.size(), tab - kLink.size())});
  }
  return submodules;
}

std::string submodule_name(const Git& git, const std::string& path) {
  const auto listing =
      git.run({"config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"});
  for (const auto& entry : split_at_nul(listing.out)) {  // "submodule.NAME.path\nPATH"
    constexpr std::string_view kPrefix = "submodule.";
    const std::string ending = ".path\n" + path;
    if (!entry.ends_with(ending)) continue;
    return entry.substr(kPrefix.size(), entry.size() - ending.size() - kPrefix.size());
  }
  return path;
}

// A copy of the submodule that the user already has, and that holds the commit.
std::optional<UserRepository> local_copy(const UserRepository& user, const Submodule& submodule,
                                         const fs::path& destination) {
  const Git parent = Git::of_repository(user.git_dir);
  const fs::path work_tree = user.work_tree / submodule.path;
  const std::string name = submodule_name(Git(destination), submodule.path);
  std::vector<UserRepository> copies;
  if (auto checked_out = repository_at(work_tree)) copies.push_back(std::move(*checked_out));
  copies.push_back({git_path(parent, "modules") / name, work_tree});
  copies.push_back({git_path(parent, "objects").parent_path() / "modules" / name, work_tree});
  for (const auto& copy : copies) {
    if (is_present(copy.git_dir) && Git::of_repository(copy.git_dir).commit_of(submodule.commit)) return copy;
  }
  return std::nullopt;
}

void fetch_submodule(const UserRepository& user, const Submodule& submodule, const fs::path& destination) {
  announce("fetching the baseline's submodule " + submodule.path);
  // A relative submodule URL starts from the parent's.
  const std::string origin = Git::of_repository(user.git_dir)
                                 .line({"config", "--get", "remote.origin.url"})
                                 .value_or(user.work_tree);
  const ToolResult result = Git(destination)
                                .run({"-c", "remote.origin.url=" + origin, "submodule", "update", "--init",
                                      "--force", "--recursive", "--", submodule.path});
  if (result.ok()) return;
  throw BuildFailure(
      "the baseline needs commit {} of its submodule {}, which is not here and cannot be fetched: {}\nFetch "
      "it "
      "with `git -C {} fetch origin {}`.",
      submodule.commit.substr(0, 10), submodule.path, trim(result.err), submodule.path, submodule.commit);
}

void check_out_submodule(const UserRepository& user, const Submodule& submodule,
                         const fs::path& destination) {
  const fs::path own = user.work_tree / submodule.path;
  if (const auto copy = local_copy(user, submodule, destination)) {
    check_out_from(*copy, submodule.commit, destination / submodule.path);
  } else if (!is_present(own) || !entries_of(own).empty()) {  // else the candidate builds without it too
    fetch_submodule(user, submodule, destination);
  }
}

void check_out_from(const UserRepository& user, const std::string& commit, const fs::path& destination) {
  fs::create_directories(destination);
  const Git lender = Git::of_repository(user.git_dir);
  make_borrowing_repository(lender, commit, destination);
  const Git git = Git::of_checkout(fs::absolute(destination), git_path(lender, "config"));
  git.output({"read-tree", "--reset", "-u", "--no-recurse-submodules", commit});
  git.output({"clean", "-ffdxq"});
  for (const auto& submodule : submodules_of(git, commit)) check_out_submodule(user, submodule, destination);
}

std::optional<std::string> hash_if_present(const fs::path& file) {
  if (!fs::is_regular_file(file)) return std::nullopt;
  return sha256_of_file(file);
}

}  // namespace

void check_out(const fs::path& top, const std::string& commit, const fs::path& destination) {
  const auto user = repository_at(top);
  if (!user) throw Error("{} is not the top of a git repository", top.string());
  check_out_from(*user, commit, destination);
}

void lend_history(const fs::path& top, const std::string& commit, const fs::path& destination) {
  const auto user = repository_at(top);
  if (!user) return;
  fs::create_directories(destination);
  const Git lender = Git::of_repository(user->git_dir);
  make_borrowing_repository(lender, commit, destination);
  Git::of_checkout(fs::absolute(destination), git_path(lender, "config")).output({"read-tree", commit});
}

HarnessFacts lay_harness_over(HarnessFacts harness, const fs::path& top, const fs::path& destination) {
  for (auto& file : harness.files) {
    const fs::path copy = destination / file.path;
    if (!is_within(resolved(copy.parent_path()), resolved(destination))) {
      throw Error("cannot lay {} over the baseline, where its folder is a link that leads outside",
                  file.path);
    }
    file.baseline_sha256_before = hash_if_present(copy);
    if (file.baseline_sha256_before != file.sha256) {
      fs::create_directories(copy.parent_path());
      fs::remove_all(copy);
      fs::copy_file(top / file.path, copy);
    }
    file.baseline_sha256_after = hash_if_present(copy);
  }
  harness.differs_between_arms = false;
  return harness;
}

HarnessFacts compare_harness(HarnessFacts harness, const fs::path& baseline_top) {
  harness.differs_between_arms = false;
  for (auto& file : harness.files) {
    file.baseline_sha256_before = hash_if_present(baseline_top / file.path);
    file.baseline_sha256_after = file.baseline_sha256_before;
    if (file.baseline_sha256_after != file.sha256) harness.differs_between_arms = true;
  }
  return harness;
}

}  // namespace assay
