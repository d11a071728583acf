#include "program/variables.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "program/tables/table_lines.h"
#include "protocol/variable_names.h"

namespace ijon {
namespace {

using Binding = ProbeUnit::Binding;
using Member = ProbeUnit::Member;
using Steps = std::vector<ijon_step>;

// No further pointer is followed in a listing that has this many variables, or behind this many
// others.
constexpr std::size_t most_listed_variables = 400;
constexpr std::size_t most_listed_pointers = 3;

// A variable of the source, or what a pointer leads to.
struct Object {
  std::string name;
  const ProbeUnit* unit = nullptr;
  std::uint32_t layout = 0;
  std::vector<const Binding*> pieces;
  Steps address;  // in place of the pieces
  std::size_t pointers = 0;
  std::string_view why_out_of_reach;
};

struct Field {
  ijon_type type = IJON_TYPE_UNSIGNED;
  std::uint64_t first_bit = 0;
  std::uint64_t bits = 0;
};

ijon_type type_named(char letter) {
  return letter == 'r' ? IJON_TYPE_REAL : letter == 's' ? IJON_TYPE_SIGNED : IJON_TYPE_UNSIGNED;
}

void add_step(Steps& steps, ijon_operation operation, std::uint64_t number = 0) {
  steps.push_back({.operation = static_cast<std::uint8_t>(operation),
                   .type = IJON_TYPE_UNSIGNED,
                   .number = number});
}

// One step reads at most 64 bits.
bool add_read(Steps& steps, ijon_operation operation, std::uint32_t source, const Field& field) {
  const bool is_in_memory = operation != IJON_PUSH_OPERAND;
  const std::uint64_t shift = is_in_memory ? field.first_bit % 8 : field.first_bit;
  steps.push_back({.operation = static_cast<std::uint8_t>(operation),
                   .type = static_cast<std::uint8_t>(field.type),
                   .shift = static_cast<std::uint8_t>(shift),
                   .bits = static_cast<std::uint8_t>(field.bits),
                   .source = source,
                   .number = is_in_memory ? field.first_bit / 8 : 0});
  return field.bits > 0 && shift + field.bits <= 64;
}

bool add_field(Steps& steps, const Object& object, Field field) {
  if (!object.address.empty()) {
    steps.insert(steps.end(), object.address.begin(), object.address.end());
    return add_read(steps, IJON_LOAD, 0, field);
  }
  for (const Binding* piece : object.pieces) {
    // The optimiser may keep only the one bit of a bool.
    const bool is_one_bit = field.first_bit == piece->first_bit &&
                            (piece->scale != 0 || (piece->bits == 1 && field.bits == 8));
    if (is_one_bit) field = {IJON_TYPE_UNSIGNED, field.first_bit, 1};
    if (field.first_bit < std::max(piece->first_bit, piece->origin) ||
        field.first_bit + field.bits > piece->first_bit + piece->bits)
      continue;
    field.first_bit -= piece->origin;
    if (!add_read(steps, piece->operation, piece->source, field)) return false;
    if (piece->operation == IJON_PUSH_GLOBAL) steps.back().number |= piece->unit->id << 32U;
    if (piece->scale == 0) return true;
    add_step(steps, IJON_PUSH_NUMBER, piece->scale);
    add_step(steps, IJON_MULTIPLY);
    add_step(steps, IJON_PUSH_NUMBER, piece->base);
    add_step(steps, IJON_ADD);
    return true;
  }
  return false;
}

// Empty if some field is not there to be read.
Steps steps_of(const Object& object, std::string_view formula) {
  constexpr std::string_view signs = "+-*/?";
  constexpr std::array operations{IJON_ADD, IJON_SUBTRACT, IJON_MULTIPLY, IJON_DIVIDE,
                                  IJON_REQUIRE};
  const auto number = [](std::string_view text) {
    return parse_number<std::uint32_t>(text).value_or(0);
  };
  Steps steps;
  for (const std::string_view word : parts_of(formula)) {
    const std::size_t colon = word.find(':');
    if (word.size() == 1 && signs.find(word[0]) != std::string_view::npos) {
      add_step(steps, operations.at(signs.find(word[0])));
    } else if (word.starts_with('#')) {
      add_step(steps, IJON_PUSH_NUMBER, number(word.substr(1)));
    } else if (colon == std::string_view::npos ||
               !add_field(steps, object,
                          {type_named(word[0]), number(word.substr(1, colon - 1)),
                           number(word.substr(colon + 1))})) {
      return {};
    }
  }
  return steps;
}

Variable variable_of(std::string name, const Member& member, const Object& object, Steps steps) {
  const bool is_pointer = member.kind == 'p';
  const bool is_whole_word =
      std::ranges::any_of(steps, [](const ijon_step& step) { return step.bits == 64; });
  // A narrow number fits a signed word, so that a difference of two may be negative.
  const ijon_type type = member.kind == 'r' || (member.kind == 'u' && is_whole_word &&
                                                (steps.back().bits == 0 || steps.back().bits == 64))
                             ? type_named(member.kind)
                             : IJON_TYPE_SIGNED;
  for (int negations = 0; is_pointer && negations < 2; negations++) {
    add_step(steps, IJON_PUSH_NUMBER);
    add_step(steps, IJON_EQUAL);
  }
  return {std::move(name), member.type_name, type, member.kind == 'e', is_pointer, Role::none,
          object.pointers, std::move(steps)};
}

bool is_inside_all(const Probe& probe, std::string_view scopes) {
  if (scopes.empty()) return true;
  const auto around = parts_of(probe.scopes);
  return std::ranges::all_of(parts_of(scopes), [&](std::string_view scope) {
    return std::ranges::count(around, scope) > 0;
  });
}

// A header is taken to come before the file that includes it.
std::string_view why_out_of_reach(const Binding& binding, const Probe& probe) {
  if (binding.file == nullptr) return {};
  if (!is_inside_all(probe, binding.scopes))
    return "belongs to another function, class or namespace";
  const std::string& path = binding.file->path;
  const bool is_later =
      path == probe.file->path
          ? binding.line > probe.line
          : binding.unit == probe.unit && path.substr(path.rfind('.') + 1).starts_with('c');
  return is_later ? "is defined further down" : "";
}

std::deque<Object> objects_of(const Probe& probe) {
  std::deque<Object> objects;
  std::map<std::pair<std::string_view, std::uint32_t>, std::size_t> known;
  for (const std::vector<Binding>* list : {&probe.bindings, &probe.unit->globals}) {
    for (const Binding& binding : *list) {
      const auto [place, is_new] =
          known.try_emplace({binding.name, binding.layout}, objects.size());
      if (is_new) {
        objects.push_back({.name = std::string(binding.name),
                           .unit = binding.unit,
                           .layout = binding.layout,
                           .why_out_of_reach = why_out_of_reach(binding, probe)});
      }
      objects[place->second].pieces.push_back(&binding);
    }
    known.clear();
  }
  return objects;
}

// `wants(name, pointers, is_way)` says whether to take a variable or, with `is_way`, to look inside
// it.
template <class Wants>
void add_variables(const Probe& probe, std::vector<Variable>& found, Wants wants) {
  for (std::deque<Object> objects = objects_of(probe); !objects.empty(); objects.pop_front()) {
    const Object& object = objects.front();
    if (object.layout >= object.unit->layouts.size() || !wants(object.name, object.pointers, true))
      continue;
    for (const Member& member : object.unit->layouts[object.layout]) {
      std::string name = member_name(object.name, member.suffix);
      Steps steps = steps_of(object, member.formula);
      if (steps.empty()) continue;
      const std::string_view why =
          is_inside_all(probe, member.owners) ? object.why_out_of_reach : "is not public";
      if (member.pointee != UINT32_MAX) {
        objects.push_back({name + (member.kind == 'p' ? "->" : ""),
                           object.unit,
                           member.pointee,
                           {},
                           steps,
                           object.pointers + 1,
                           why});
      }
      if (member.kind == '&' || name == "this" || !wants(name, object.pointers, false)) continue;
      Variable& variable =
          found.emplace_back(variable_of(std::move(name), member, object, std::move(steps)));
      variable.why_out_of_reach = why;
      for (const Probe::Subject& subject : probe.subjects) {
        if (subject.name == variable.name && variable.role == Role::none &&
            subject.role != Role::tested && subject.role != Role::guarding)
          variable.role = subject.role;
      }
    }
  }
}

// The same for all the ways to spell a name: each dereference becomes `*` after its operand.
std::string plain_form(std::string_view name) {
  std::string form;
  while (name.starts_with("(*")) name.remove_prefix(2);
  if (name.starts_with("this->")) name.remove_prefix(std::string_view("this->").size());
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> spellings{
      {{"->", "*."},
       {".value()", "*"},
       {".get()", ""},
       {"length()", "size"},
       {"()", ""},
       {")", "*"}}};
  while (!name.empty()) {
    const auto* const spelling = std::ranges::find_if(
        spellings, [&](const auto& each) { return name.starts_with(each.first); });
    form += spelling == spellings.end() ? name.substr(0, 1) : spelling->second;
    name.remove_prefix(spelling == spellings.end() ? 1 : spelling->first.size());
  }
  return form;
}

}  // namespace

std::vector<Variable> variables_of(const Probe& probe) {
  std::vector<Variable> found;
  std::unordered_set<std::string> names;
  add_variables(probe, found, [&](const std::string& name, std::size_t pointers, bool is_way) {
    if (!is_way) return names.insert(name).second;
    return pointers == 0 ||
           (pointers <= most_listed_pointers && found.size() < most_listed_variables);
  });
  return found;
}

std::optional<Variable> find_variable(const Probe& probe, std::string_view name) {
  const std::string wanted = plain_form(name);
  std::vector<Variable> found;
  add_variables(probe, found, [&](const std::string& each, std::size_t pointers, bool is_way) {
    std::string form = plain_form(each);
    if (!is_way) return form == wanted;
    if (form.ends_with('.')) form.pop_back();
    return found.empty() && pointers <= wanted.size() &&
           (each == "this" || wanted.starts_with(form));
  });
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

}  // namespace ijon
