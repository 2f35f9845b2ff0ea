#pragma once

#include <filesystem>

namespace warpsim {

/// An output that must not replace anything, not even what another process writes at the same time.
/// Write the whole file to `draft`, and then call `publish`. A draft that is not published is removed.
class NewFile {
 public:
  /// Throws an Error if `path` exists already, or its folder cannot be written to.
  explicit NewFile(std::filesystem::path path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  std::filesystem::path draft() const { return hiddenFolder_ / path_.filename(); }
  /// Throws an Error if the name has been taken meanwhile, and leaves that file as it is.
  void publish();

 private:
  std::filesystem::path path_;
  std::filesystem::path hiddenFolder_;
};

}  // namespace warpsim
