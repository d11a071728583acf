// Where a program's probes are, and what they can see. instrument/pass/table.h gives the format
// that this is read from, and instrument/pass/probes/probe.h explains the kinds and roles.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "execute/layout.h"
#include "model/placed_annotation.h"

namespace ijon {

enum class Role : char {
  none = 0,  // it is merely in scope
  carried = 'c',
  counter = 'n',
  stored = 'w',
  switched = 's',
  compared = 'l',
  outcome = 'o',
  tested = 't',
  guarding = 'g',
};

struct SourceFile {
  std::string name;  // as the compiler saw it
  std::string path;  // with the folder in which it ran
};

// One object file.
struct ProbeUnit {
  struct Member {
    std::string_view suffix;
    std::string_view type_name;
    char kind = 's';
    std::string_view formula;
    std::uint32_t pointee = UINT32_MAX;  // a layout
    std::string_view owners;
  };

  // A variable, or a stretch of one.
  struct Binding {
    std::string_view name;
    const ProbeUnit* unit = nullptr;  // whose layouts and globals are meant
    std::uint32_t layout = 0;
    std::uint64_t first_bit = 0;
    std::uint64_t bits = 0;
    std::uint64_t origin = 0;
    ijon_operation operation = IJON_PUSH_OPERAND;
    std::uint32_t source = 0;
    std::int64_t scale = 0;
    std::int64_t base = 0;
    // Where a global is defined.
    const SourceFile* file = nullptr;
    std::uint32_t line = 0;
    std::string_view scopes;
  };

  std::uint64_t id = 0;
  std::vector<std::vector<Member>> layouts;
  std::vector<Binding> globals;  // its own, and then those of other units that it uses
};

struct Probe {
  enum class Kind : char {
    loop = 'l',
    round = 'u',
    exit = 'x',
    selection = 's',
    branch = 'b',
    limit = 'v',
    fresh = 'f'
  };

  struct Subject {
    Role role = Role::none;
    std::string_view name;
  };

  // A comparison in a branch's condition. Each side is a variable's name or a number.
  struct Part {
    std::string left;
    std::string relation;
    std::string right;
    std::uint32_t line = 0;
  };

  // An order for this probe, with no steps yet.
  [[nodiscard]] ijon_order order(std::uint32_t most_hits) const;
  // The annotation with that text, here.
  [[nodiscard]] PlacedAnnotation annotation(std::string text) const;
  // Inlining and unrolling make several probes of one place in the source. They have one key.
  [[nodiscard]] auto key() const {
    return std::tuple(line, column, kind, function, std::string_view(file->path));
  }

  const ProbeUnit* unit = nullptr;
  std::uint32_t index = 0;  // in the unit
  Kind kind = Kind::loop;
  const SourceFile* file = nullptr;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string_view function;
  std::uint32_t function_line = 0;
  std::uint8_t operand_count = 0;
  std::string_view scopes;
  std::vector<ProbeUnit::Binding> bindings;
  std::vector<Subject> subjects;
  std::vector<Part> parts;
  bool outcome_of_parts = true;                   // the branch's, when they all hold
  std::array<bool, 2> leads_to_code{true, true};  // when they do not, and when they do
};

// All that it returns points into it.
class ProbeTable {
 public:
  // `tables` are those of the segment. They may hold anything: what makes no sense is passed over.
  explicit ProbeTable(std::string tables);
  ProbeTable(const ProbeTable&) = delete;
  ProbeTable& operator=(const ProbeTable&) = delete;

  [[nodiscard]] const std::vector<Probe>& probes() const { return probes_; }
  // Those of the kind `fresh`, which are not among the others.
  [[nodiscard]] const std::vector<Probe>& fresh_probes() const { return fresh_probes_; }
  // The stems of the variables that one with this stem is computed from, or assigned under.
  [[nodiscard]] const std::set<std::string_view>& sources_of(std::string_view stem) const;
  [[nodiscard]] std::size_t text_size() const { return text_.size(); }

 private:
  class UnitReader;

  std::string text_;
  std::deque<SourceFile> files_;
  std::deque<ProbeUnit> units_;
  std::vector<Probe> probes_;
  std::vector<Probe> fresh_probes_;
  std::map<std::string_view, std::set<std::string_view>> sources_;
};

// Why a program may have no probes, and what to do about it.
constexpr std::string_view no_probes_advice =
    "build it with ijon-cc, full debug information (-g) and a clang that ijon has a plugin for";

}  // namespace ijon
