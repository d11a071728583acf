#include "inspect/roadblocks/suggestion.h"

#include <cctype>

#include "support/text.h"

namespace ijon {
namespace {

using Words = std::vector<std::string>;
using Answer = std::optional<Suggestion>;

struct Facts {
  [[nodiscard]] const Words* arguments(const std::string& form, std::size_t least = 1) const {
    const auto found = branch.arguments.find(form);
    const bool is_usable =
        branch.insertion && found != branch.arguments.end() && found->second.size() >= least;
    return is_usable ? &found->second : nullptr;
  }

  const SourceBranch& branch;
  const Way& way;
  const SeenComparison* comparison;
};

// Reads "<reason>. Put <annotation> before it<more>."
Suggestion advise(const Facts& facts, const std::string& reason, const std::string& macro,
                  const Words& arguments, const std::string& more) {
  const Insertion& insertion = *facts.branch.insertion;
  Suggestion suggestion{.macro = macro, .arguments = arguments};
  const std::string guarded =
      (insertion.guard.empty() ? "" : "if (" + insertion.guard + ") ") + suggestion.call();
  suggestion.advice = reason + ". Put " + guarded + " before it" + more + ".";
  suggestion.edit = SourceEdit{facts.branch.file, insertion, guarded + ";"};
  return suggestion;
}

Answer for_strings(const Facts& facts) {
  const Words* strings = facts.arguments("strings");
  const Words* memory = facts.arguments("memory");
  if ((strings == nullptr && memory == nullptr) || facts.way.relation != "==") return {};
  const std::string more = ", so that each further byte in common counts";
  return strings != nullptr ? advise(facts, "It compares strings", "IJON_STRDIST", *strings, more)
                            : advise(facts, "It compares memory", "IJON_MEMDIST", *memory, more);
}

Answer for_cases(const Facts& facts) {
  if (!facts.branch.is_switch()) return {};
  const Words* operands = facts.arguments("operands");
  if (operands != nullptr && facts.way.value && is_wide_number(*facts.way.value)) {
    return advise(facts, "A wide number never matched this case", "IJON_CMP",
                  {operands->front(), facts.way.text.substr(facts.way.text.find(' ') + 1)},
                  ", so that each further bit in common counts");
  }
  return Suggestion{
      "Each case has an edge already, so an annotation here would add nothing. Find where the "
      "missing values are made, and give a seed or a dictionary word that gets there."};
}

// A cell of a table or a map decides, so what matters is where in it the program stands.
Answer for_lookup(const Facts& facts) {
  const Words* position = facts.arguments("position");
  if (position == nullptr || (facts.way.relation != "==" && facts.way.relation != "!=")) return {};
  return advise(facts, "It looks up a position or a state that coverage cannot see", "IJON_SET",
                *position,
                ", so that each new one counts; if there are very many, IJON_MAX the one that "
                "means progress");
}

// An annotation at the branch would record one value over and over.
Answer for_still_operands(const Facts& facts) {
  if (facts.comparison == nullptr || !facts.comparison->is_still()) return {};
  return Suggestion{
      "Its operands never moved, so an annotation here would give no lead. Code that input has yet "
      "to reach can change them: find where they are set, and give a seed that gets there."};
}

Answer for_ordering(const Facts& facts) {
  return facts.way.relation == "==" ? Answer{} : suggest_distance(facts.branch, facts.way, {});
}

// Only a probe can tell a count from a flag or a label, which has no values on the way to it.
Answer for_equality(const Facts& facts) {
  const Words* operands = facts.arguments("operands", 2);
  if (operands == nullptr) return {};
  if (facts.comparison != nullptr && facts.comparison->is_wide())
    return suggest_distance(facts.branch, facts.way, "IJON_CMP");
  const std::string& wanted = (*operands)[1];
  if (wanted == "0" || facts.way.relation != "==") return {};
  if (!facts.branch.constant || std::isdigit(static_cast<unsigned char>(wanted[0])) != 0)
    return suggest_distance(facts.branch, facts.way, "IJON_DIST");
  return Suggestion{"It waits for one value of many. Find where " + wanted +
                    " is made, and give a seed or a dictionary word that gets there."};
}

// A string that is compared only once its hash has matched.
Answer for_hashed_string(const Evidence& evidence, const Facts& facts) {
  const SourceBlock& next = evidence.program().blocks[facts.way.target];
  if (!next.branch || facts.comparison == nullptr || !facts.comparison->is_wide()) return {};
  const SourceBranch& following = evidence.program().branches[*next.branch];
  const auto strings = following.arguments.find("strings");
  if (following.line != facts.branch.line || strings == following.arguments.end()) return {};
  return Suggestion{
      "It compares strings, but only once their hashes agree, and few get this far. Put "
      "IJON_STRDIST(" +
          join(strings->second, ", ") + ") where every entry passes, as where it is inserted.",
      "IJON_STRDIST"};
}

std::string advice_for_harness(const SourceProgram& program, const std::optional<Remedy>& remedy) {
  if (!remedy)
    return "No input changes what it tests. Vary that option, callback or argument in the harness.";
  const SourceFunction& function = program.functions[remedy->function];
  if (function.name == "main")
    return "It depends on the command line. Fuzz with other arguments too.";
  if (!remedy->parameter) {
    return "No input changes what it tests, but " + function.name +
           "() can, and that is never called. Call it from the harness, with values from the "
           "input.";
  }
  const std::uint32_t index = *remedy->parameter;
  const std::string name =
      index < function.parameters.size() ? function.parameters[index] : std::to_string(index + 1);
  return "It depends on the argument " + name + " of " + function.name +
         "(), which the harness never varies. Take that from the input.";
}

std::string advice_for_dead_check(DeadReason dead_reason) {
  switch (dead_reason) {
    case DeadReason::assertion: return "It is an assertion, which only a bug can fail.";
    case DeadReason::far:
      return "Its operands stay millions apart, so it probably guards against an overflow.";
    case DeadReason::still:
      return "Its operands never moved in hundreds of tests, so it is probably an invariant.";
    case DeadReason::filtered:
      return "The byte has had most other values, so earlier code probably keeps this one out.";
    default: return "Nothing in the program was found to give it such a value.";
  }
}

}  // namespace

std::optional<Suggestion> suggest_distance(const SourceBranch& branch, const Way& way,
                                           const std::string& macro) {
  const Facts facts{branch, way, nullptr};
  const Words* operands = facts.arguments("operands", 2);
  if (operands == nullptr || branch.is_switch() || way.relation == "!=") return {};
  const std::string more = ", to keep the input that comes nearest";
  if (way.relation != "==") {
    const std::string reason = "A value never passed its bound";
    if (!branch.constant) return advise(facts, reason, "IJON_DIST", *operands, more);
    return advise(facts, reason, way.relation[0] == '>' ? "IJON_MAX" : "IJON_MIN",
                  {operands->front()}, more);
  }
  if (macro != "IJON_CMP")
    return advise(facts, "The two were never equal", "IJON_DIST", *operands, more);
  return advise(facts, "Two wide numbers were never equal", macro, *operands,
                ", so that each further bit in common counts");
}

Suggestion suggest(const Evidence& evidence, const JudgedWay& judged) {
  if (judged.dead_reason != DeadReason::none) return {advice_for_dead_check(judged.dead_reason)};
  if (judged.buffer_length) {
    return {"It depends on the room in a buffer, whose length the harness fixes at " +
            std::to_string(*judged.buffer_length) + ". Take that length from the input."};
  }
  if (judged.cause == Cause::harness)
    return {advice_for_harness(evidence.program(), judged.remedy)};
  if (judged.cause == Cause::environment) {
    return {judged.needs_allocation
                ? "It needs an allocation to fail. Fuzz with --vary allocations."
                : "It needs a system call to fail. For an open, a read, a write or a sync, fuzz "
                  "with --vary io."};
  }
  const SourceBranch& branch = evidence.branch_of(judged.way);
  const Facts facts{branch, *judged.way.way, judged.comparison};
  if (Answer answer = for_hashed_string(evidence, facts)) return std::move(*answer);
  for (const auto rule :
       {for_strings, for_cases, for_lookup, for_ordering, for_still_operands, for_equality}) {
    if (Answer answer = rule(facts)) return std::move(*answer);
  }
  const std::string& callee = branch.callee;
  if (tests_size(branch))
    return {"It tests a size. Find where that changes, or give a seed that turns it."};
  if (!callee.empty() && !callee.starts_with("operator")) {
    return {"The answer comes from " + callee + "(). Look inside it for what that tests."};
  }
  return {std::string(no_known_annotation)};
}

bool tests_size(const SourceBranch& branch) {
  return branch.callee == "size" || branch.callee == "length" || branch.callee == "empty";
}

Suggestion suggest_from_hooks(const SeenComparison* comparison) {
  if (comparison == nullptr) return {"Some of this function never ran."};
  if (comparison->is_of_bytes()) {
    return {
        "Two strings never matched. IJON_STRDIST or IJON_MEMDIST of them makes each further byte "
        "in common count."};
  }
  return {
      comparison->is_wide()
          ? "Two wide numbers were never equal. IJON_CMP of them makes each further bit in common "
            "count."
          : "Two numbers were never equal. IJON_DIST of them keeps the input that comes nearest."};
}

}  // namespace ijon
