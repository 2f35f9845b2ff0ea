// One offline page, with no script. A parameter named `html` or `svg` is markup; any other is users' text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <warpsim/report/format/table.hpp>

namespace warpsim::report {

/// Text that stays text in HTML and SVG, in an element or in a quoted attribute.
std::string escapeMarkup(std::string_view text);

/// htmlText("h2", name) or htmlText("p", sentence, "note"). Classes: lead, note, warning and name.
std::string htmlText(std::string_view tag, std::string_view text, std::string_view cssClass = "");
/// Nothing if there are no items.
std::string htmlList(const std::vector<std::string>& items, std::string_view cssClass = "");
std::string htmlTable(const Table& table);

struct Headline {
  std::string value;
  std::string label;
};
/// A row of large figures.
std::string htmlHeadlines(const std::vector<Headline>& headlines);

std::string htmlFigure(std::string_view title, std::string_view svg, std::string_view caption = "");
/// Figures side by side, as many as fit.
std::string htmlFigures(std::string_view html);
/// A card with a heading.
std::string htmlSection(std::string_view title, std::string_view html);

std::string htmlPage(std::string_view title, std::string_view html);

}  // namespace warpsim::report
