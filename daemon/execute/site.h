// An annotation's site, and how to read its numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "execute/layout.h"

namespace ijon {

struct Site {
  std::uint64_t id = 0;  // the same in every build that has it in the same place
  std::string file;
  std::uint32_t line = 0;
  ijon_kind kind = IJON_KIND_EDGE;
  std::uint8_t types = 0;  // as in ijon_site
  std::string annotation;  // its text, if it was put on probes and is not in the source

  // Its records are cells: values that count as coverage.
  [[nodiscard]] bool is_map() const { return kind >= IJON_KIND_SET && kind <= IJON_KIND_BITS; }
  // Its records are slots.
  [[nodiscard]] bool is_goal() const {
    return kind >= IJON_KIND_MAX && kind <= IJON_KIND_MAX_UNTIL;
  }
  // Its records are edges: it is site 0, or changes the virtual state.
  [[nodiscard]] bool has_edges() const { return !is_map() && !is_goal(); }
  // How often a record occurred counts, and not only that it did.
  [[nodiscard]] bool counts_hits() const { return kind == IJON_KIND_INC || has_edges(); }

  [[nodiscard]] std::string_view kind_name() const;  // "SET", "MAX", ...
  [[nodiscard]] std::string place() const;           // "FILE:LINE"

  // A slot's key and value in the user's own numbers. See SlotSummary for the form.
  [[nodiscard]] std::string slot_text(std::uint64_t key) const;
  [[nodiscard]] std::string value_text(std::uint64_t ordered) const;
};

}  // namespace ijon
