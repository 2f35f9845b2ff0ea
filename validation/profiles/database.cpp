#include <warpsim/validation/profiles/database.hpp>

#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>
#include <new>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/lines.hpp>

namespace warpsim::validation {
namespace {

/// Where the header says whether the file has a write-ahead log, and its value for "no".
constexpr size_t kJournalModeOffset = 18;
constexpr size_t kJournalModeBytes = 2;
constexpr unsigned char kRollbackJournal = 1;

/// A row takes at least this much of the file: its pointer, its length and its key.
constexpr uint64_t kLeastRowBytes = 4;

/// An immutable file is read without locks, and no journal is made beside it.
std::string immutableUri(const std::filesystem::path& path) {
  std::string uri = "file://";
  for (const char letter : std::filesystem::absolute(path).string()) {
    uri += contains("%?#", {&letter, 1}) ? fmt::format("%{:02x}", int{letter}) : std::string(1, letter);
  }
  return uri + "?immutable=1";
}

}  // namespace

std::optional<int64_t> DatabaseRow::integer(size_t cell) const {
  const int column = static_cast<int>(cell);
  if (sqlite3_column_type(statement_, column) != SQLITE_INTEGER) return std::nullopt;
  return sqlite3_column_int64(statement_, column);
}

std::string_view DatabaseRow::text(size_t cell) const {
  const int column = static_cast<int>(cell);
  if (sqlite3_column_type(statement_, column) != SQLITE_TEXT) return {};
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return text != nullptr ? text : "";
}

Database::Database(const std::string& uri, std::string source, uint64_t bytes)
    : source_(std::move(source)), bytes_(bytes), connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(uri.c_str(), &connection,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  check(status);
  // What https://sqlite.org/security.html advises for a stranger's file.
  check(sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
  for (const int feature :
       {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER}) {
    check(sqlite3_db_config(connection, feature, 0, nullptr));
  }
  check(sqlite3_drop_modules(connection, nullptr));
  check(sqlite3_exec(connection, "PRAGMA cell_size_check=ON; PRAGMA mmap_size=0", nullptr, nullptr, nullptr));
}

Database Database::fromFile(const std::filesystem::path& path, std::string source) {
  return {immutableUri(path), std::move(source), std::filesystem::file_size(path)};
}

Database Database::fromBytes(std::string_view bytes, std::string source) {
  Database database(":memory:", std::move(source), bytes.size());
  auto* copy = static_cast<unsigned char*>(sqlite3_malloc64(bytes.size() + 1));
  if (copy == nullptr) throw std::bad_alloc();
  std::ranges::copy(bytes, copy);
  // SQLite cannot open a database in memory whose header announces a write-ahead log.
  if (bytes.size() >= kJournalModeOffset + kJournalModeBytes)
    std::fill_n(copy + kJournalModeOffset, kJournalModeBytes, kRollbackJournal);
  const auto size = static_cast<sqlite3_int64>(bytes.size());
  database.check(sqlite3_deserialize(database.connection_.get(), "main", copy, size, size,
                                     SQLITE_DESERIALIZE_READONLY | SQLITE_DESERIALIZE_FREEONCLOSE));
  return database;
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  const bool damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
  fail("{}: this database {}; SQLite says {}", source_,
       damaged ? "is cut short or damaged" : "cannot be read",
       quotedInput(sqlite3_errmsg(connection_.get())));
}

void Database::run(const std::string& sql, const std::function<void(const DatabaseRow&)>& take) const {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  const DatabaseRow row(statement);
  const auto cells = static_cast<size_t>(sqlite3_column_count(statement));
  // Pages that point to each other can yield rows without end. Twice the file allows for text in UTF-16.
  uint64_t bytesRead = 0;
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    bytesRead += kLeastRowBytes;
    for (size_t cell = 0; cell < cells; ++cell) bytesRead += row.text(cell).size();
    if (bytesRead > 2 * bytes_)
      fail("{}: this database is damaged: a table holds more than the file", source_);
    take(row);
  }
  check(status);
}

std::vector<std::string> Database::columnsOf(std::string_view table) const {
  std::vector<std::string> columns;
  // This leaves out generated columns.
  run(fmt::format("PRAGMA table_info([{}])", table),
      [&](const DatabaseRow& row) { columns.push_back(lowered(row.text(1))); });
  return columns;
}

void Database::forEachRow(std::string_view table, const std::vector<std::string_view>& columns,
                          const std::function<void(const DatabaseRow&)>& take) const {
  const std::vector<std::string> present = columnsOf(table);
  if (present.empty()) return;
  std::vector<std::string> cells;
  for (const std::string_view column : columns) {
    cells.push_back(std::ranges::count(present, lowered(column)) != 0 ? fmt::format("[{}]", column) : "NULL");
  }
  run(fmt::format("SELECT {} FROM [{}] NOT INDEXED", fmt::join(cells, ", "), table), take);
}

}  // namespace warpsim::validation
