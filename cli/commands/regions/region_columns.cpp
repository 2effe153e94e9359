#include "commands/regions/region_columns.hpp"

#include <algorithm>
#include <type_traits>
#include <variant>

#include "formats/notation.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {

formats::Column make_value_column(const formats::GridMetadata& metadata,
                                  std::function<Value(std::size_t)> get_value) {
  const formats::FieldType type = metadata.notation != formats::Notation::numbers
                                      ? formats::FieldType::text
                                  : is_float(metadata.dtype) ? formats::FieldType::real
                                                             : formats::FieldType::integer;
  return {
      {"value", type},
      [&metadata, type, get_value = std::move(get_value)](std::size_t row) -> formats::FieldValue {
        const Value cell = get_value(row);
        if (type == formats::FieldType::real) {
          // A float32 0.1 must print as 0.1, not 0.10000000149.
          return support::parse_number(formats::format_value(cell, metadata))
              .value_or(cell)
              .to_double();
        }
        const std::optional<std::int64_t> integer = cell.as<std::int64_t>();
        if (type == formats::FieldType::integer && integer) return *integer;
        return formats::format_value(cell, metadata);
      }};
}

formats::Column make_class_name_column(const Grid& values, const formats::GridMetadata& metadata) {
  return {{"name", formats::FieldType::text}, [&](std::size_t row) -> formats::FieldValue {
            const Value value = value_at(values, static_cast<std::int64_t>(row));
            return std::string(formats::get_class_name(value, metadata));
          }};
}

namespace {

/// A threshold's one class is true, whatever the grid's notation.
formats::Column make_class_column(const Grid& values, const formats::GridMetadata& metadata) {
  static const formats::GridMetadata mask_metadata{.dtype = DType::boolean};
  return make_value_column(
      values.dtype() == metadata.dtype ? metadata : mask_metadata,
      [&values](std::size_t row) { return value_at(values, static_cast<std::int64_t>(row)); });
}

/// The columns of "bbox" or "centroid" for each axis of the file, those of length 1 included.
void append_axis_columns(const RegionTable& table, std::string_view property,
                         const formats::GridMetadata& metadata,
                         std::vector<formats::Column>& columns) {
  const int axis_count = metadata.shape.size() - static_cast<int>(table.batch.size());
  const bool is_box = property == "bbox";
  int position = 0;
  for (std::int64_t half = 0; half < (is_box ? 2 : 1); ++half) {
    for (int axis = -metadata.leading_unit_axes; axis < axis_count + metadata.trailing_unit_axes;
         ++axis) {
      const std::string name = support::format_text("{}-{}", property, position++);
      const std::string source = support::format_text("{}-{}", property, half * axis_count + axis);
      if (axis >= 0 && axis < axis_count) {
        columns.push_back(is_box ? formats::make_column(name, table.get<std::int64_t>(source))
                                 : formats::make_column(name, table.get(source)));
      } else if (is_box) {
        columns.push_back(
            {{name, formats::FieldType::integer}, [half](std::size_t) { return half; }});
      } else {
        columns.push_back({{name, formats::FieldType::real}, [](std::size_t) { return 0.0; }});
      }
    }
  }
}

}  // namespace

std::vector<formats::Column> make_region_columns(const RegionTable& table,
                                                 const formats::GridMetadata& metadata) {
  std::vector<formats::Column> columns;
  if (!table.batch.empty()) {
    columns.push_back(formats::make_column(metadata.axes[0].name, table.batch[0]));
  }
  const auto append_column = [&](const PropertyColumn& column) {
    const std::string_view property = column.get_property();
    if (property == "bbox" || property == "centroid") {
      if (column.name.ends_with("-0")) append_axis_columns(table, property, metadata, columns);
      return;
    }
    std::visit(
        [&]<class Values>(const Values& values) {
          if constexpr (std::is_same_v<Values, Grid>) {
            columns.push_back(make_class_column(values, metadata));
            if (!metadata.class_names.empty() && values.dtype() == metadata.dtype) {
              columns.push_back(make_class_name_column(values, metadata));
            }
          } else {
            columns.push_back(formats::make_column(column.name, values));
          }
        },
        column.values);
  };
  // The map coordinates precede the columns of an intensity that follow the centroid.
  const auto centroid = std::ranges::find(table.columns, "centroid-0", &PropertyColumn::name);
  const auto rest = std::find_if(centroid, table.columns.end(), [](const PropertyColumn& column) {
    return find_property(column.get_property()).needs_intensity;
  });
  std::for_each(table.columns.begin(), rest, append_column);
  const bool is_2d = metadata.shape.size() - (metadata.has_batch_axis() ? 1 : 0) == 2;
  if (metadata.georeference && is_2d && centroid != table.columns.end()) {
    const auto to_map = [&metadata, &row_indices = table.get("centroid-0"),
                         &column_indices = table.get("centroid-1")](std::size_t row) {
      return metadata.georeference->to_map({row_indices[row] + 0.5, column_indices[row] + 0.5});
    };
    columns.push_back(
        {{"x", formats::FieldType::real}, [to_map](std::size_t row) { return to_map(row).x; }});
    columns.push_back(
        {{"y", formats::FieldType::real}, [to_map](std::size_t row) { return to_map(row).y; }});
  }
  std::for_each(rest, table.columns.end(), append_column);
  return columns;
}

}  // namespace gridreach::cli::commands
