// The numbers that can be read at a probe, and the steps that read them.
#pragma once

#include <optional>

#include "program/probe_table.h"

namespace ijon {

struct Variable {
  std::string
      name;  // as "player->x" or "queue_.size()". One that the source does not name starts with $
  std::string_view type_name;
  ijon_type type = IJON_TYPE_SIGNED;
  bool is_enumeration = false;
  bool is_pointer = false;  // it reads as 1, or as 0 if it is null
  Role role = Role::none;
  std::size_t pointers = 0;           // that are followed to get to it
  std::vector<ijon_step> steps;       // they push its value
  std::string_view why_out_of_reach;  // of the source at the probe, as "is private"; or empty
};

// Each name once: those of the function, then the globals, and then what lies behind pointers, the
// nearest first and up to a limit.
[[nodiscard]] std::vector<Variable> variables_of(const Probe& probe);
// This has no limit, and takes `*x` or `x->` for an optional's `x.value()`.
[[nodiscard]] std::optional<Variable> find_variable(const Probe& probe, std::string_view name);

}  // namespace ijon
