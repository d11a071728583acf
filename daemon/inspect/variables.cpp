#include "inspect/variables.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "execute/site.h"
#include "program/locating.h"
#include "program/variables.h"
#include "program/watch.h"
#include "replay/replayer.h"
#include "store/slot_json.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

constexpr std::size_t most_distinct_values = 100'000;
constexpr std::uint32_t most_hits_in_a_run = 1 << 14;

// The values of one variable.
class VariableTally {
 public:
  explicit VariableTally(Variable variable) : variable_(std::move(variable)) {}

  [[nodiscard]] const Variable& variable() const { return variable_; }

  void add(std::uint64_t word) {
    const auto number = [&](std::uint64_t it) { return number_of(it, variable_.type); };
    if (std::isnan(number(word))) return;
    if (values_.empty() || number(word) < number(least_)) least_ = word;
    if (values_.empty() || number(word) > number(most_)) most_ = word;
    if (values_.size() < most_distinct_values) values_.insert(word);
  }

  [[nodiscard]] VariableListing::Row row() const {
    const Site site{.types = static_cast<std::uint8_t>(variable_.type)};
    const auto text = [&](std::uint64_t word) {
      return values_.empty() ? "" : site.slot_text(word);
    };
    return {variable_.name, std::string(variable_.type_name), values_.size(), text(least_),
            text(most_)};
  }

 private:
  Variable variable_;
  std::set<std::uint64_t> values_;
  std::uint64_t least_ = 0;
  std::uint64_t most_ = 0;
};

void watch_probe(const Probe& probe, Watch& watch, std::vector<VariableTally>& tallies) {
  std::vector<Watch::Item> items;
  for (const Variable& variable : variables_of(probe)) {
    if (variable.role == Role::outcome) continue;
    auto tally = std::ranges::find_if(
        tallies, [&](const VariableTally& it) { return it.variable().name == variable.name; });
    if (tally == tallies.end()) tally = tallies.emplace(tally, variable);
    if (tally->variable().type != variable.type) continue;
    items.push_back({variable.steps, static_cast<std::uint32_t>(tally - tallies.begin())});
  }
  watch.add(probe, items);
}

// A library that the program loads as it runs shows its probes only then.
bool has_file(const ProbeTable& table, const std::string& file) {
  return std::ranges::any_of(table.probes(), [&, last = static_cast<const SourceFile*>(nullptr)](
                                                 const Probe& probe) mutable {
    return std::exchange(last, probe.file) != probe.file && is_same_file(probe.file->path, file);
  });
}

}  // namespace

VariableListing list_variables(const StoredTarget& target, const std::string& place,
                               Progress& progress) {
  const PlacedAnnotation wanted = parse_file_and_line(place);
  const std::vector<InputFile> files = target.inputs({Subfolder::queue, Subfolder::max});
  const std::vector<ByteView> inputs = views_of(files);
  SearchSettings settings = target.settings;
  settings.annotations = true;
  Replayer replayer(settings, {.probe_tables = true});
  const auto read_table = [&] {
    return std::make_unique<ProbeTable>(std::string(replayer.executor().probe_tables()));
  };
  std::unique_ptr<ProbeTable> table = read_table();
  if (!has_file(*table, wanted.file)) {
    replayer.run_each(inputs, [](std::size_t, const Run&) {});
    table = read_table();
  }

  const std::vector<const Probe*> probes = probes_near(*table, wanted.file, wanted.line);
  const Probe& nearest = *probes.front();
  VariableListing listing{nearest.file->name, nearest.line, std::string(nearest.function)};
  if (nearest.line != wanted.line) {
    listing.note = "line " + std::to_string(wanted.line) +
                   " has no probe; the nearest is at line " + std::to_string(nearest.line);
  }
  Watch watch(most_hits_in_a_run);
  std::vector<VariableTally> tallies;
  std::set<std::uint32_t> other_lines;
  for (const Probe* probe : probes) {
    if (probe->line == nearest.line) {
      watch_probe(*probe, watch, tallies);
    } else {
      other_lines.insert(probe->line);
    }
  }
  watch.leave_out_unwritten(*table);
  replayer.executor().set_probe_orders(watch.orders());
  replayer.run_each(inputs, [&](std::size_t index, const Run& run) {
    progress.show("reading variables", index, inputs.size());
    watch.each_value(run, [&](std::uint32_t number, std::uint64_t value, std::uint32_t) {
      tallies[number].add(value);
    });
  });
  for (const VariableTally& tally : tallies) listing.rows.push_back(tally.row());
  listing.other_lines.assign(other_lines.begin(), other_lines.end());
  return listing;
}

std::string variables_text(const VariableListing& listing) {
  std::vector<std::array<std::string, 4>> rows{{"name", "type", "distinct", "values"}};
  for (const VariableListing::Row& row : listing.rows) {
    const std::string range = row.distinct > 1 ? row.least + " to " + row.most : row.least;
    rows.push_back({printable(row.name), printable(row.type),
                    std::to_string(row.distinct) + (row.distinct < most_distinct_values ? "" : "+"),
                    row.distinct == 0 ? "none yet" : range});
  }
  std::array<std::size_t, 3> widths{};
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < widths.size(); column++) {
      widths.at(column) = std::max(widths.at(column), columns(row.at(column)));
    }
  }
  std::string text =
      printable(listing.file + ":" + std::to_string(listing.line) + " in " + listing.function +
                (listing.note.empty() ? "" : " (" + listing.note + ")")) +
      "\n";
  for (const auto& row : rows) {
    text += "  " + align_left(row[0], widths[0]) + "  " + align_left(row[1], widths[1]) + "  " +
            align_right(row[2], widths[2]) + "  " + row[3] + "\n";
  }
  std::vector<std::string> lines;
  lines.reserve(listing.other_lines.size());
  for (const std::uint32_t line : listing.other_lines) lines.push_back(std::to_string(line));
  return text + (lines.empty() ? "" : "other lines with probes: " + join(lines, ", ") + "\n");
}

std::string variables_json(const VariableListing& listing) {
  const auto number = [](const std::string& text) {
    return text.empty() ? Json{} : slot_value_json(text);
  };
  Json variables = Json::array();
  for (const VariableListing::Row& row : listing.rows) {
    variables.push_back({{"name", row.name},
                         {"type", row.type},
                         {"distinct", row.distinct},
                         {"least", number(row.least)},
                         {"most", number(row.most)}});
  }
  return json_listing({{"file", listing.file},
                       {"line", listing.line},
                       {"function", listing.function},
                       {"note", listing.note},
                       {"other_lines", listing.other_lines},
                       {"variables", std::move(variables)}});
}

}  // namespace ijon
