#include <algorithm>
#include <map>

#include "inspect/roadblocks/candidates.h"
#include "inspect/roadblocks/suggestion.h"

namespace ijon {
namespace {

// What is known of one function of the source, wherever it was inlined.
struct Function {
  std::uint32_t input = Coverage::no_input;
  std::vector<const Place*> unreached;
  std::map<std::uint32_t, std::pair<const Place*, const SeenComparison*>> unmatched;  // by line
};

using Functions = std::map<std::pair<std::string, std::string>, Function>;

Functions gather_functions(const Findings& findings) {
  const Coverage& coverage = findings.coverage;
  const std::vector<Block>& blocks = coverage.graph.blocks;
  Symbolizer& names = findings.names;
  for (BlockId block = 0; block < blocks.size(); block++) {
    names.ask(coverage.module_of(block), blocks[block].start);
  }
  for (const auto& [address, comparison] : findings.comparisons) {
    if (!comparison.was_equal) names.ask(coverage.modules[address.first].path, address.second);
  }
  names.resolve(&findings.progress);

  Functions functions;
  for (BlockId block = 0; block < blocks.size(); block++) {
    const std::span<const Place> places = names.at(coverage.module_of(block), blocks[block].start);
    if (places.empty() || places.front().is_library()) continue;
    // Code that was inlined and never ran is hidden by its caller.
    for (const Place& place : places) {
      Function& function = functions[{place.file, place.function}];
      if (coverage.has_run(block)) function.input = coverage.witness[block];
    }
  }
  for (BlockId block = 0; block < blocks.size(); block++) {
    const std::span<const Place> places = names.at(coverage.module_of(block), blocks[block].start);
    if (coverage.has_run(block) || places.empty() || places.front().is_library()) continue;
    for (const Place& place : places) {
      Function& function = functions[{place.file, place.function}];
      if (function.input == Coverage::no_input) continue;
      function.unreached.push_back(&place);
      break;
    }
  }
  for (const auto& [address, comparison] : findings.comparisons) {
    const Place* place = own_place(names.at(coverage.modules[address.first].path, address.second));
    if (comparison.was_equal || place == nullptr) continue;
    auto& kept = functions[{place->file, place->function}].unmatched[place->line];
    if (kept.second == nullptr || comparison.is_of_bytes()) kept = {place, &comparison};
  }
  return functions;
}

// The comparison that never matched and has the most unreached edges before the next such one.
// Where no edge tells, it is the last of those with the widest operands.
Roadblock roadblock_in(const Function& function, const Coverage& coverage) {
  const std::size_t hidden = function.unreached.size();
  Roadblock candidate{.hidden_edges = static_cast<double>(hidden),
                      .reachable_edges = hidden,
                      .input = coverage.inputs[function.input].path};
  const SeenComparison* comparison = nullptr;
  std::map<std::uint32_t, std::size_t> edges_after;
  for (const Place* place : function.unreached) {
    const auto next = function.unmatched.upper_bound(place->line);
    if (next != function.unmatched.begin()) edges_after[std::prev(next)->first]++;
    if (candidate.place.line == 0) candidate.place = *place;
  }
  std::pair<std::size_t, bool> best{0, false};
  for (const auto& [line, found] : function.unmatched) {
    const std::pair merit{edges_after[line],
                          found.second->is_of_bytes() || found.second->is_wide()};
    if (merit < best) continue;
    best = merit;
    candidate.place = *found.first;
    comparison = found.second;
    candidate.left = comparison->left();
    candidate.right = comparison->right();
  }
  candidate.suggestion = suggest_from_hooks(comparison);
  return candidate;
}

}  // namespace

std::vector<Roadblock> roadblocks_by_function(const Findings& findings) {
  const bool knows_unreached = !findings.coverage.graph.block_of_edge.empty();
  std::vector<Roadblock> roadblocks;
  std::ptrdiff_t hard = 0;
  for (const auto& [name, function] : gather_functions(findings)) {
    const bool is_blocked =
        knows_unreached ? !function.unreached.empty() : !function.unmatched.empty();
    if (function.input == Coverage::no_input || !is_blocked) continue;
    // Where no edges tell them apart, those with strings or wide numbers come first.
    const bool is_hard = std::ranges::any_of(function.unmatched, [](const auto& line) {
      return line.second.second->is_of_bytes() || line.second.second->is_wide();
    });
    roadblocks.insert(is_hard ? roadblocks.begin() + hard++ : roadblocks.end(),
                      roadblock_in(function, findings.coverage));
  }
  return roadblocks;
}

}  // namespace ijon
