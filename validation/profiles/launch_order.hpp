// Puts a table's launches back in the order in which they ran, however a user has sorted its rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <warpsim/validation/profiles/measured.hpp>

namespace warpsim::validation {

/// What tells a launch's place in its table.
enum class Order : uint8_t { Rows, Id, Start, Correlation };

class LaunchOrder {
 public:
  /// Each table stays apart, since another run counts from 0 again.
  void beginTable(Order order, size_t firstLaunch) { tables_.push_back({order, firstLaunch}); }
  void place(size_t launch, std::optional<double> key);

  /// A table is left alone if a launch lacks its key, or if IDs repeat, as where runs were pasted together.
  /// Gives a note if any launch moved.
  std::string restore(std::vector<MeasuredLaunch>& launches);

 private:
  struct Table {
    Order order;
    size_t firstLaunch;
  };

  std::vector<Table> tables_;
  std::vector<std::optional<double>> keys_;
};

}  // namespace warpsim::validation
