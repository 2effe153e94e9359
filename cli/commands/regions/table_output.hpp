#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/command.hpp"
#include "app/json.hpp"
#include "formats/table.hpp"

namespace gridreach::cli::commands {

/// A table that arrives in parts and goes to a file or to standard output, as CSV or JSON.
class TableOutput {
 public:
  app::Flag flag();

  /// Call it before the work. `noun` says what a row is: "region".
  void start(app::Context& context, std::string noun);

  /// Every part has the same columns, and there is at least one part.
  void add(const std::vector<formats::Column>& columns, std::size_t row_count);

  /// Commits the file, if there is one, and then prints how many rows it has. `details` are further
  /// keys for --json, and `remark` follows the count on the summary line, in parentheses.
  void finish(app::Context& context, const app::Json& details = app::Json::object(),
              std::string_view remark = {});

 private:
  void add_header(const std::vector<formats::Column>& columns);
  void add_csv_row(const std::vector<formats::Column>& columns, std::size_t row);
  void add_json_row(const std::vector<formats::Column>& columns, std::size_t row);
  void flush();

  std::optional<std::string> path_;
  support::OutputFile* file_ = nullptr;
  std::string noun_;
  bool is_json_ = false;
  bool has_header_ = false;
  std::uint64_t row_count_ = 0;
  /// Escaped, since a batch column has the name of a file's dimension.
  std::vector<std::string> json_keys_;
  std::string text_;
};

}  // namespace gridreach::cli::commands
