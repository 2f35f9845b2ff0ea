#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsim::report {

/// Rows of plain text, for a terminal, a CSV file or a page. Cells may hold users' text.
struct Table {
  /// A column is set to the right, as numbers are, unless its heading starts with '<'.
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;  ///< A short row's other cells are empty.

  void add(std::vector<std::string> row) { rows.push_back(std::move(row)); }
  /// Removes a column in which every cell is empty.
  void dropIfEmpty(size_t column);
  bool isSetLeft(size_t column) const { return headings[column].starts_with('<'); }
  std::string heading(size_t column) const { return headings[column].substr(isSetLeft(column) ? 1 : 0); }

  /// With every heading empty, there is no line of headings.
  std::string text(std::string_view indent = "") const;
  std::string csv() const;
};

/// RFC 4180. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csvLine(const std::vector<std::string>& cells);

}  // namespace warpsim::report
