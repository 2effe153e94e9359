#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace gridreach::cli::support {

/// The bytes of a file, mapped where that pays. "-" is standard input. Copies share the bytes.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  [[nodiscard]] std::string_view bytes() const { return {bytes_.get(), size_}; }
  /// For messages: the path, or "standard input".
  [[nodiscard]] const std::string& name() const { return name_; }
  /// False for pipes and standard input, which cannot be opened again by name.
  [[nodiscard]] bool has_path() const { return has_path_; }

  /// Gives the pages that hold `part` back to the system. They are read again if they are needed.
  void release(std::string_view part) const;

 private:
  void read_to_end(int descriptor, std::size_t expected);

  std::string name_;
  std::shared_ptr<char> bytes_;
  std::size_t size_ = 0;
  bool has_path_ = false;
  bool mapped_ = false;
};

/// With its dot and in lower case: ".tif", or ".nii.gz".
std::string get_extension(std::string_view path);

}  // namespace gridreach::cli::support
