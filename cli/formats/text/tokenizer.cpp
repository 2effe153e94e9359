#include "formats/text/tokenizer.hpp"

#include <iconv.h>

#include <algorithm>
#include <bit>

namespace gridreach::cli::formats {
namespace {

constexpr bool is_line_terminator(char c) { return c == '\n' || c == '\r'; }

bool is_ascii(std::string_view text) {
  char bits = 0;  // Without an early exit, the loop is vectorized.
  for (const char c : text) bits |= c;
  return (bits & 0x80) == 0;
}

}  // namespace

std::string_view decode_text(std::string_view bytes, std::string_view file_name,
                             const std::optional<std::string>& encoding, std::string& storage) {
  if (!encoding && is_ascii(bytes)) return bytes;
  const std::string source = encoding.value_or("UTF-8");
  iconv_t converter = iconv_open("UTF-8", source.c_str());
  if (std::bit_cast<std::intptr_t>(converter) == -1) {
    support::fail("--encoding: {} is unknown; 'iconv -l' lists the names",
                  support::quote_excerpt(source));
  }
  char* input = const_cast<char*>(bytes.data());
  std::size_t input_left = bytes.size();
  constexpr std::size_t max_expansion = 4;
  storage.resize_and_overwrite(max_expansion * bytes.size(), [&](char* output, std::size_t size) {
    std::size_t output_left = size;
    iconv(converter, &input, &input_left, &output, &output_left);
    return size - output_left;
  });
  iconv_close(converter);
  if (input_left > 0) {
    fail_at(file_name, std::ranges::count(storage, '\n') + 1,
            "the text is not {}; name its encoding with --encoding, such as cp1252 or utf-16",
            source);
  }
  return without_byte_order_mark(storage);
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string_view trim_separators(std::string_view text) {
  while (!text.empty() && is_separator(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_separator(text.front())) text.remove_prefix(1);
  return text;
}

std::string_view take_character(std::string_view& text) {
  std::size_t length = 1;
  while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
  const std::string_view character = text.substr(0, length);
  text.remove_prefix(character.size());
  return character;
}

LineReader::LineReader(std::string_view text) : remaining_(without_byte_order_mark(text)) {
  const std::string_view first_line = remaining_.substr(0, remaining_.find('\n'));
  if (support::trim_whitespace(first_line).contains('\r')) terminator_ = '\r';
}

std::optional<Line> LineReader::read_line() {
  if (remaining_.empty()) return std::nullopt;
  std::string_view text = remaining_.substr(0, remaining_.find(terminator_));
  remaining_.remove_prefix(std::min(text.size() + 1, remaining_.size()));
  while (!text.empty() && is_line_terminator(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_line_terminator(text.front())) text.remove_prefix(1);
  return Line{text, ++line_number_};
}

bool Tokenizer::is_field_end(char c) const {
  return c == separator_ || is_line_terminator(c) || (separator_ == blanks && c == '\t') ||
         (separator_ == any_separator && is_separator(c));
}

void Tokenizer::skip_padding(std::string_view& text) const {
  const auto is_padding = [&](char c) {
    return separator_ == any_separator ? is_separator(c)
                                       : c == ' ' || (c == '\t' && separator_ != '\t');
  };
  while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
}

std::string_view Tokenizer::take_unquoted(std::string_view& text) const {
  std::size_t length = 0;
  while (length < text.size() && !is_field_end(text[length])) ++length;
  std::string_view field = text.substr(0, length);
  text.remove_prefix(length);
  while (!field.empty() && is_blank(field.back())) field.remove_suffix(1);
  return field;
}

bool Tokenizer::add_quoted(std::string_view& text) {
  std::string& field = unescaped_.emplace_back();
  std::size_t index = 1;
  for (; index < text.size(); ++index) {
    const bool is_escape = text[index] == '"' || (text[index] == '\\' && separator_ == blanks);
    if (is_escape && text.substr(index + 1).starts_with('"')) {
      ++index;
    } else if (text[index] == '"') {
      break;
    }
    field += text[index];
  }
  if (index == text.size()) return false;
  text.remove_prefix(index + 1);
  const std::string_view suffix = take_unquoted(text);
  // A stray quote that a later row's quote appears to close would merge the rows between them.
  if (!suffix.empty() && std::ranges::any_of(field, is_line_terminator)) return false;
  field += suffix;
  tokens_.push_back({support::trim_whitespace(field), true});
  return true;
}

std::optional<std::span<const Token>> Tokenizer::take_record(std::string_view& text) {
  tokens_.clear();
  unescaped_.clear();
  const auto is_at_end = [&] { return text.empty() || is_line_terminator(text.front()); };
  const bool merges_separators = separator_ == blanks || separator_ == any_separator;
  while (separator_ == no_separator && !is_at_end()) tokens_.push_back({take_character(text)});
  while (separator_ != no_separator) {
    skip_padding(text);
    if (merges_separators && is_at_end()) break;
    if (!text.starts_with('"')) {
      tokens_.push_back({take_unquoted(text)});
    } else if (!add_quoted(text)) {
      return std::nullopt;
    }
    if (is_at_end()) break;
    text.remove_prefix(1);
  }
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return tokens_;
}

}  // namespace gridreach::cli::formats
