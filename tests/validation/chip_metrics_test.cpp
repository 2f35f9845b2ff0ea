#include <algorithm>
#include <regex>

#include <warpsim/validation/counter_run.hpp>

#include "support/catch.hpp"

using namespace warpsim::validation;

TEST_CASE("DRAM's bytes are asked for under each chip's names, as ncu --query-metrics --chips lists them") {
  const std::vector<std::string> words = CounterRun("ncu", {}).command({"app"});
  const std::string metrics = *(std::ranges::find(words, "--metrics") + 1);
  const size_t begin = metrics.find("regex:") + 6;
  const std::regex asked(metrics.substr(begin, metrics.find(',', begin) - begin));
  for (const char* name : {"dram__bytes_read.sum", "dram__bytes_write.sum", "dram__bytes_op_read.sum",
                           "dram__bytes_op_write.sum", "gpu__time_duration.sum"}) {
    CHECK(std::regex_search(name, asked));
  }
  CHECK_FALSE(std::regex_search("dram__bytes_read.sum.per_second", asked));
}
