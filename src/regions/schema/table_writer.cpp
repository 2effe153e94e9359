#include "regions/schema/table_writer.hpp"

#include <algorithm>
#include <format>
#include <type_traits>
#include <utility>
#include <variant>

#include "core/base/parallel.hpp"
#include "gridreach/error.hpp"
#include "regions/schema/property.hpp"

namespace gridreach {
namespace regions {
namespace {

template <class Values>
inline constexpr bool is_grid = std::is_same_v<std::remove_cvref_t<Values>, Grid>;

/// "name-0-0", "name-0-1" and so on, in row-major order.
std::string make_column_name(std::string_view property, const Shape& shape, std::int64_t position) {
  std::string name(property);
  const Strides steps = row_major(shape);
  for (int axis = 0; axis < shape.size(); ++axis) {
    name.append("-").append(std::to_string(position / steps[axis] % shape[axis]));
  }
  return name;
}

decltype(PropertyColumn::values) make_values(ColumnType type, DType value_dtype,
                                             std::size_t row_count) {
  const auto reserve = [&]<class T>(T) {
    std::vector<T> values;
    base::reserve_huge_pages(values, row_count);
    return values;
  };
  if (type == ColumnType::real) return reserve(double{});
  if (type == ColumnType::integer) return reserve(std::int64_t{});
  if (type == ColumnType::label) return reserve(std::uint64_t{});
  return Grid(value_dtype, {static_cast<std::int64_t>(row_count)});
}

void* get_address(PropertyColumn& column, std::size_t row) {
  return std::visit(
      [&](auto& values) -> void* {
        if constexpr (is_grid<decltype(values)>) {
          return values.span().slice(0, static_cast<std::int64_t>(row), 0).data;
        } else {
          return values.data() + row;
        }
      },
      column.values);
}

template <class T>
void permute_column(T* column, std::span<const std::int64_t> labels) {
  base::Buffer<T> copy(labels.size());
  std::copy_n(column, copy.size(), copy.data());
  const T* next = copy.data();
  base::for_each_cancellable(labels, [&](std::int64_t label) { column[label - 1] = *next++; });
}

}  // namespace

TableWriter::TableWriter(const Schema& schema, const MeasureContext& context, std::size_t row_count)
    : schema_(&schema), context_(&context), row_count_(row_count), first_columns_{0} {
  for (const Property* property : schema.get_properties()) {
    const Shape shape = property->get_shape(context);
    const std::int64_t count = cell_count(shape);
    for (std::int64_t position = 0; position < count; ++position) {
      columns_.push_back({make_column_name(property->name, shape, position),
                          make_values(property->type, context.value_dtype, row_count)});
    }
    first_columns_.push_back(columns_.size());
  }
}

void TableWriter::resize_columns(std::size_t size) {
  const bool is_long = size > allocated_count_ + base::cancellation_interval;
  for (PropertyColumn& column : columns_) {
    std::visit(
        [&](auto& values) {
          if constexpr (!is_grid<decltype(values)>) values.resize(size);
        },
        column.values);
    if (is_long) base::check_cancellation();
  }
  allocated_count_ = size;
}

void TableWriter::write_block(const RegionBlock& block, std::size_t first_row) {
  if (block.count == 0) return;
  if (allocated_count_ < first_row + block.count) resize_columns(first_row + block.count);
  std::vector<void*> addresses(columns_.size());
  std::ranges::transform(columns_, addresses.begin(),
                         [&](PropertyColumn& column) { return get_address(column, first_row); });
  const std::span<const Property* const> properties = schema_->get_properties();
  for (std::size_t index = 0; index < properties.size(); ++index) {
    const Property& property = *properties[index];
    const int channel_count = property.is_per_channel() ? context_->channel_count : 1;
    const auto stride = static_cast<std::size_t>(channel_count);
    const std::size_t first = first_columns_[index];
    const std::size_t component_count = (first_columns_[index + 1] - first) / stride;
    for (int channel = 0; channel < channel_count; ++channel) {
      property.finalize({block, *schema_, *context_, channel, &addresses[first] + channel,
                         component_count, stride});
    }
  }
}

void TableWriter::write_rows(std::span<const Slot* const> rows, std::uint64_t first_label) {
  RegionBlock block;
  for (std::size_t first = 0; first < rows.size(); first += block.count) {
    block.count = std::min(RegionBlock::capacity, rows.size() - first);
    block.first_label = first_label + first;
    for (std::size_t i = 0; i < block.count; ++i) block.set_row(i, rows[first + i]);
    write_block(block, first);
  }
}

void TableWriter::permute_rows(std::span<const std::int64_t> labels) {
  for (PropertyColumn& column : columns_) {
    if (column.name == "label") continue;
    dispatch(column.get_view().dtype,
             [&]<class T>(T) { permute_column(static_cast<T*>(get_address(column, 0)), labels); });
  }
}

RegionTable TableWriter::finish() && {
  RegionTable table;
  table.columns = std::move(columns_);
  return table;
}

std::vector<std::string> select_properties(const MeasureOptions& extras,
                                           const MeasureRequest& request, bool has_labels) {
  if (!extras.properties.empty()) {
    if (!has_labels && std::ranges::contains(extras.properties, "label")) {
      throw ArgumentError("properties",
                          "label depends on cells that are not read yet; use first_cell");
    }
    return extras.properties;
  }
  if (request.has_channel_axis) {
    throw ArgumentError("intensity", "a channel axis needs a list of properties");
  }
  const bool has_spacing = !extras.spacing.empty(), has_intensity = request.channel_count > 0;
  std::vector<std::string> names = get_default_properties(has_spacing, has_intensity);
  if (!has_labels) std::erase(names, "label");
  names.emplace_back("first_cell");
  if (has_intensity) names.emplace_back("samples");
  if (extras.rim) names.emplace_back("rim");
  if (extras.rim && has_spacing) names.emplace_back("rim_length");
  return names;
}

RegionTable fill_members(RegionTable table, const MeasureOptions& extras) {
  if (!extras.properties.empty()) return table;
  for (PropertyColumn& column : std::exchange(table.columns, {})) {
    const auto move_to = [&]<class Member>(std::string_view name, Member& member) {
      if (column.name == name) member = std::get<Member>(std::move(column.values));
    };
    const auto append_to = [&]<class Member>(std::string_view name, std::vector<Member>& group) {
      if (column.get_property() == name)
        group.push_back(std::get<Member>(std::move(column.values)));
    };
    move_to("label", table.label);
    move_to("first_cell", table.first_cell);
    move_to("value", table.value);
    move_to("size", table.size);
    move_to("perimeter", table.perimeter);
    append_to("bbox", table.bbox);
    append_to("centroid", table.centroid);
    move_to("area", table.area);
    move_to("edge_length", table.edge_length);
    move_to("rim", table.rim);
    move_to("rim_length", table.rim_length);
    move_to("min", table.min);
    move_to("mean", table.mean);
    move_to("max", table.max);
    move_to("samples", table.samples);
  }
  return table;
}

}  // namespace regions

AnyGridView PropertyColumn::get_view() const {
  return std::visit(
      []<class Values>(const Values& numbers) -> AnyGridView {
        if constexpr (regions::is_grid<Values>) {
          return numbers.view();
        } else {
          return {numbers.data(), dtype_of<typename Values::value_type>(), {std::ssize(numbers)}};
        }
      },
      values);
}

double PropertyColumn::to_double(std::size_t row) const {
  return std::visit(
      [&]<class Values>(const Values& numbers) {
        if constexpr (regions::is_grid<Values>) {
          return value_at(numbers, static_cast<std::int64_t>(row)).to_double();
        } else {
          return static_cast<double>(numbers[row]);
        }
      },
      values);
}

std::size_t RegionTable::rows() const {
  return columns.empty() ? size.size() : static_cast<std::size_t>(columns[0].get_view().shape[0]);
}

const PropertyColumn& RegionTable::get_column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &PropertyColumn::name);
  if (found == columns.end()) {
    throw ArgumentError("name", std::format("the table has no column '{}'", name));
  }
  return *found;
}

}  // namespace gridreach
