#include "mutate/strategies.h"

#include <algorithm>

#include "mutate/edits.h"
#include "mutate/recombiner.h"
#include "mutate/records/record_edits.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

std::vector<std::string> list_names() {
  std::vector<std::string> names{"other",          "trimming",    "annotation-climb", "outlines",
                                 "size-fields",    "next-line",   "next-record",      "comparisons",
                                 "colouring",      "replacement", "guard-repair",     "decoding",
                                 "distance-climb", "bit-climb",   "paired-climb",     "feeding",
                                 "recombination",  "records",     "variation",        "limits",
                                 "length-bounds",  "solver"};
  for (const Edit& edit : all_edits()) names.emplace_back(edit.name);
  for (const TextEdit& edit : all_text_edits()) names.emplace_back(edit.name);
  for (const RecordEdit& edit : all_record_edits()) names.emplace_back(edit.name);
  return names;
}

void require_some(const std::vector<float>& priors) {
  if (std::ranges::max(priors) == 0) throw UsageError{"names that leave some edit of each kind"};
}

}  // namespace

const std::vector<std::string>& strategy_names() {
  static const std::vector<std::string> names = list_names();
  return names;
}

Strategy strategy_named(std::string_view name) {
  const std::vector<std::string>& names = strategy_names();
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? Strategy::other : static_cast<Strategy>(found - names.begin());
}

bool is_on(Strategy strategy, Without without) {
  return std::ranges::count(without, strategy_names()[static_cast<std::size_t>(strategy)]) == 0;
}

void check_without(Without without) {
  for (const std::string& name : without) {
    if (strategy_named(name) != Strategy::other) continue;
    const std::vector<std::string> names(strategy_names().begin() + 1, strategy_names().end());
    throw UsageError{"the name of a strategy, such as " + nearest(name, names)};
  }
  require_some(priors_of(all_edits(), &Edit::prior, without));
  require_some(priors_of(all_edits(), &Edit::tail_prior, without));
  require_some(priors_of(all_text_edits(), &TextEdit::prior, without));
  require_some(priors_of(all_record_edits(), &RecordEdit::prior, without));
}

}  // namespace ijon
