#include "inspect/roadblocks/evidence.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace ijon {
namespace {

bool compares_bytes(const SourceBranch& branch) {
  return branch.callee.ends_with("cmp") || branch.callee == "strstr" || branch.callee == "memmem";
}

// 0 if the comparison is not the branch's. The optimiser turns `x >= 5` into `x > 4`.
int likeness(const SourceBranch& branch, const Way& way, const SeenComparison& seen) {
  if (compares_bytes(branch) && seen.is_of_bytes()) return 3;
  if (seen.is_of_bytes() || seen.kind == IJON_COMPARISON_CASE) return 0;
  if (!branch.constant) return branch.is_switch() ? 0 : seen.constant ? 1 : 2;
  if (seen.constant == seen.narrowed(*branch.constant)) return 2;
  const bool is_ordering = way.relation[0] == '<' || way.relation[0] == '>';
  const auto bound = static_cast<std::uint64_t>(*branch.constant);
  return is_ordering && (seen.constant == seen.narrowed(bound + 1) ||
                         seen.constant == seen.narrowed(bound - 1))
             ? 1
             : 0;
}

std::optional<std::int64_t> wanted_value(const SourceBranch& branch, const Way& way) {
  return branch.is_switch() ? way.value : way.relation == "==" ? branch.constant : std::nullopt;
}

}  // namespace

Evidence::Evidence(const SourceProgram& program, const Coverage& coverage,
                   const Comparisons& comparisons, Symbolizer& names, Progress& progress)
    : program_(program),
      reach_(find_reach(program, coverage)),
      buffers_(program, reach_),
      uncalled_(program, reach_) {
  for (const auto& [address, comparison] : comparisons) {
    names.ask(coverage.modules[address.first].path, address.second);
  }
  names.resolve(&progress);
  for (const auto& [address, comparison] : comparisons) {
    const Place* place = own_place(names.at(coverage.modules[address.first].path, address.second));
    if (place == nullptr) continue;
    seen_.emplace(Line{std::filesystem::path(place->file).lexically_normal(), place->line},
                  Seen{place, &comparison});
  }
}

// The optimiser makes one switch of a row of ifs, and gives it the line of the first.
const SeenComparison* Evidence::switch_with(const ClosedWay& way, std::int64_t value) const {
  const SourceBranch& branch = branch_of(way);
  const std::string& function = program_.functions[program_.blocks[way.block].function].name;
  for (auto each = seen_.upper_bound({branch.file, branch.line}); each != seen_.begin();) {
    --each;
    if (each->first.first != branch.file ||
        each->second.place->function.find(function) == std::string::npos)
      break;
    const SeenComparison& seen = *each->second.comparison;
    if (seen.cases.contains(seen.narrowed(value))) return &seen;
  }
  return nullptr;
}

const SeenComparison* Evidence::comparison(const ClosedWay& way) const {
  const SourceBranch& branch = branch_of(way);
  const SeenComparison* best = nullptr;
  const auto merit = [&](const SeenComparison& seen) {
    return std::tuple(likeness(branch, *way.way, seen), !seen.was_equal, -seen.distance);
  };
  const auto [first, end] = seen_.equal_range({branch.file, branch.line});
  for (auto each = first; each != end; ++each) {
    const SeenComparison& seen = *each->second.comparison;
    if (likeness(branch, *way.way, seen) > 0 && (best == nullptr || merit(seen) > merit(*best)))
      best = &seen;
  }
  const std::optional<std::int64_t> value = wanted_value(branch, *way.way);
  return best == nullptr && value ? switch_with(way, *value) : best;
}

bool Evidence::hooks_saw_taken(const ClosedWay& way) const {
  const SourceBranch& branch = branch_of(way);
  const SeenComparison* seen = comparison(way);
  if (seen == nullptr) return false;
  if (seen->kind == IJON_COMPARISON_CASE) {
    return seen->values.contains(seen->narrowed(*wanted_value(branch, *way.way)));
  }
  const bool was_unequal = seen->nearest.b_size != 0;
  if (way.way->relation == "==") return seen->was_equal;
  return way.way->relation == "!=" ? was_unequal : seen->was_less && seen->was_greater;
}

bool Evidence::was_taken(const ClosedWay& way) const {
  // The run may have stopped before the next counter.
  const bool may_be_hidden =
      reach_[way.way->target].is_uncounted && reach_[way.way->target].has_never_run;
  return reach_of_way(program_, reach_, way.block, way.way->target) == Reached::yes ||
         (may_be_hidden && hooks_saw_taken(way));
}

bool Evidence::is_closed(const ClosedWay& way) const {
  const SourceBlock& target = program_.blocks[way.way->target];
  const bool is_promised_away = target.ending == Ending::stop && target.calls.empty();
  return !is_promised_away &&
         reach_of_way(program_, reach_, way.block, way.way->target) == Reached::no &&
         !was_taken(way);
}

std::vector<ClosedWay> Evidence::closed_ways() const {
  // Headers, templates and macros that repeat an argument make copies before the optimiser does.
  using Identity = std::tuple<std::string_view, std::uint32_t, std::uint32_t, std::string_view>;
  const auto identity = [&](const ClosedWay& way) {
    return Identity{branch_of(way).file, branch_of(way).line, branch_of(way).column, way.way->text};
  };
  std::set<Identity> open;
  std::vector<ClosedWay> closed;
  for (BlockId block = 0; block < reach_.size(); block++) {
    if (!reach_[block].is_after_start || !reach_[block].has_ended || !program_.blocks[block].branch)
      continue;
    const std::vector<Way>& ways = program_.branches[*program_.blocks[block].branch].ways;
    const std::size_t before = closed.size();
    for (const Way& way : ways) {
      if (is_closed({block, &way})) {
        closed.push_back({block, &way});
      } else {
        open.insert(identity({block, &way}));
      }
    }
    // A call before the branch never came back.
    if (closed.size() - before == ways.size()) closed.resize(before);
  }
  std::erase_if(closed, [&](const ClosedWay& way) { return open.contains(identity(way)); });
  return closed;
}

}  // namespace ijon
