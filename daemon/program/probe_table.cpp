#include "program/probe_table.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <unordered_set>

#include "support/text.h"

namespace ijon {
namespace {

// Returns the text up to the separator, and removes both.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// The fields of a line. One that is missing is empty, and one that is no number reads as too large.
class Fields {
 public:
  explicit Fields(std::string_view line) {
    for (std::string_view& field : fields_) field = take_until(line, '\t');
  }

  [[nodiscard]] std::string_view text(std::size_t index) const { return fields_.at(index); }
  [[nodiscard]] char letter(std::size_t index) const {
    return text(index).empty() ? '\0' : text(index)[0];
  }
  [[nodiscard]] std::uint32_t number(std::size_t index) const {
    return parse_number<std::uint32_t>(text(index)).value_or(UINT32_MAX);
  }

 private:
  std::array<std::string_view, 8> fields_;
};

// Has no bits if the member does not lie within the 64 that one step can read.
ijon_step step_of(const Probe::Binding& binding, const Probe::Member& member) {
  const bool is_in_memory = binding.operation != IJON_PUSH_OPERAND;
  const std::uint64_t shift = is_in_memory ? member.first_bit % 8 : member.first_bit;
  if (shift + member.bits > 64) return {};
  const ijon_type type = member.kind == 'r'   ? IJON_TYPE_REAL
                         : member.kind == 's' ? IJON_TYPE_SIGNED
                         // Most enumerations are unsigned, but a whole int may hold a negative one.
                         : member.kind == 'e' && member.bits >= 32 ? IJON_TYPE_SIGNED
                                                                   : IJON_TYPE_UNSIGNED;
  return {.operation = static_cast<std::uint8_t>(binding.operation),
          .type = static_cast<std::uint8_t>(type),
          .shift = static_cast<std::uint8_t>(shift),
          .bits = member.bits,
          .source = binding.source,
          .number = is_in_memory ? member.first_bit / 8 : 0};
}

}  // namespace

std::vector<Variable> Probe::variables() const {
  std::vector<Variable> found;
  std::unordered_set<std::string> names;
  for (const std::vector<Binding>* list : {&bindings, globals}) {
    for (const Binding& binding : *list) {
      for (const Member& member : *binding.members) {
        Variable variable{std::string(binding.prefix).append(member.suffix), member.type_name,
                          member.kind == 'e', Role::none, step_of(binding, member)};
        if (variable.step.bits == 0 || !names.insert(variable.name).second) continue;
        const auto subject = std::ranges::find(subjects, variable.name, &Subject::name);
        if (subject != subjects.end()) variable.role = subject->role;
        found.push_back(std::move(variable));
      }
    }
  }
  return found;
}

std::string_view Probe::subject(Role role) const {
  const auto found = std::ranges::find(subjects, role, &Subject::role);
  return found == subjects.end() ? "" : found->name;
}

ijon_order Probe::order(std::uint32_t most_hits) const {
  return {.unit = unit, .probe = index, .operand_count = operand_count, .most_hits = most_hits};
}

class ProbeTable::UnitReader {
 public:
  UnitReader(ProbeTable& table, std::uint64_t id)
      : table_(table),
        id_(id),
        first_file_(table.files_.size()),
        first_layout_(table.layouts_.size()),
        globals_(table.globals_.emplace_back()) {}

  // Returns false at a line that makes no sense, after which the numbering cannot be trusted.
  bool read(const Fields& line) {
    switch (line.letter(0)) {
      case 'F': add_file(line); return true;
      case 'L': table_.layouts_.emplace_back(); return true;
      case 'M': return add_member(line);
      case 'G': return bind(globals_, line, IJON_PUSH_GLOBAL, globals_.size());
      case 'P': return add_probe(line);
      case 'V':
        return probe_count_ > 0 && line.number(4) < table_.probes_.back().operand_count &&
               bind(table_.probes_.back().bindings, line,
                    line.letter(3) == 'a' ? IJON_PUSH_MEMORY : IJON_PUSH_OPERAND, line.number(4));
      case 'S':
        if (probe_count_ == 0) return false;
        table_.probes_.back().subjects.push_back({static_cast<Role>(line.letter(1)), line.text(2)});
        return true;
      default: return true;
    }
  }

 private:
  void add_file(const Fields& line) {
    const std::filesystem::path path = std::filesystem::path(line.text(2)) / line.text(1);
    table_.files_.push_back({std::string(line.text(1)), path.lexically_normal().string()});
  }

  bool add_member(const Fields& line) {
    if (table_.layouts_.size() == first_layout_ || line.number(5) > 64) return false;
    table_.layouts_.back().push_back({line.text(1), line.text(2), line.letter(3), line.number(4),
                                      static_cast<std::uint8_t>(line.number(5))});
    return true;
  }

  bool bind(std::vector<Probe::Binding>& bindings, const Fields& line, ijon_operation operation,
            std::size_t source) const {
    const std::size_t layout = first_layout_ + line.number(2);
    if (layout >= table_.layouts_.size()) return false;
    bindings.push_back(
        {line.text(1), &table_.layouts_[layout], operation, static_cast<std::uint32_t>(source)});
    return true;
  }

  bool add_probe(const Fields& line) {
    const std::size_t file = first_file_ + line.number(2);
    if (file >= table_.files_.size() || line.number(7) > IJON_MOST_OPERANDS) return false;
    table_.probes_.push_back({.unit = id_,
                              .index = probe_count_++,
                              .kind = static_cast<Probe::Kind>(line.letter(1)),
                              .file = &table_.files_[file],
                              .line = line.number(3),
                              .column = line.number(4),
                              .function = line.text(5),
                              .function_line = line.number(6),
                              .operand_count = static_cast<std::uint8_t>(line.number(7)),
                              .globals = &globals_});
    return true;
  }

  ProbeTable& table_;
  std::uint64_t id_;
  std::size_t first_file_;
  std::size_t first_layout_;
  std::vector<Probe::Binding>& globals_;
  std::uint32_t probe_count_ = 0;
};

ProbeTable::ProbeTable(std::string tables) : text_(std::move(tables)) {
  ijon_unit_header header{};
  for (std::string_view rest = text_; rest.size() >= sizeof header;) {
    std::memcpy(&header, rest.data(), sizeof header);
    rest.remove_prefix(sizeof header);
    if (header.size > rest.size()) break;
    UnitReader reader(*this, header.id);
    for (std::string_view lines = rest.substr(0, header.size); !lines.empty();) {
      if (!reader.read(Fields(take_until(lines, '\n')))) break;
    }
    rest.remove_prefix(std::min<std::size_t>((header.size + 7) / 8 * 8, rest.size()));
  }
}

}  // namespace ijon
