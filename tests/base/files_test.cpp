#include <warpsim/base/files.hpp>

#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>

#include "support/catch.hpp"

using namespace warpsim;
namespace fs = std::filesystem;

namespace {

constexpr uint64_t kAnySize = 1 << 20;

/// While it lives, files grow no longer than `bytes`, as on a full disk.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

}  // namespace

TEST_CASE("A write that fails leaves the old file, and no other") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "page.html";
  writeFile(path, "old");
  CHECK_THROWS_WITH((FullDisk(4), writeFile(path, "new and longer")),
                    containsText("page.html: cannot write"));
  CHECK(readFile(path, kAnySize) == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("A private file stays private when it is replaced") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "private";
  const fs::perms ownerOnly = fs::perms::owner_read | fs::perms::owner_write;
  writeFile(path, "old");
  fs::permissions(path, ownerOnly);
  writeFile(path, "new");
  CHECK(fs::status(path).permissions() == ownerOnly);
}

TEST_CASE("A link is written through, and stays a link") {
  const TemporaryFolder folder;
  writeFile(folder.path() / "target", "old");
  fs::create_symlink("target", folder.path() / "link");
  writeFile(folder.path() / "link", "new");
  CHECK(readFile(folder.path() / "target", kAnySize) == "new");
}

TEST_CASE("A stream that goes to a file is added to, and not replaced") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "log";
  writeFile(path, "earlier ");
  const Descriptor stream(open(path.c_str(), O_WRONLY | O_APPEND));
  writeFile("/dev/fd/" + std::to_string(stream.number()), "later");
  CHECK(readFile(path, kAnySize) == "earlier later");
}

TEST_CASE("A folder in a file's place is refused before any work is done") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(AtomicFile(folder.path()), containsText("cannot write: Is a directory"));
}

TEST_CASE("A log keeps whole lines only, and goes on once there is room") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "log";
  LineLog log(path);
  log.append("first");
  CHECK_THROWS_WITH((FullDisk(8), log.append("second")), containsText("log: cannot write"));
  log.append("third");
  CHECK(readFile(path, kAnySize) == "first\nthird\n");
}

TEST_CASE("A log replaces no file") {
  const TemporaryFolder folder;
  writeFile(folder.path() / "log", "kept");
  CHECK_THROWS_WITH(LineLog(folder.path() / "log"), containsText("log: cannot create"));
}

TEST_CASE("A file past its limit is refused, also where its size is not known ahead") {
  CHECK_THROWS_WITH(readFile("/dev/zero", kAnySize), containsText("larger than the limit"));
}
