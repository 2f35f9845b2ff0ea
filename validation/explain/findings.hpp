// The known anomalies, each told by its signature in the facts.
#pragma once

#include <fmt/format.h>

#include <utility>
#include <vector>

#include <warpsim/validation/explain/facts.hpp>

namespace warpsim::validation {

using Findings = std::vector<Finding>;

template <class... Args>
void add(Findings& findings, const char* id, Severity severity, fmt::format_string<Args...> format,
         Args&&... args) {
  findings.push_back({id, severity, fmt::format(format, std::forward<Args>(args)...)});
}

/// Why the theoretical occupancy is not what it seems it should be.
void findCeilingAnomalies(const Facts& facts, Findings& findings);
/// Readings that cannot be, or that mean something else than they seem to.
void findReadingAnomalies(const Facts& facts, Findings& findings);
/// The known patterns behind the causes.
void findCausePatterns(const Facts& facts, Findings& findings);

}  // namespace warpsim::validation
