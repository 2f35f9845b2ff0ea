#include <fmt/format.h>

#include <sstream>

#include <warpsim/cli/commands.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

using namespace warpsim::cli;

namespace {

Command sampleCommand() {
  return {.name = "sample",
          .operands = {"INPUT...", 1, 3},
          .options = {{.name = "output", .value = "FILE", .letter = 'o', .required = true},
                      {.name = "set", .value = "KEY=VALUE", .repeats = true},
                      {"l2", "cold|warm"},
                      {"count", "N"}}};
}

/// A line's words as the shell would pass them to warpsim.
std::vector<std::string> wordsOf(const std::string& line) {
  std::istringstream printed(Sandbox().shell("set -f; printf '%s\\n' " + line).out);
  std::vector<std::string> words;
  for (std::string word; std::getline(printed, word);) words.push_back(word);
  return words;
}

Arguments parse(const std::string& line) { return parseArguments(sampleCommand(), wordsOf(line)); }

}  // namespace

TEST_CASE("Options and operands come in any order, and -- ends the options") {
  const Arguments arguments = parse("a --set x=1 -o out --set=y=2 --json -- ./app --count");
  CHECK(arguments.operands == std::vector<std::string>{"a", "./app", "--count"});
  CHECK(arguments.texts("set") == std::vector<std::string>{"x=1", "y=2"});
  CHECK(arguments.text("output") == "out");
  CHECK(arguments.has("json"));
  CHECK_FALSE(arguments.has("count"));
  CHECK(parse("- -o out").operands == std::vector<std::string>{"-"});
}

TEST_CASE("A wrong command line says what is wrong") {
  CHECK_THROWS_WITH(parse("a"), "--output FILE is required");
  CHECK_THROWS_WITH(parse("-o out"), "missing INPUT...");
  CHECK_THROWS_WITH(parse("a b c d -o out"), "unexpected argument 'd'");
  CHECK_THROWS_WITH(parse("a -o out -o other"), containsText("only once"));
  CHECK_THROWS_WITH(parse("a -o out --l2 hot"), containsText("cold, warm"));
  CHECK_THROWS_WITH(parse("a -o out --cuont 1"), containsText("did you mean 'count'"));
  CHECK_THROWS_WITH(parse("a -o --json"), containsText("write --output=--json"));
  CHECK_THROWS_WITH(parseArguments(captureCommand(), wordsOf("-o out python -c 1")),
                    containsText("put -- before"));
  CHECK_THROWS_AS(parse("a -o out --count -1").count("count"), UsageError);
  CHECK_THROWS_AS(parse("a -o out --count 3x").count("count"), UsageError);
  CHECK_THROWS_AS(parse("a -o out --count 9").count("count", 1, 8), UsageError);
}

TEST_CASE("The exit status tells done, bad input and bad usage apart") {
  const Sandbox sandbox;
  CHECK(sandbox.warpsim({"--version"}).out.starts_with("warpsim 0."));
  CHECK(sandbox.warpsim({"--help"}).status == 0);
  CHECK(sandbox.warpsim({}).status == 2);
  CHECK(sandbox.warpsim({"rnu"}).status == 2);
  CHECK(sandbox.warpsim({"manual", "--no-such-option"}).status == 2);
  const Outcome full = sandbox.shell("warpsim manual man > /dev/full");
  CHECK(full.status == 1);
  CHECK_THAT(full.err, containsText("No space left"));
}

TEST_CASE("Every command has help, and accepts its own examples") {
  for (const Command& command : allCommands()) {
    const std::string name(command.name);
    INFO(name);
    CHECK_THAT(Sandbox().warpsim({name, "--help"}).out,
               containsText(std::string(command.examples.at(0).line)));
    for (const Example& example : command.examples) {
      const std::string lead = fmt::format("warpsim {}", name);
      const std::string line(example.line.substr(0, example.line.find_first_of("|>")));
      INFO(line);
      if (line.starts_with(lead)) CHECK_NOTHROW(parseArguments(command, wordsOf(line.substr(lead.size()))));
    }
  }
}

TEST_CASE("Bash completes commands, options and their values") {
  const auto completions = [](const std::string& line, int position) {
    return Sandbox()
        .shell(fmt::format(R"(source <(warpsim manual bash); COMP_WORDS=({}); COMP_CWORD={}
                              _warpsim warpsim "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[*]}}")",
                           line, position))
        .out;
  };
  CHECK(completions("warpsim ru", 1) == "run\n");
  CHECK(completions("warpsim run input --defi", 3) == "--definition\n");
  CHECK(completions("warpsim run --l2 c", 3) == "cold carried\n");
  CHECK(completions("warpsim run --gpu gtx4", 3) == "gtx470 gtx480\n");
  CHECK(completions("warpsim run some/fi", 2) == "\n");
}
