#include <regex>

#include <warpsim/validation/name_pattern.hpp>

#include "support/catch.hpp"

using warpsim::validation::compileNamePattern;

TEST_CASE("A pattern selects the names that it would in ECMAScript") {
  const std::string pattern =
      GENERATE("gemm|soft.*x", "^void \\w+<\\d{2,3}>", "\\bcopy\\b", "^(?!nccl)", "^(?!(void )?nccl).*(a|y)",
               "^(?=.*gemm)(?!.*[)]$)", "^(?!\\))s", "^((?!copy|max).)*$", "^(?:(?!l).)*$");
  const auto matches = compileNamePattern(pattern);
  for (const char* name :
       {"void gemm<128>(float*)", "sgemm", "softmax", "ncclAllGather", "void nccl::copy()", ""}) {
    CAPTURE(pattern, name);
    CHECK(matches(name) == std::regex_search(name, std::regex(pattern)));
  }
}

TEST_CASE("A pattern that cannot be matched in linear time is refused with the cause") {
  CHECK_THROWS_WITH(compileNamePattern("(a)\\1"), containsText("\\1"));
  for (const char* pattern : {"gemm(?!_tn)", "^(?!a)b|c"})
    CHECK_THROWS_WITH(compileNamePattern(pattern), containsText("may only follow a leading ^"));
}
