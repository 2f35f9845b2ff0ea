// Reads whole tables of an SQLite file that may be damaged or hostile. It writes nothing, and evaluates none
// of the file's views, triggers, virtual tables or generated columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace warpsim::validation {

inline constexpr std::string_view kSqliteMagic{"SQLite format 3\0", 16};

/// Its cells are numbered like the columns that were asked for.
class DatabaseRow {
 public:
  explicit DatabaseRow(sqlite3_stmt* statement) : statement_(statement) {}

  /// Nothing if the cell holds anything else, or the table lacks its column.
  std::optional<int64_t> integer(size_t cell) const;
  /// Empty if it holds anything else. Valid until the next row.
  std::string_view text(size_t cell) const;

 private:
  sqlite3_stmt* statement_;
};

/// `source` names it in errors.
class Database {
 public:
  /// Reads only the pages that are needed, so the file may be of any size.
  static Database fromFile(const std::filesystem::path& path, std::string source);
  static Database fromBytes(std::string_view bytes, std::string source);

  const std::string& source() const { return source_; }
  /// In lower case; none if there is no such table.
  std::vector<std::string> columnsOf(std::string_view table) const;
  /// A table that does not exist has no rows.
  void forEachRow(std::string_view table, const std::vector<std::string_view>& columns,
                  const std::function<void(const DatabaseRow&)>& take) const;

 private:
  Database(const std::string& uri, std::string source, uint64_t bytes);

  void check(int status) const;
  void run(const std::string& sql, const std::function<void(const DatabaseRow&)>& take) const;

  std::string source_;
  uint64_t bytes_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace warpsim::validation
