#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsim::report {

/// Graphviz source, of clusters that are laid out two to a row. Titles, ids and lines may hold users' text;
/// `attributes` are DOT.
class DotGraph {
 public:
  /// Ids need only differ within a cluster.
  void beginCluster(std::string_view title);
  void node(std::string_view id, const std::vector<std::string>& lines, std::string_view attributes = "");
  /// A node of code: in fixed width, and set to the left.
  void listing(std::string_view id, const std::vector<std::string>& lines, std::string_view attributes = "");
  void edge(std::string_view from, std::string_view to, std::string_view attributes = "");

  std::string text() const;

 private:
  std::string quotedId(std::string_view id) const;

  std::string body_;
  size_t clusters_ = 0;
};

}  // namespace warpsim::report
