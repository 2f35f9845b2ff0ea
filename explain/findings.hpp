// Recognises known anomalies, each by its pattern in the facts.
#pragma once

#include <fmt/format.h>

#include <utility>
#include <vector>

#include <warpsim/explain/facts.hpp>

namespace warpsim::explain {

template <class... Args>
void add(std::vector<Finding>& findings, const char* id, Severity severity,
         fmt::format_string<Args...> format, Args&&... args) {
  findings.push_back({id, severity, fmt::format(format, std::forward<Args>(args)...)});
}

/// Why the theoretical occupancy is not what it seems it should be.
void findCeilingAnomalies(const Facts& facts, std::vector<Finding>& findings);
/// Readings that cannot be, or that mean something else than they seem to.
void findReadingAnomalies(const Facts& facts, std::vector<Finding>& findings);
/// Known ways of writing or launching a kernel that produce the causes found.
void findCausePatterns(const Facts& facts, std::vector<Finding>& findings);

}  // namespace warpsim::explain
