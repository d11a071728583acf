#include "inspect/roadblocks/suggestion.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "support/text.h"

namespace ijon {
namespace {

using Words = std::vector<std::string>;
using Answer = std::optional<Suggestion>;

struct Evidence {
  const Condition& condition;
  const SeenComparison* comparison;
  bool is_in_loop;

  template <class Test>
  [[nodiscard]] const Clause* find(Test test) const {
    const auto found = std::ranges::find_if(condition.clauses, test);
    return found == condition.clauses.end() ? nullptr : &*found;
  }

  // Chooses a clause that passes the test. If several do, it prefers one with a number that was
  // seen at the branch, and otherwise the last, since checks of pointers and lengths usually come
  // first.
  template <class Test>
  [[nodiscard]] const Clause* deciding(Test test) const {
    const Clause* last = nullptr;
    for (const Clause& clause : condition.clauses) {
      if (!test(clause)) continue;
      if (was_seen(clause.left) || was_seen(clause.right)) return &clause;
      last = &clause;
    }
    return last;
  }

  [[nodiscard]] bool was_seen(const std::string& operand) const {
    const auto number = [](const std::string& text) -> std::optional<std::uint64_t> {
      if (std::isdigit(static_cast<unsigned char>(text[0])) == 0) return {};
      return std::strtoull(text.c_str(), nullptr, 0);
    };
    const auto value = number(operand);
    return comparison != nullptr && value &&
           (value == number(comparison->left()) || value == number(comparison->right()));
  }
};

bool is_equality(const Clause& clause) {
  return clause.relation == "==" || clause.relation == "!=";
}

bool is_ordering(const Clause& clause) { return !clause.relation.empty() && !is_equality(clause); }

bool may_have_effects(const std::string& operand) {
  const auto has = [&](const char* part) { return operand.find(part) != std::string::npos; };
  const bool is_literal = operand.starts_with('"') || operand.starts_with('\'');
  return !is_literal && (has("(") || has("++") || has("--"));
}

// An annotation that reads memory must not run where the clause would not: it could crash.
std::string guard_for(const Clause* clause, const std::string& macro, const std::string& list) {
  const bool reads_memory = macro == "IJON_STRDIST" || macro == "IJON_MEMDIST" ||
                            list.find_first_of("*[") != std::string::npos ||
                            list.find("->") != std::string::npos;
  return clause != nullptr && reads_memory ? clause->guard : "";
}

// Reads "<reason>. Put <annotation> before it<more>." Without arguments it has `placeholders`.
Suggestion advise(const Clause* clause, const std::string& reason, const std::string& macro,
                  const Words& arguments, const std::string& placeholders,
                  const std::string& more = "") {
  const std::string list = join(arguments, ", ");
  const std::string guard = guard_for(clause, macro, list);
  const std::string call = (guard.empty() ? "" : "if (" + guard + ") ") + macro + "(" +
                           (arguments.empty() ? placeholders : list) + ")";
  const std::string advice = reason + ". Put " + call + " before it" + more + ".";
  std::string plain_guard = guard;  // a negation's bracket is no call
  for (std::size_t at = 0; (at = plain_guard.find("!(")) != std::string::npos;)
    plain_guard.erase(at, 2);
  if (std::ranges::any_of(arguments, may_have_effects) || may_have_effects(plain_guard)) {
    return {advice + " Keep an operand that has side effects in a variable first.", ""};
  }
  return {advice, arguments.empty() ? "" : call + ";"};
}

Words operands_of(const Clause* clause) {
  return clause == nullptr ? Words{} : Words{clause->left, clause->right};
}

Answer for_strings(const Evidence& evidence) {
  const Clause* clause = evidence.find([](const Clause& each) {
    return each.call && each.call->function.ends_with("cmp") && each.call->arguments.size() >= 2;
  });
  const bool is_seen = evidence.comparison != nullptr && evidence.comparison->is_of_bytes();
  if (clause == nullptr && !is_seen) return {};
  Words arguments = clause == nullptr ? Words{} : clause->call->arguments;
  const bool is_memory =
      clause == nullptr
          ? evidence.comparison->kind == IJON_COMPARISON_MEMORY
          : clause->call->function.find("str") == std::string::npos && arguments.size() == 3;
  const std::string more = ", so that each further byte in common counts";
  if (is_memory)
    return advise(clause, "It compares memory", "IJON_MEMDIST", arguments, "a, b, size", more);
  if (clause != nullptr) arguments.resize(2);
  const SeenComparison* first = evidence.comparison;
  if (clause != nullptr && first != nullptr && first->is_wide() && !first->was_equal) {
    return Suggestion{
        "It compares strings, but only once their hashes agree, and few get this far. Put "
        "IJON_STRDIST(" +
        join(arguments, ", ") + ") where every entry passes, as where it is inserted."};
  }
  return advise(clause, "It compares strings", "IJON_STRDIST", arguments, "a, b", more);
}

Answer for_dispatch(const Evidence& evidence) {
  const bool has_source = !evidence.condition.clauses.empty();
  const bool is_switch = has_source ? evidence.condition.keyword == "switch"
                                    : evidence.comparison != nullptr &&
                                          evidence.comparison->kind == IJON_COMPARISON_CASE;
  if (!is_switch) return {};
  const std::string value = has_source ? evidence.condition.clauses.front().left : "value";
  if (!evidence.is_in_loop) {
    return Suggestion{"Some of its cases were never taken. Put IJON_SET(" + value +
                      ") before it, or for wide values IJON_CMP with the case that you want."};
  }
  return Suggestion{
      "It is a dispatch in a loop, where the order of cases may matter. Keep a state "
      "log: start a uint32_t log at 0 before the loop, and put log = log << 8 | (" +
      value + "); IJON_SET(log); before the switch."};
}

Answer for_wide_equality(const Evidence& evidence) {
  const SeenComparison* comparison = evidence.comparison;
  if (comparison == nullptr || comparison->was_equal || !comparison->is_wide()) return {};
  const Clause* clause = evidence.deciding(is_equality);
  // The hooks do not say which operator was used. But if the branch always went the same way while
  // the left operand was both less and greater than the right, it must test for equality.
  if (clause == nullptr && !(comparison->was_less && comparison->was_greater)) return {};
  return advise(clause, "Two wide numbers were never equal", "IJON_CMP", operands_of(clause),
                "a, b", ", so that each further bit in common counts");
}

// A cell of a table or a map decides, so what matters is where in it the program stands.
Answer for_lookup(const Evidence& evidence) {
  if (!evidence.is_in_loop) return {};
  const Clause* clause = evidence.find([](const Clause& each) {
    const bool is_cell = each.left.starts_with('*') || each.right.starts_with('\'');
    return !is_ordering(each) &&
           (!each.subscripts.empty() || (is_cell && each.call && each.call->arguments.size() > 1));
  });
  if (clause == nullptr) return {};
  // Rows come first in C, and x comes first on the report's map.
  Words position(clause->subscripts.rbegin(), clause->subscripts.rend());
  if (position.empty()) position = clause->call->arguments;
  position.resize(std::min<std::size_t>(position.size(), 3));
  return advise(clause, "It looks up a position or a state that coverage cannot see", "IJON_SET",
                position, "",
                ", so that each new one counts; if there are very many, IJON_MAX the one that "
                "means progress");
}

Answer for_opaque_call(const Evidence& evidence) {
  const Clause* clause = evidence.find([](const Clause& each) {
    const bool is_verdict = each.relation.empty() || each.right == "0" || each.right == "NULL" ||
                            each.right == "nullptr";
    return each.call && is_verdict;
  });
  if (clause == nullptr) return {};
  const Call& call = *clause->call;
  const std::string reason = "The answer comes from " + call.function + "(): look inside it";
  const bool are_plain = std::ranges::all_of(call.arguments, [](const std::string& argument) {
    return argument.find_first_of("&\"") == std::string::npos;
  });
  if (call.arguments.size() != 2 || !are_plain || evidence.comparison == nullptr) {
    return Suggestion{reason +
                      ", and annotate what it tests with IJON_CMP, IJON_DIST or "
                      "IJON_STRDIST."};
  }
  return advise(clause, reason, "IJON_CMP", call.arguments, "",
                " if it tests those two for equality");
}

Answer for_ordering(const Evidence& evidence) {
  const Clause* clause = evidence.deciding(is_ordering);
  const bool is_seen = evidence.comparison != nullptr && !evidence.comparison->was_equal;
  if (clause == nullptr && (!is_seen || evidence.find(is_equality) != nullptr)) return {};
  return advise(clause, "A value never passed its bound", "IJON_DIST", operands_of(clause),
                "value, bound",
                ", or IJON_MAX or IJON_MIN of the value, to keep the input that comes nearest");
}

Answer for_narrow_equality(const Evidence& evidence) {
  const Clause* clause = evidence.deciding(is_equality);
  if (clause == nullptr || evidence.comparison == nullptr || evidence.comparison->was_equal)
    return {};
  return advise(clause, "Two numbers were never equal", "IJON_DIST", operands_of(clause), "",
                ", to keep the input that comes nearest");
}

}  // namespace

Suggestion suggest(const Condition& condition, const SeenComparison* comparison, bool is_in_loop) {
  const Evidence evidence{condition, comparison, is_in_loop};
  for (const auto rule : {for_strings, for_dispatch, for_wide_equality, for_lookup, for_opaque_call,
                          for_ordering, for_narrow_equality}) {
    if (Answer answer = rule(evidence)) return std::move(*answer);
  }
  return {
      "It depends on what happened earlier. Find where its variables are set, and put "
      "IJON_SET(state) there."};
}

}  // namespace ijon
