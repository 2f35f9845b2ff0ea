#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <warpsim/base/files.hpp>

struct Outcome {
  int status = 0;  ///< 128 plus the signal's number, if one ended it.
  std::string out;
  std::string err;
};

/// A scratch folder, removed afterwards, in which the built warpsim runs as a user would run it.
class Sandbox {
 public:
  Outcome warpsim(const std::vector<std::string>& arguments) const;
  /// A bash script, with warpsim on its PATH and the repository's root in $REPO.
  Outcome shell(const std::string& script) const;

  std::filesystem::path path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;

 private:
  warpsim::TemporaryFolder folder_;
};

/// The absolute path of a file of the repository.
std::string inRepository(const std::string& path);
