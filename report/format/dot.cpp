#include <warpsim/report/format/dot.hpp>

#include <fmt/format.h>

#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

/// Graphviz reads both backslash escapes and HTML entities in a quoted string.
std::string escapeDot(std::string_view text) {
  std::string result;
  for (const char character : printable(text)) {
    if (character == '"' || character == '\\') result += '\\';
    result += character;
    if (character == '&') result += "amp;";
  }
  return result;
}

std::string labelOf(const std::vector<std::string>& lines, std::string_view lineEnd) {
  std::string label = "label=\"";
  for (const std::string& line : lines) label.append(escapeDot(line)).append(lineEnd);
  return label + '"';
}

}  // namespace

std::string DotGraph::quotedId(std::string_view id) const {
  return fmt::format("\"{}.{}\"", clusters_, escapeDot(id));
}

void DotGraph::beginCluster(std::string_view title) {
  if (clusters_++ > 0) body_ += "  }\n";
  body_ +=
      fmt::format("  subgraph cluster_{0} {{\n    label=\"{1}\" sortv={0}\n", clusters_, escapeDot(title));
}

void DotGraph::node(std::string_view id, const std::vector<std::string>& lines, std::string_view attributes) {
  body_ += fmt::format("    {} [{} {}]\n", quotedId(id), labelOf(lines, "\\n"), attributes);
}

void DotGraph::listing(std::string_view id, const std::vector<std::string>& lines,
                       std::string_view attributes) {
  body_ += fmt::format("    {} [{} fontname=Courier fontsize=10 {}]\n", quotedId(id), labelOf(lines, "\\l"),
                       attributes);
}

void DotGraph::edge(std::string_view from, std::string_view to, std::string_view attributes) {
  body_ += fmt::format("    {} -> {} [{}]\n", quotedId(from), quotedId(to), attributes);
}

std::string DotGraph::text() const {
  return fmt::format(R"(digraph warpsim {{
  graph [fontname=Helvetica fontsize=15 labelloc=t style=rounded color="#c9d0da" ranksep=0.35 pack=16 packmode=array_ut2]
  node [fontname=Helvetica fontsize=11 shape=box style="rounded,filled" color="#9aa5b4" fillcolor="#f3f5f8" margin="0.14,0.07"]
  edge [fontname=Helvetica fontsize=10 color="#9aa5b4" arrowsize=0.7]
{}{}}}
)",
                     body_, clusters_ > 0 ? "  }\n" : "");
}

}  // namespace warpsim::report
