#pragma once

#include <array>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "gridreach/vision.hpp"

namespace gridreach::cli::commands {

/// Accepted findings, as stored in a JSON file. Paths in it are relative to that file. Pages count
/// from 1.
class Baseline {
 public:
  /// An empty baseline that is to be stored at `path`.
  explicit Baseline(std::string path) : path_(std::move(path)) {}

  /// Throws if the file is not a valid baseline.
  static Baseline read(const std::string& path);

  void add(const std::string& file, int page, Viewer viewer, const ConfusablePair& pair);
  [[nodiscard]] bool contains(const std::string& file, int page, Viewer viewer,
                              const ConfusablePair& pair) const;

  /// One finding on each line, in sorted order.
  [[nodiscard]] std::string format() const;

 private:
  struct Finding {
    std::array<Rgb, 2> colors;
    bool is_continuous = false;
  };
  using Key = std::tuple<std::string, int, Viewer>;

  [[nodiscard]] Key make_key(const std::string& file, int page, Viewer viewer) const;

  std::string path_;
  std::map<Key, std::vector<Finding>> findings_;
};

}  // namespace gridreach::cli::commands
