#include "commands/regions/table_output.hpp"

#include <cmath>

#include "app/json.hpp"
#include "app/terminal.hpp"
#include "formats/text/csv.hpp"

namespace gridreach::cli::commands {

app::Flag TableOutput::flag() {
  return {.name = "--output",
          .value = "OUT.csv",
          .help = "Write the table to this .csv or .json file instead of standard output.",
          .into = &path_,
          .path = app::Path::output,
          .letter = 'o'};
}

void TableOutput::start(app::Context& context, std::string noun) {
  noun_ = std::move(noun);
  if (path_) file_ = &context.outputs.add(*path_, {".csv", ".json"});
  is_json_ = path_ ? file_->extension() == ".json" : context.json;
}

void TableOutput::add(const std::vector<formats::Column>& columns, std::size_t row_count) {
  if (!std::exchange(has_header_, true)) add_header(columns);
  for (std::size_t row = 0; row < row_count; ++row, ++row_count_) {
    is_json_ ? add_json_row(columns, row) : add_csv_row(columns, row);
    if (text_.size() > 1 << 16) flush();
  }
}

void TableOutput::add_header(const std::vector<formats::Column>& columns) {
  if (is_json_) {
    text_ += R"({"rows":[)";
    for (const formats::Column& column : columns) {
      json_keys_.push_back(app::format_json(column.field.name) + ':');
    }
    return;
  }
  for (const formats::Column& column : columns)
    text_ += formats::format_csv_field(column.field.name) + ',';
  text_.back() = '\n';
}

void TableOutput::add_csv_row(const std::vector<formats::Column>& columns, std::size_t row) {
  for (const formats::Column& column : columns) {
    if (column.field.type == formats::FieldType::text) {
      text_ += formats::format_csv_field(std::get<std::string>(column.value(row)));
    } else {
      formats::append_number(text_, column.value(row));
    }
    text_ += ',';
  }
  text_.back() = '\n';
}

/// Row by row, since the table may be far larger than memory.
void TableOutput::add_json_row(const std::vector<formats::Column>& columns, std::size_t row) {
  text_ += row_count_ > 0 ? ",{" : "{";
  auto key = json_keys_.begin();
  for (const formats::Column& column : columns) {
    text_ += *key++;
    const formats::FieldValue value = column.value(row);
    const auto* real = std::get_if<double>(&value);
    if (column.field.type == formats::FieldType::text) {
      text_ += app::format_json(std::get<std::string>(value));
    } else if (std::holds_alternative<std::monostate>(value)) {
      text_ += "null";
    } else if (real != nullptr && !std::isfinite(*real)) {
      text_ += app::format_json(app::to_json_number(*real));
    } else {
      formats::append_number(text_, value);
    }
    text_ += ',';
  }
  text_.back() = '}';
}

void TableOutput::flush() {
  file_ != nullptr ? file_->write(text_) : app::print_raw(text_);
  text_.clear();
}

void TableOutput::finish(app::Context& context, const app::Json& details, std::string_view remark) {
  app::Json summary = {
      {noun_ + (noun_.ends_with('s') || noun_.ends_with("ch") ? "es" : "s"), row_count_}};
  summary.update(details);
  // The summary's keys continue the object that the header opened.
  if (is_json_) text_ += "]," + app::format_json(summary).substr(1) + '\n';
  flush();
  if (file_ == nullptr) return;
  context.outputs.commit();
  if (context.json) return app::print_json(summary);
  const std::string count = support::format_count(row_count_, noun_);
  remark.empty() ? app::print_line("{}", count) : app::print_line("{} ({})", count, remark);
}

}  // namespace gridreach::cli::commands
