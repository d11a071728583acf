// A segment full of anything, from its decoding to the replacements made from its comparisons.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "execute/decode.h"
#include "feedback/fault_map.h"
#include "feedback/observer.h"
#include "mutate/operands/replacements.h"

namespace ijon {
namespace {

// Reads a count, then that many items, of which only the first `given` bytes come from the input.
// The list is a heap block of its exact size, so that a sanitizer sees any read past it.
template <class Item>
std::vector<Item> take(ByteView& rest, std::size_t given = sizeof(Item)) {
  if (rest.empty()) return {};
  std::vector<Item> items(std::min<std::size_t>(rest[0] % 16, (rest.size() - 1) / given));
  rest = rest.subspan(1);
  for (Item& item : items) {
    std::memcpy(&item, rest.data(), given);
    rest = rest.subspan(given);
  }
  return items;
}

std::vector<Site> take_sites(ByteView& rest) {
  const std::vector<char> names = take<char>(rest);
  std::vector<ijon_site> table = take<ijon_site>(rest);
  // No search finds a site's hash, so an even id stands for the right one.
  for (ijon_site& site : table) {
    if (site.id % 2 != 0 || site.file >= names.size()) continue;
    const std::string file(&names[site.file],
                           ::strnlen(&names[site.file], names.size() - site.file));
    site.id =
        ijon_hash_bytes(ijon_tag(site.line, site.kind, site.types), file.c_str(), file.size() + 1);
  }
  std::vector<Site> sites;
  if (decode_sites(table, names, sites) && !decode_sites(table, names, sites)) std::abort();
  return sites;
}

void use_feedback(const Run& run, const std::vector<Site>& sites, Observer& observer) {
  Observation observation;
  static_cast<void>(observer.may_be_new(run, 1));
  observer.observe(run, observation);
  for (const Feature& feature : observation.features) {
    observer.remember(feature);
    if (!observer.remembers(feature)) std::abort();
  }
  for (const Score& score : observation.scores) {
    const Site& site = sites.at(score.site);
    if (site.slot_text(score.slot).empty() || site.value_text(score.value).empty()) std::abort();
    observer.remember(score, score.value, 1);
  }
  if (!FaultMap().merge(marks_of_path(run, observation))) std::abort();
}

void use_comparisons(const Run& run, ByteView input) {
  constexpr std::size_t max_length = 256;
  Random random(0);
  Batch batch;
  Tokens tokens(4);
  Replacer replacer(max_length, random, batch, tokens);
  for (const ijon_comparison& record : run.comparisons) {
    const Comparison comparison(record);
    static_cast<void>(comparison.question());
    replacer.replace(input.first(std::min(input.size(), max_length)), comparison);
  }
  for (std::size_t index = 0; index < batch.size(); index++) {
    if (batch[index].size() > max_length) std::abort();
  }
}

void use_segment(ByteView rest) {
  const auto results = take<ijon_result>(rest);
  const auto edges = take<std::uint32_t>(rest);
  const auto records = take<ijon_record>(rest);
  const auto comparisons = take<ijon_comparison>(rest);
  const std::vector<Site> sites = take_sites(rest);
  std::vector<Module> modules;
  std::vector<Run> runs;
  if (!decode_modules(take<ijon_module>(rest, offsetof(ijon_module, path) + 4), modules) ||
      !decode_results(results, {edges, records, comparisons}, 1000, runs)) {
    return;
  }
  std::vector<Observer::SiteView> views;
  views.reserve(sites.size());
  for (const Site& site : sites) {
    views.push_back({static_cast<SiteIndex>(views.size()), site.is_goal(), site.counts_hits()});
  }
  Observer observer;
  observer.set_modules(modules);
  observer.set_sites(views);
  for (const Run& run : runs) {
    if (!(run.nanoseconds >= 0 && run.nanoseconds <= 1001)) std::abort();
    use_feedback(run, sites, observer);
    use_comparisons(run, rest);
  }
}

}  // namespace
}  // namespace ijon

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ijon::use_segment({data, size});
  return 0;
}
