#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <string>

#include <warpsim/validation/profiles/profile.hpp>

#include "support/catch.hpp"
#include "support/profiles.hpp"

/// A sample of Nsight Systems' SQLite export as a file, after the SQL in `changes`.
class Export {
 public:
  explicit Export(const std::string& changes = "") {
    const std::string sql = "PRAGMA synchronous=OFF;" +
                            warpsim::readFile("tests/support/nsys_export.sql", 1 << 20) +
                            replaced(changes, "KERNELS", "CUPTI_ACTIVITY_KIND_KERNEL");
    sqlite3* database = nullptr;
    REQUIRE(sqlite3_open(path().c_str(), &database) == SQLITE_OK);
    const int status = sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr);
    INFO(sqlite3_errmsg(database));
    sqlite3_close(database);
    REQUIRE(status == SQLITE_OK);
  }

  std::filesystem::path path() const { return folder_.path() / "100% of #1?.sqlite"; }
  std::string bytes() const { return warpsim::readFile(path(), 1 << 30); }
  warpsim::validation::Profile read() const { return warpsim::validation::readProfile(path()); }

 private:
  warpsim::TemporaryFolder folder_;
};
