#include "test/end_to_end/probe.h"

#include <algorithm>

#include "feedback/observer.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

ExecutorOptions completed(ExecutorOptions options, const Words& command, const Path& input_file) {
  options.command.arguments = command;
  options.input_file = input_file;
  return options;
}

Seen seen_in(const Run& run, const Executor& executor) {
  const std::vector<Site>& sites = executor.sites();
  std::vector<Observer::SiteView> views;
  views.reserve(sites.size());
  for (const Site& site : sites) {
    views.push_back({static_cast<SiteIndex>(views.size()), site.is_goal(), site.counts_hits()});
  }
  Observer observer;
  observer.set_modules(executor.modules());
  observer.set_sites(views);
  Observation observation;
  observer.observe(run, observation);

  Seen seen{run.outcome, run.signal, run.exit_status};
  for (const Feature& feature : observation.features) {
    if (feature.is_hint) continue;
    (sites[feature.site].is_map() ? seen.cells : seen.edges).insert(feature.key);
    seen.buckets[feature.key] = feature.bucket;
  }
  for (const Score& score : observation.scores) {
    const Site& site = sites[score.site];
    seen.slots[std::string(site.kind_name())][site.slot_text(score.slot)] =
        site.value_text(score.value);
    seen.rank = score.value;
    seen.at_limit = score.at_limit;
  }
  observer.each_record(run, [&](const ijon_record& record, const Observer::SiteView& view) {
    if (sites[view.index].is_map()) seen.measures.insert(record.value);
  });
  return seen;
}

}  // namespace

Probe::Probe(const Words& command, ExecutorOptions options)
    : executor_(completed(std::move(options), command, folder_ / "input")) {}

Seen Probe::operator()(const std::string& input) { return all({input}).front(); }

std::vector<Seen> Probe::all(const Words& inputs) {
  Batch batch;
  for (const std::string& input : inputs) batch.add(as_bytes(input));
  std::vector<Seen> seen;
  while (seen.size() < inputs.size()) {
    for (const Run& run : executor_.run(batch, seen.size(), limits)) {
      seen.push_back(seen_in(run, executor_));
    }
  }
  return seen;
}

Words build_as(const TemporaryFolder& folder, const std::string& source, const std::string& form,
               const Words& flags) {
  const Words harness{"-fsanitize=fuzzer"};
  const std::map<std::string, Build> forms = {
      {"harness", {.flags = harness}},
      {"stdin", {}},
      {"file", {}},
      {"loop", {.flags = {"-DLOOP"}}},
      {"loop file", {.flags = {"-DLOOP"}}},
      {"in memory", {.flags = {"-DIN_MEMORY"}}},
      {"deferred", {.flags = {"-DDEFERRED"}}},
      {"header", {.compiler = "gcc"}},
      {"header file", {.compiler = "clang"}},
      {"gcc", {.flags = harness, .environment = {{"IJON_CC", "gcc"}}}},
      {"gcc stdin", {.environment = {{"IJON_CC", "gcc"}}}},
      {"clang", {.flags = harness, .environment = {{"IJON_CC", "clang"}}}},
      {"clang 19", {.flags = harness, .environment = {{"IJON_CC", "clang-19"}}}},
      {"calls", {.flags = harness, .environment = {{"IJON_EDGES", "calls"}}}},
      {"context", {.flags = harness, .environment = {{"IJON_CONTEXT", "1"}}}},
  };
  Build build = forms.at(form);
  build.flags = build.flags + flags;
  build.name = Path(source).stem();
  const Words program{compile(folder, target_source(source), build)};
  return form.ends_with("file") ? program + Words{"@@"} : program;
}

std::string place_of(const std::string& source, const std::string& text) {
  const std::string content = read_file(target_source(source));
  const std::size_t line = 1 + occurrences(content.substr(0, content.find(text)), "\n");
  return source + ":" + std::to_string(line) + ":";
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    count++;
  }
  return count;
}

}  // namespace ijon::test
