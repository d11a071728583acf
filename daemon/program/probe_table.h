// What a program's probes can see. instrument/pass/table.h gives the format that this is read from,
// and instrument/pass/probe.h explains the kinds and roles.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "execute/layout.h"

namespace ijon {

enum class Role : char {
  none = 0,  // it is merely in scope
  carried = 'c',
  counter = 'n',
  stored = 'w',
  switched = 's',
  left = 'l',
  right = 'r',
  outcome = 'o',
};

// A number that can be read at a probe.
struct Variable {
  std::string name;  // as "player->x". One that the source does not name starts with $
  std::string_view type_name;
  bool is_enumeration = false;
  Role role = Role::none;
  ijon_step step{};  // pushes its value

  [[nodiscard]] ijon_type type() const { return static_cast<ijon_type>(step.type); }
  [[nodiscard]] bool is_global() const { return step.operation == IJON_PUSH_GLOBAL; }
};

struct SourceFile {
  std::string name;  // as the compiler saw it
  std::string path;  // with the folder in which it ran
};

struct Probe {
  enum class Kind : char {
    loop = 'l',
    round = 'u',
    exit = 'x',
    selection = 's',
    equality = '=',
    inequality = '<',
  };

  struct Member {
    std::string_view suffix;
    std::string_view type_name;
    char kind = 's';
    std::uint64_t first_bit = 0;
    std::uint8_t bits = 0;
  };

  struct Binding {
    std::string_view prefix;
    const std::vector<Member>* members = nullptr;
    ijon_operation operation = IJON_PUSH_OPERAND;
    std::uint32_t source = 0;
  };

  struct Subject {
    Role role = Role::none;
    std::string_view name;
  };

  // Each name once: those of the function, and then the globals.
  [[nodiscard]] std::vector<Variable> variables() const;
  // The name, or number, that has the role; empty if there is none.
  [[nodiscard]] std::string_view subject(Role role) const;
  // An order for this probe, with no steps yet.
  [[nodiscard]] ijon_order order(std::uint32_t most_hits) const;
  // Inlining and unrolling make several probes of one place in the source.
  [[nodiscard]] bool is_copy_of(const Probe& other) const {
    return line == other.line && column == other.column && kind == other.kind &&
           function == other.function && file->path == other.file->path;
  }

  std::uint64_t unit = 0;
  std::uint32_t index = 0;  // in the unit
  Kind kind = Kind::loop;
  const SourceFile* file = nullptr;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string_view function;
  std::uint32_t function_line = 0;
  std::uint8_t operand_count = 0;
  std::vector<Binding> bindings;
  std::vector<Subject> subjects;
  const std::vector<Binding>* globals = nullptr;
};

// All that it returns points into it.
class ProbeTable {
 public:
  // `tables` are those of the segment. They may hold anything: what makes no sense is passed over.
  explicit ProbeTable(std::string tables);
  ProbeTable(const ProbeTable&) = delete;
  ProbeTable& operator=(const ProbeTable&) = delete;

  [[nodiscard]] const std::vector<Probe>& probes() const { return probes_; }

 private:
  class UnitReader;

  std::string text_;
  std::deque<SourceFile> files_;
  std::deque<std::vector<Probe::Member>> layouts_;
  std::deque<std::vector<Probe::Binding>> globals_;  // by unit
  std::vector<Probe> probes_;
};

// Why a program may have no probes, and what to do about it.
constexpr std::string_view no_probes_advice =
    "build it with ijon-cc, full debug information (-g) and a clang that ijon has a plugin for";

}  // namespace ijon
