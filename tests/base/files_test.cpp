#include "evidence/base/files.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "evidence/base/error.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/temporary_folder.hpp"

namespace assay {
namespace {

TEST(Files, AFailedWriteKeepsTheOldContentAndLeavesNoLitter) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "record";
  write_file_atomically(file, "old");

  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{10, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THROW(write_file_atomically(file, std::string(100, 'x')), Error);
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(read_file(file), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ReadingStopsAtTheLimitEvenWithoutASize) {
  EXPECT_THROW(read_file("/dev/zero", 1 << 20), Error);
  EXPECT_EQ(try_read_file("/"), std::nullopt);
}

TEST(Files, ATemporaryFolderGoesWithItsContentButFollowsNoLink) {
  const TemporaryFolder outside;
  write_file_atomically(outside.path() / "kept", "kept");
  fs::path path;
  {
    const TemporaryFolder folder;
    path = folder.path();
    fs::create_directories(path / "locked" / "inner");
    fs::create_directory_symlink(outside.path(), path / "locked" / "link");
    fs::permissions(path / "locked", fs::perms::none);
  }
  EXPECT_FALSE(fs::exists(path));
  EXPECT_EQ(read_file(outside.path() / "kept"), "kept");
}

TEST(Files, HashesMatchTheStandardsExample) {
  const TemporaryFolder folder;
  write_file_atomically(folder.path() / "a", std::string(1'000'000, 'a'));
  EXPECT_EQ(sha256_of_file(folder.path() / "a"),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

}  // namespace
}  // namespace assay
