#include "app/json.hpp"

#include "app/terminal.hpp"

namespace gridreach::cli::app {

Json to_json_number(const Value& value, DType dtype) {
  std::string text = support::format_number(value, dtype);
  if (std::isinf(value.to_double())) return text;  // JSON has no such number.
  return std::visit([](auto number) { return Json(number); },
                    support::parse_number(text).value_or(value).number());
}

std::string format_json(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

void print_json(const Json& object) { print_raw(format_json(object) + '\n'); }

}  // namespace gridreach::cli::app
