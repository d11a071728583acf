#include "program/locating.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

constexpr std::size_t most_names_in_a_message = 30;
// An automatic annotation ignores a run's later hits, so that it cannot make a long run much
// slower.
constexpr std::uint32_t most_automatic_hits = 1 << 14;

// The part of a path that does not depend on the folder it was written from: "../src/./maze.c"
// gives "/src/maze.c".
std::string tail_of(const std::string& file) {
  std::string tail;
  for (const auto& part : std::filesystem::path{file}.lexically_normal().relative_path()) {
    if (part != "..") tail += "/" + part.string();
  }
  return tail;
}

std::int64_t distance(std::int64_t one, std::int64_t other) { return std::abs(one - other); }

std::string path_named(const ProbeTable& table, const std::string& file) {
  std::set<std::string_view> paths;
  for (const Probe& probe : table.probes()) paths.insert(probe.file->path);
  if (paths.empty()) throw Failure{"this program has no probes; " + std::string(no_probes_advice)};
  std::vector<std::string> matches;
  std::vector<std::string> names;
  for (const std::string_view path : paths) {
    if (is_same_file(std::string(path), file)) matches.emplace_back(path);
    names.push_back(std::filesystem::path(path).filename());
  }
  if (matches.size() > 1) throw Failure{file + " could be " + join(matches, " or ")};
  if (matches.empty()) {
    throw Failure{"no file with probes is called " + file + "; did you mean " +
                  nearest(std::filesystem::path(file).filename().string(), names) + "?"};
  }
  return matches.front();
}

// The function that starts last before the line, which a lambda above the line does only if it has
// a probe at or below it. Failing that, the first.
std::uint32_t start_of_function_at(const std::vector<const Probe*>& probes, std::uint32_t line) {
  std::map<std::uint32_t, std::uint32_t> last_lines;
  for (const Probe* probe : probes) {
    std::uint32_t& last = last_lines[probe->function_line];
    last = std::max(last, probe->line);
  }
  const auto rank = [&](const auto& function) {
    const bool has_begun = function.first <= line;
    return std::tuple(!has_begun, function.second < line, distance(function.first, line));
  };
  return std::ranges::min_element(last_lines, {}, rank)->first;
}

std::vector<const Probe*> probes_in_function(const ProbeTable& table,
                                             const PlacedAnnotation& annotation) {
  std::vector<const Probe*> probes;
  for (const Probe& probe : table.probes()) {
    if (probe.function == annotation.function && is_same_file(probe.file->name, annotation.file)) {
      probes.push_back(&probe);
    }
  }
  if (probes.empty()) throw Failure{"there is no probe in " + annotation.function};
  const std::int64_t offset = std::int64_t{annotation.line} - annotation.function_line;
  std::ranges::stable_sort(probes, {}, [&](const Probe* probe) {
    return std::tuple(distance(std::int64_t{probe->line} - probe->function_line, offset),
                      distance(probe->column, annotation.column),
                      distance(probe->line, annotation.line));
  });
  return probes;
}

bool has_all(const Probe& probe, const std::vector<std::string>& names) {
  return std::ranges::all_of(
      names, [&](const std::string& name) { return find_variable(probe, name).has_value(); });
}

std::string hint_for(const std::string& name) {
  if (name.ends_with("()")) {
    return ". No function is called: probes only read what size(), length(), empty(), has_value(), "
           "value(), get(), load() and to_ulong() of the standard types would return";
  }
  if (name.find('[') != std::string::npos)
    return ". An index must be a number, in an array of up to 16";
  const bool is_capitals =
      std::ranges::none_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  return is_capitals ? ". Probes know no macros or enumerators, so write those as numbers" : "";
}

Failure missing_variables(const std::vector<const Probe*>& probes,
                          const std::vector<std::string>& wanted) {
  std::vector<std::string> names;
  std::set<std::string> known;
  for (const Probe* probe : probes) {
    for (const Variable& variable : variables_of(*probe)) {
      if (variable.name[0] != '$' && known.insert(variable.name).second)
        names.push_back(variable.name);
    }
  }
  std::vector<std::string> missing = wanted;
  std::erase_if(missing, [&](const std::string& name) {
    return std::ranges::any_of(probes, [&](const Probe* probe) { return has_all(*probe, {name}); });
  });
  if (names.size() > most_names_in_a_message) {
    names.resize(most_names_in_a_message);
    names.emplace_back("and more");
  }
  const std::string function(probes.front()->function);
  const std::string trouble =
      missing.empty() ? "no one probe in " + function + " has all of " + join(wanted, ", ")
                      : join(missing, ", ") + ": unknown in " + function + ", or optimised away" +
                            hint_for(missing.front());
  return Failure{trouble + "; its probes have " +
                 (names.empty() ? "no variable" : join(names, ", "))};
}

}  // namespace

bool is_same_file(const std::string& one, const std::string& other) {
  const std::string first = tail_of(one);
  const std::string second = tail_of(other);
  return !first.empty() && !second.empty() && (first.ends_with(second) || second.ends_with(first));
}

PlacedAnnotation parse_file_and_line(const std::string& place) {
  const std::size_t colon = place.rfind(':');
  const auto line = parse_number<std::uint32_t>(place.substr(colon + 1));
  if (colon == std::string::npos || colon == 0 || !line) {
    throw UsageError{"'" + place + "' is not FILE:LINE, as `ijonctl annotations` lists them"};
  }
  return {place.substr(0, colon), *line};
}

std::vector<const Probe*> probes_near(const ProbeTable& table, const std::string& file,
                                      std::uint32_t line) {
  const std::string path = path_named(table, file);
  std::vector<const Probe*> probes;
  for (const Probe& probe : table.probes()) {
    if (probe.file->path == path) probes.push_back(&probe);
  }
  const std::uint32_t start = start_of_function_at(probes, line);
  std::erase_if(probes, [&](const Probe* probe) { return probe->function_line != start; });
  std::ranges::stable_sort(probes, {}, [&](const Probe* probe) {
    // A branch on another line may lie on a path that this line does not.
    const bool is_aside = probe->kind == Probe::Kind::limit ||
                          (probe->kind == Probe::Kind::branch && probe->line != line);
    return std::tuple(is_aside, distance(probe->line, line), !probe->parts.empty(), probe->line,
                      probe->column);
  });
  return probes;
}

LocatedAnnotation locate(const ProbeTable& table, PlacedAnnotation annotation, RecordOwner owner) {
  const std::vector<std::string> names = names_in(annotation.text);
  const bool is_new = annotation.function.empty();
  const std::vector<const Probe*> probes =
      is_new ? probes_near(table, annotation.file, annotation.line)
             : probes_in_function(table, annotation);
  const auto chosen =
      std::ranges::find_if(probes, [&](const Probe* probe) { return has_all(*probe, names); });
  if (chosen == probes.end()) throw missing_variables(probes, names);

  const Probe& first = **chosen;
  const std::uint32_t most_hits = annotation.is_automatic ? most_automatic_hits : UINT32_MAX;
  const CompiledAnnotation model = compile_annotation(annotation.text, first, owner);
  LocatedAnnotation located{.kind = model.kind,
                            .types = model.types,
                            .line_to_paste = line_to_paste(annotation.text, first)};
  for (const Probe* probe : probes) {
    if (probe->key() != first.key() || !has_all(*probe, names)) continue;
    // The copies of a template may differ in their types, and a site's values have only one.
    const CompiledAnnotation copy = compile_annotation(annotation.text, *probe, owner);
    if (copy.types == model.types) located.orders.add(probe->order(most_hits), copy.steps);
  }
  if (is_new || first.line != annotation.line) {
    annotation.asked_line = is_new ? annotation.line : first.line;
  }
  annotation.file = first.file->name;
  annotation.line = first.line;
  annotation.column = first.column;
  annotation.function = first.function;
  annotation.function_line = first.function_line;
  annotation.id = owner.id;
  located.annotation = std::move(annotation);
  return located;
}

}  // namespace ijon
