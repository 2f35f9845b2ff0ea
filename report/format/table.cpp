#include <warpsim/report/format/table.hpp>

#include <algorithm>
#include <charconv>

#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

using Row = std::vector<std::string>;

/// The headings and the rows, printable and of one length.
std::vector<Row> cellsOf(const Table& table) {
  std::vector<Row> lines(1);
  for (size_t i = 0; i < table.headings.size(); ++i) lines.front().push_back(table.heading(i));
  lines.insert(lines.end(), table.rows.begin(), table.rows.end());
  for (Row& line : lines) {
    line.resize(table.headings.size());
    for (std::string& cell : line) cell = printable(cell);
  }
  return lines;
}

bool looksLikeFormula(const std::string& cell) {
  const size_t first = cell.find_first_not_of(' ');
  if (first == std::string::npos || std::string_view("=+-@").find(cell[first]) == std::string::npos)
    return false;
  double number = 0;
  const char* end = cell.data() + cell.size();
  return std::from_chars(cell.data() + (cell[0] == '+' ? 1 : 0), end, number).ptr != end;
}

std::string csvCell(std::string cell) {
  if (looksLikeFormula(cell)) cell.insert(0, 1, '\'');
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char character : cell) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

}  // namespace

void Table::dropIfEmpty(size_t column) {
  if (std::ranges::any_of(rows, [&](const Row& row) { return column < row.size() && !row[column].empty(); }))
    return;
  const auto drop = [&](Row& row) {
    if (column < row.size()) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
  };
  drop(headings);
  std::ranges::for_each(rows, drop);
}

std::string Table::text(std::string_view indent) const {
  std::vector<Row> lines = cellsOf(*this);
  if (std::ranges::all_of(lines.front(), &std::string::empty)) lines.erase(lines.begin());
  std::vector<size_t> widths(headings.size());
  for (const Row& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], columnsOf(line[i]));
  }
  std::string result;
  for (const Row& line : lines) {
    result += indent;
    for (size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - columnsOf(line[i]), ' ');
      result += (isSetLeft(i) ? line[i] + padding : padding + line[i]) + "  ";
    }
    result.erase(result.find_last_not_of(' ') + 1);
    result += '\n';
  }
  return result;
}

std::string Table::csv() const {
  std::string result;
  for (const Row& line : cellsOf(*this)) result += csvLine(line);
  return result;
}

std::string csvLine(const std::vector<std::string>& cells) {
  std::string line;
  for (size_t i = 0; i < cells.size(); ++i) line += (i == 0 ? "" : ",") + csvCell(printable(cells[i]));
  return line + '\n';
}

}  // namespace warpsim::report
