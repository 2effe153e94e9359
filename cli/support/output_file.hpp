#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.hpp"

namespace gridreach::cli::support {

/// An unfinished output. It has no name until `Outputs::commit`, so not even SIGKILL leaves part of
/// it. On a file system without O_TMPFILE it has a hidden name, which signal handlers remove.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// As the user gave it.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// With its dot and in lower case: ".tif".
  [[nodiscard]] std::string extension() const;

  /// Appends, without buffering. Throws if the disk is full.
  void write(std::string_view bytes);
  /// A path to the unfinished file, for a library that must open it itself. It has no extension.
  [[nodiscard]] std::string working_path() const;

  /// Sets the content of an accompanying file, such as NAME.aux.xml. With no content, --overwrite
  /// removes the file, which described the previous output.
  void set_sidecar(const std::string& path, std::string_view content = {}) {
    sidecars_[path] = content;
  }

 private:
  friend class Outputs;
  [[noreturn]] void fail_writing() const;
  void assign_hidden_name(bool creates_file);
  void flush_to_disk(bool overwrite);
  void publish(bool overwrite);

  std::string name_;
  std::string target_;
  std::string hidden_;
  std::map<std::string, std::string> sidecars_;
  Descriptor file_;
  bool replaces_file_ = false;
};

/// All the files that a command writes. They appear together, whole, or not at all.
class Outputs {
 public:
  bool overwrite = false;

  /// Rejects this file as an output, now or later, under any of its names.
  void protect(const std::string& input);

  /// Starts a file. Call it before the work, so that a wrong extension, an existing file or a
  /// read-only directory is rejected at once. `extensions` are the allowed formats, such as ".tif".
  OutputFile& add(const std::string& path, const std::vector<std::string>& extensions);

  /// An empty set with the same protected inputs and overwrite rule, to be committed separately.
  [[nodiscard]] Outputs with_same_rules() const {
    Outputs other;
    other.overwrite = overwrite;
    other.inputs_ = inputs_;
    return other;
  }

  /// Gives every file its name. Call it when all are complete, before printing the result. A
  /// signal that can be caught takes effect only after the last file has its name.
  void commit();

 private:
  std::vector<std::string> inputs_;
  std::list<OutputFile> files_;
};

/// Removes the hidden names of unfinished files. Safe in a signal handler.
void remove_unfinished_outputs() noexcept;

}  // namespace gridreach::cli::support
