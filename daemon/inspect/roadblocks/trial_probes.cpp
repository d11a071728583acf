#include "inspect/roadblocks/trial_probes.h"

#include <algorithm>
#include <array>

#include "program/locating.h"
#include "support/text.h"

namespace ijon {
namespace {

using Words = std::vector<std::string>;

// The pass and the probes have different names for some types.
std::string with_known_casts(std::string text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> casts{{
      {"(unsigned char)", "(uint8_t)"},
      {"(unsigned short)", "(uint16_t)"},
      {"(unsigned int)", "(uint32_t)"},
      {"(unsigned long long)", "(uint64_t)"},
      {"(long long)", "(long)"},
  }};
  for (const auto& [spelt, known] : casts) {
    for (std::size_t at = 0; (at = text.find(spelt)) != std::string::npos;) {
      text.replace(at, spelt.size(), known);
    }
  }
  return text;
}

std::string call_of(const std::string& macro, const Words& arguments) {
  return with_known_casts(macro + "(" + join(arguments, ", ") + ")");
}

// A probe has no `if`. So where the guard fails, the arguments are numbers that are no progress.
Words guarded(const std::string& macro, Words arguments, const SourceBranch& branch) {
  const std::string& guard = branch.insertion->guard;
  if (guard.empty()) return arguments;
  for (std::string& argument : arguments) argument = "!!(" + guard + ") * (" + argument + ")";
  const bool is_low = macro == "IJON_MAX";
  if (!is_low || branch.constant.value_or(0) < 0) {
    arguments.back() += std::string(is_low ? " - " : " + ") + "!(" + guard + ") * (1 << 62)";
  }
  return arguments;
}

// A probe knows no macro or enumerator.
Words with_plain_constant(const Suggestion& suggestion) {
  Words arguments = suggestion.arguments;
  // The table has each constant as a signed number, and digits may show that it is none.
  if (suggestion.constant && !arguments.back().starts_with("0x")) {
    arguments.back() = std::to_string(*suggestion.constant);
  }
  return arguments;
}

bool is_at(const Probe& probe, const SourceBranch& branch) {
  return probe.line == branch.line && probe.column == branch.column && !probe.parts.empty();
}

// A probe at the comparison has its two operands, whether or not they have names.
std::optional<Words> operands_at(const Probe& probe, const std::string& macro) {
  const std::string& left = probe.parts.at(0).left;
  if (macro == "IJON_MAX" || macro == "IJON_MIN") return Words{left};
  if (macro != "IJON_CMP" && macro != "IJON_DIST") return std::nullopt;
  return Words{left, probe.parts.at(0).right};
}

bool can_read(const Probe& probe, const std::string& text) {
  try {
    return !compile_annotation(text, probe, {}).steps.empty();
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

std::optional<PlacedAnnotation> on_probes(const ProbeTable& table, const SourceBranch& branch,
                                          const std::string& function,
                                          const Suggestion& suggestion) {
  std::vector<const Probe*> probes;
  for (const Probe& probe : table.probes()) {
    const std::string_view name = probe.function.substr(0, function.size() + 1);
    if ((name == function || name == function + "<") && is_same_file(probe.file->path, branch.file))
      probes.push_back(&probe);
  }
  std::ranges::stable_sort(probes, {}, [&](const Probe* probe) {
    return std::pair(!is_at(*probe, branch), std::abs(std::int64_t{probe->line} - branch.line));
  });
  const std::string& macro = suggestion.macro;
  const Words arguments = with_plain_constant(suggestion);
  for (const Probe* probe : probes) {
    // The comparison is reached only where the guard holds.
    const bool is_exact = is_at(*probe, branch);
    Words texts{call_of(macro, is_exact ? arguments : guarded(macro, arguments, branch))};
    if (const std::optional<Words> operands = is_exact ? operands_at(*probe, macro) : std::nullopt;
        operands) {
      texts.push_back(call_of(macro, *operands));
    }
    for (const std::string& text : texts) {
      if (!can_read(*probe, text)) continue;
      return PlacedAnnotation{.file = probe->file->name,
                              .line = probe->line,
                              .text = text,
                              .column = probe->column,
                              .function = std::string(probe->function),
                              .function_line = probe->function_line};
    }
  }
  return std::nullopt;
}

}  // namespace ijon
