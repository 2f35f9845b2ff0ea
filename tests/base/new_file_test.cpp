#include <warpsim/base/new_file.hpp>

#include <warpsim/base/files.hpp>

#include "support/catch.hpp"

using namespace warpsim;
namespace fs = std::filesystem;

TEST_CASE("Of two new files of one name, the first to be published stays") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "result";
  {
    NewFile slow(path);
    NewFile quick(path);
    writeFile(slow.draft(), "slow");
    writeFile(quick.draft(), "quick");
    CHECK_FALSE(fs::exists(path));
    quick.publish();
    CHECK_THROWS_WITH(slow.publish(), containsText("result exists"));
  }
  CHECK(readFile(path, 100) == "quick");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
  CHECK_THROWS_WITH(NewFile(path), containsText("result exists"));
}
