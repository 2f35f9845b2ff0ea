// Cuts the rows of a profiler's table into cells, and finds the unit of each column.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <warpsim/validation/profiles/table_layout.hpp>

namespace warpsim::validation {

using Cells = std::vector<std::string_view>;

/// Where each run of dashes starts in the rule under Nsight Systems' headings; nothing for another line.
std::vector<size_t> ruledColumnStarts(std::string_view line);
Cells ruledCells(std::string_view line, const std::vector<size_t>& columnStarts);

/// The headings of nvprof's text, however many blanks part them; nothing for another line.
Cells nvprofHeadings(std::string_view line);
/// A row of that text. Only the device and the kernel have names of several words. Nothing for another line.
Cells nvprofCells(std::string_view line, const TableLayout& layout);

/// That text cuts a GPU's name after 15 letters, so a "GeForce GTX 980" may be a Ti.
bool fillsNvprofsColumn(std::string_view gpu);

/// Whether a column that warpsim reads holds a figure, as none does in a row of headings or units. A column
/// that a user added may hold anything.
bool hasFigureInUse(const Cells& row, const TableLayout& layout);

/// Takes the columns' units from a row. One with fewer cells than the headings is used only where it suits
/// them.
void takeUnits(const Cells& row, TableLayout& layout);
/// Whether a column of times, sizes or clocks has no unit yet.
bool lacksUnits(const TableLayout& layout);

}  // namespace warpsim::validation
