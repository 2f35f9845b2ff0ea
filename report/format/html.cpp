#include <warpsim/report/format/html.hpp>

#include <fmt/format.h>

#include <warpsim/base/version.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --page: #f3f5f8; --card: #fff; --ink: #1c2430; --soft: #5b6676; --rule: #e1e5eb;
  --blue: #2f6fde; --orange: #e8912d; --green: #2a9d6f; --red: #d1495b; --purple: #8a5cd0; --teal: #1aa3b8;
  --brown: #9a6b45; --grey: #9aa5b4; }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151b; --card: #1a2029; --ink: #e6eaf0; --soft: #9aa5b4; --rule: #2e3743; --blue: #5b93f5;
    --grey: #687485; } }
body { margin: 0 auto; padding: 16px 24px; max-width: 1200px; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
section { margin: 18px 0; padding: 18px 24px; background: var(--card); border: 1px solid var(--rule);
  border-radius: 10px; }
h1 { font-size: 24px; margin: 12px 0; } h2 { font-size: 19px; margin: 0 0 6px; }
h3 { font-size: 15px; margin: 20px 0 4px; } p, ul { margin: 6px 0; }
.lead { font-size: 16px; } .note, figcaption, footer { color: var(--soft); font-size: 13px; }
.name { color: var(--soft); font: 12px ui-monospace, monospace; max-height: 4.5em; overflow: auto; }
.warning { color: var(--red); }
.headlines { display: flex; flex-wrap: wrap; gap: 8px 40px; margin: 12px 0; color: var(--soft); font-size: 13px; }
.headlines b { display: block; color: var(--ink); font-size: 24px; font-weight: 600; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 460px), 1fr)); gap: 0 28px; }
figure { margin: 0 0 10px; max-width: 640px; } svg { display: block; width: 100%; }
svg text { fill: var(--soft); font-size: 12px; } svg .strong { fill: var(--ink); }
svg .inverse { fill: var(--card); }
.scroll { max-height: 560px; overflow: auto; }
table { border-collapse: collapse; font-size: 13.5px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 18px 4px 0; border-bottom: 1px solid var(--rule); text-align: right; vertical-align: top;
  overflow-wrap: break-word; }
th { position: sticky; top: 0; background: var(--card); color: var(--soft); font-weight: 500; }
.left { text-align: left; }
)";

}  // namespace

std::string escapeMarkup(std::string_view text) {
  std::string result;
  for (const char character : printable(text)) {
    if (std::string_view("&<>\"'").find(character) == std::string_view::npos) {
      result += character;
    } else {
      result += fmt::format("&#{};", int{character});
    }
  }
  return result;
}

std::string htmlText(std::string_view tag, std::string_view text, std::string_view cssClass) {
  const std::string attribute = cssClass.empty() ? "" : fmt::format(" class='{}'", cssClass);
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attribute, escapeMarkup(text));
}

std::string htmlList(const std::vector<std::string>& items, std::string_view cssClass) {
  std::string html;
  for (const std::string& item : items) html += htmlText("li", item, cssClass);
  return items.empty() ? "" : "<ul>" + html + "</ul>\n";
}

std::string htmlTable(const Table& table) {
  const auto classOf = [&](size_t column) { return table.isSetLeft(column) ? "left" : ""; };
  std::string html = "<div class='scroll'><table><tr>";
  for (size_t i = 0; i < table.headings.size(); ++i) html += htmlText("th", table.heading(i), classOf(i));
  for (const auto& row : table.rows) {
    html += "</tr>\n<tr>";
    for (size_t i = 0; i < table.headings.size(); ++i)
      html += htmlText("td", i < row.size() ? row[i] : "", classOf(i));
  }
  return html + "</tr></table></div>\n";
}

std::string htmlHeadlines(const std::vector<Headline>& headlines) {
  std::string html = "<div class='headlines'>";
  for (const Headline& headline : headlines) {
    html += fmt::format("<div>{}{}</div>", htmlText("b", headline.value), escapeMarkup(headline.label));
  }
  return html + "</div>\n";
}

std::string htmlFigure(std::string_view title, std::string_view svg, std::string_view caption) {
  return fmt::format("<figure>{}{}{}</figure>\n", htmlText("h3", title), svg,
                     htmlText("figcaption", caption));
}

std::string htmlFigures(std::string_view html) {
  return fmt::format("<div class='figures'>\n{}</div>\n", html);
}

std::string htmlSection(std::string_view title, std::string_view html) {
  return fmt::format("<section>{}\n{}</section>\n", htmlText("h2", title), html);
}

std::string htmlPage(std::string_view title, std::string_view html) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
      "style-src 'unsafe-inline'\">\n"
      "{}\n<style>{}</style></head>\n<body>{}\n{}<footer>warpsim {}</footer></body></html>\n",
      htmlText("title", title), kStyle, htmlText("h1", title), html, version());
}

}  // namespace warpsim::report
