#include "program/probe_table.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "program/tables/table_lines.h"

namespace ijon {

ijon_order Probe::order(std::uint32_t most_hits) const {
  return {.unit = unit->id, .probe = index, .operand_count = operand_count, .most_hits = most_hits};
}

PlacedAnnotation Probe::annotation(std::string text) const {
  return {.file = file->name,
          .line = line,
          .text = std::move(text),
          .column = column,
          .function = std::string(function),
          .function_line = function_line};
}

class ProbeTable::UnitReader {
 public:
  UnitReader(ProbeTable& table, std::uint64_t id)
      : table_(table),
        unit_(table.units_.emplace_back(ProbeUnit{id})),
        first_file_(table.files_.size()) {}

  // Returns false at a line that makes no sense, after which the numbering cannot be trusted.
  bool read(const TableLine& line) {
    switch (line.letter()) {
      case 'F': add_file(line); return true;
      case 'L': unit_.layouts.emplace_back(); return true;
      case 'M': return add_member(line);
      case 'G': add_global(line); return true;
      case 'X': outside_names_.push_back(line[0]); return true;
      case 'D':
        for (const std::string_view stem : parts_of(line[1])) table_.sources_[line[0]].insert(stem);
        return true;
      case 'P': return add_probe(line);
      default: return probe_count_ == 0 || read_about(table_.probes_.back(), line);
    }
  }

  [[nodiscard]] const ProbeUnit& unit() const { return unit_; }

  void add_outside_globals(const std::map<std::string_view, ProbeUnit::Binding>& all) {
    for (const std::string_view name : outside_names_) {
      if (const auto found = all.find(name); found != all.end())
        unit_.globals.push_back(found->second);
    }
  }

 private:
  void add_file(const TableLine& line) {
    const std::filesystem::path path = std::filesystem::path(line[1]) / line[0];
    table_.files_.push_back({std::string(line[0]), path.lexically_normal().string()});
  }

  [[nodiscard]] const SourceFile* file_numbered(std::size_t number) const {
    return first_file_ + number < table_.files_.size() ? &table_.files_[first_file_ + number]
                                                       : nullptr;
  }

  bool add_member(const TableLine& line) {
    if (unit_.layouts.empty()) return false;
    unit_.layouts.back().push_back(
        {line[0], line[1], line.letter(2), line[3], line.number(4, UINT32_MAX), line[5]});
    return true;
  }

  [[nodiscard]] ProbeUnit::Binding binding(const TableLine& line, ijon_operation operation,
                                           std::size_t source) const {
    return {line[0],
            &unit_,
            line.number(1, UINT32_MAX),
            line.number(2),
            line.number(3),
            line.number(4),
            operation,
            static_cast<std::uint32_t>(source)};
  }

  void add_global(const TableLine& line) {
    ProbeUnit::Binding global = binding(line, IJON_PUSH_GLOBAL, unit_.globals.size());
    global.scale = parse_number<std::int64_t>(line[5]).value_or(0);
    global.base = parse_number<std::int64_t>(line[6]).value_or(0);
    global.file = file_numbered(line.number(7, UINT32_MAX));
    global.line = line.number(8);
    global.scopes = line[9];
    unit_.globals.push_back(global);
  }

  bool add_probe(const TableLine& line) {
    const SourceFile* file = file_numbered(line.number(1, UINT32_MAX));
    if (file == nullptr || line.number(6) > IJON_MOST_OPERANDS) return false;
    table_.probes_.push_back({.unit = &unit_,
                              .index = probe_count_++,
                              .kind = static_cast<Probe::Kind>(line.letter(0)),
                              .file = file,
                              .line = line.number(2),
                              .column = line.number(3),
                              .function = line[4],
                              .function_line = line.number(5),
                              .operand_count = static_cast<std::uint8_t>(line.number(6)),
                              .scopes = line[7]});
    return true;
  }

  bool read_about(Probe& probe, const TableLine& line) const {
    if (line.letter() == 'S')
      probe.subjects.push_back({static_cast<Role>(line.letter(0)), line[1]});
    if (line.letter() == 'C') {
      probe.parts.push_back(
          {std::string(line[0]), std::string(line[1]), std::string(line[2]), line.number(3)});
      probe.outcome_of_parts = line.number(4) != 0;
    }
    if (line.letter() == 'W') probe.leads_to_code = {line.number(0) != 0, line.number(1) != 0};
    if (line.letter() != 'V') return true;
    if (line.number(6) >= probe.operand_count) return false;
    probe.bindings.push_back(binding(
        line, line.letter(5) == 'a' ? IJON_PUSH_MEMORY : IJON_PUSH_OPERAND, line.number(6)));
    return true;
  }

  ProbeTable& table_;
  ProbeUnit& unit_;
  std::size_t first_file_;
  std::uint32_t probe_count_ = 0;
  std::vector<std::string_view> outside_names_;
};

ProbeTable::ProbeTable(std::string tables) : text_(std::move(tables)) {
  std::deque<UnitReader> readers;
  std::map<std::string_view, ProbeUnit::Binding> globals;
  ijon_unit_header header{};
  for (std::string_view rest = text_; rest.size() >= sizeof header;) {
    std::memcpy(&header, rest.data(), sizeof header);
    rest.remove_prefix(sizeof header);
    if (header.size > rest.size()) break;
    UnitReader& reader = readers.emplace_back(*this, header.id);
    for (std::string_view lines = rest.substr(0, header.size); !lines.empty();) {
      if (!reader.read(TableLine(lines))) break;
    }
    for (const ProbeUnit::Binding& global : reader.unit().globals) {
      // A name that two files have is a static's in one of them, and could be taken for the other.
      const auto [known, is_new] = globals.emplace(global.name, global);
      if (!is_new) known->second.layout = UINT32_MAX;
    }
    rest.remove_prefix(std::min<std::size_t>((header.size + 7) / 8 * 8, rest.size()));
  }
  for (UnitReader& reader : readers) reader.add_outside_globals(globals);
  const auto is_fresh = [](const Probe& probe) { return probe.kind == Probe::Kind::fresh; };
  std::ranges::copy_if(probes_, std::back_inserter(fresh_probes_), is_fresh);
  std::erase_if(probes_, is_fresh);
}

const std::set<std::string_view>& ProbeTable::sources_of(std::string_view stem) const {
  static const std::set<std::string_view> none;
  const auto found = sources_.find(stem);
  return found == sources_.end() ? none : found->second;
}

}  // namespace ijon
