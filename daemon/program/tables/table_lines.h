// Reads the tables that the compiler pass writes, as instrument/pass/lines.h describes them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace ijon {

// A table may hold anything, so a field that is missing reads as empty.
class TableLine {
 public:
  // Takes the first line off the text.
  explicit TableLine(std::string_view& text);

  [[nodiscard]] char letter() const { return letter_; }
  [[nodiscard]] std::span<const std::string_view> fields() const { return fields_; }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return index < fields_.size() ? fields_[index] : "";
  }
  [[nodiscard]] char letter(std::size_t index) const {
    return (*this)[index].empty() ? '\0' : (*this)[index][0];
  }
  [[nodiscard]] std::uint32_t number(std::size_t index, std::uint32_t otherwise = 0) const {
    return parse_number<std::uint32_t>((*this)[index]).value_or(otherwise);
  }

 private:
  char letter_ = 0;
  std::vector<std::string_view> fields_;
};

// The items of a list within a field.
[[nodiscard]] std::vector<std::string_view> parts_of(std::string_view text, char separator = ' ');

}  // namespace ijon
