#include "inspect/report/sections.h"

#include <algorithm>
#include <numeric>

#include "inspect/changes/listing.h"
#include "support/text.h"

namespace ijon {
namespace {

constexpr std::size_t roadblocks_listed = 10;
constexpr std::size_t roadblocks_marked = 200;
constexpr std::size_t uncalled_listed = 20;
constexpr std::size_t slowest_listed = 5;
constexpr std::size_t frames_listed = 8;

Html tile(const std::string& name, const std::string& value, const std::string& more = "") {
  return styled(
      "div", "card",
      styled("span", "quiet", name) + tag("b", Html(value) + styled("span", "quiet", more)));
}

Html figure(const std::string& title, const std::string& detail, const Html& content) {
  return styled("figure", "card",
                tag("figcaption", Html(title + " ") + styled("span", "quiet", detail)) + content);
}

Html badge(const std::string& style, const std::string& text) {
  return styled("span", "badge " + style, text);
}

Html input_name(const std::filesystem::path& path) {
  return tag("code", {{"title", path}}, (path.parent_path().filename() / path.filename()).string());
}

template <class Value>
Html history_chart(std::span<const HistorySample> history, Value HistorySample::* member) {
  std::vector<Point> points;
  for (const HistorySample& sample : history)
    points.push_back({sample.run_seconds, static_cast<double>(sample.*member)});
  return time_chart(points);
}

std::vector<Point> history_of(const SiteSummary& site, std::span<const HistorySample> history) {
  std::vector<Point> points;
  for (const HistorySample& sample : history) {
    for (const HistorySample::Site& each : sample.sites) {
      if (each.line != site.line || each.kind != site.kind || each.file != site.file) continue;
      points.push_back({sample.run_seconds, std::strtod(each.value.c_str(), nullptr)});
    }
  }
  return points;
}

std::string progress_words(const SiteSummary& site) {
  const SlotSummary* best = best_slot(site);
  if (best == nullptr) return std::to_string(site.distinct) + " distinct";
  return "best " + best->value + " in " + counted(site.slots.size(), "slot");
}

Html slot_table(const SiteSummary& site) {
  Html rows = row("th", {"Slot", "Best value"});
  for (const SlotSummary& slot : site.slots) rows += row("td", {slot.slot, slot.value});
  return tag("details", styled("summary", "quiet", "Exact values") + tag("table", rows));
}

Html site_figures(const SiteSummary& site, std::span<const HistorySample> history,
                  const CellMaps& maps) {
  const std::string name = "IJON_" + site.kind + " at " +
                           std::filesystem::path(site.file).filename().string() + ":" +
                           std::to_string(site.line);
  Html figures;
  if (const auto map = maps.find({site.file, site.line}); map != maps.end() && site.kind == "SET") {
    figures += figure("Visited cells", name, cell_map(map->second));
  }
  if (!site.slots.empty())
    figures += figure("Best value per slot", name, slot_chart(site.slots) + slot_table(site));
  if (const std::vector<Point> points = history_of(site, history); !points.empty()) {
    figures +=
        figure(site.slots.empty() ? "Distinct values" : "Best value", name, time_chart(points));
  }
  return figures;
}

Html roadblock_card(const Roadblock& roadblock, std::size_t rank, const Html& link) {
  Html card = tag("b", Html(std::to_string(rank) + ". ") + link) + " in " +
              tag("code", roadblock.place.function);
  if (roadblock.hidden_edges > 0)
    card += badge("edges", "hides " + counted(roadblock.whole_edges(), "edge"));
  if (!roadblock.missing.empty()) card += badge("", std::string(name_of(roadblock.cause)));
  Html source;
  std::uint32_t number = roadblock.first_line;
  for (const std::string& line : roadblock.source) {
    const Html text = align_right(std::to_string(number), 5) + "  " + line;
    source += (number++ == roadblock.place.line ? tag("mark", text) : text) + "\n";
  }
  if (!source.empty()) card += tag("pre", source);
  Html facts = "Reached by " + input_name(roadblock.input);
  if (!roadblock.right.empty()) {
    facts +=
        " · nearest: " + tag("code", roadblock.left) + " against " + tag("code", roadblock.right);
  }
  if (!roadblock.missing.empty()) card += tag("p", tag("code", missing_text(roadblock)));
  card += tag("p", roadblock.suggestion.advice);
  if (const std::optional<TrialOutcome>& trial = roadblock.trial) {
    const bool has_helped = trial->result == TrialOutcome::Result::turned ||
                            trial->result == TrialOutcome::Result::nearer;
    card +=
        styled("p", "trial",
               badge(has_helped ? "helping" : "", "trial: " + std::string(name_of(trial->result))) +
                   trial->text);
  }
  if (!roadblock.suggestion.patch.empty()) {
    card += tag("details",
                styled("summary", "quiet", "The patch") + tag("pre", roadblock.suggestion.patch));
  }
  return styled("div", "card roadblock", card + styled("p", "quiet", facts));
}

Html crash_card(const Crash& crash) {
  Html card =
      tag("b", crash.diagnosis.kind) +
      (crash.reproducible ? badge("failed", "reproducible") : badge("", "not in this build")) +
      styled("span", "quiet", counted(crash.inputs.size(), "input"));
  std::string frames;
  const std::span<const Place> stack = crash.diagnosis.frames;
  for (const Place& frame : stack.first(std::min(stack.size(), frames_listed))) {
    frames += frame.function + "  " + frame.text() + "\n";
  }
  if (!frames.empty()) card += tag("pre", frames);
  if (!crash.diagnosis.example.empty()) card += tag("pre", join(crash.diagnosis.example, "\n"));
  card += tag("p", tag("code", crash.command));
  if (!crash.diagnosis.report.empty()) {
    card += tag("details",
                styled("summary", "quiet", "What it wrote") + tag("pre", crash.diagnosis.report));
  }
  return styled("div", "card crash", card);
}

}  // namespace

Html overview_section(const TargetRecord& record, std::span<const HistorySample> history) {
  const Summary& summary = record.summary;
  const auto count = [](std::uint64_t number) {
    return compact_count(static_cast<double>(number));
  };
  const std::string state(name_of(record.state));
  // Under a virtual state an edge counts many times.
  const bool has_total = summary.total_edges > 0 && summary.total_edges >= summary.edges;
  return tag("h2", Html(record.name) + badge(state, state)) +
         styled("p", "quiet", tag("code", shell_command(record.command.arguments))) +
         styled("div", "tiles",
                tile("Run time", compact_duration(record.run_seconds)) +
                    tile("Executions", count(summary.counters.executions)) +
                    tile("Edges", count(summary.edges),
                         has_total ? " of " + count(summary.total_edges) : "") +
                    tile("Inputs", count(summary.queue),
                         summary.max_queue > 0 ? " + " + count(summary.max_queue) + " best" : "") +
                    tile("Crashes", count(record.crashes)) + tile("Hangs", count(record.hangs))) +
         styled(
             "div", "figures",
             figure("Edges", "", history_chart(history, &HistorySample::edges)) +
                 figure("Inputs", "in the queue", history_chart(history, &HistorySample::queue)) +
                 figure("Speed", "executions a second",
                        history_chart(history, &HistorySample::speed)));
}

Html annotations_section(const TargetRecord& record, std::span<const HistorySample> history,
                         const CellMaps& maps, SourceView& view) {
  if (record.summary.sites.empty())
    return tag("h3", "Annotations") + styled("p", "quiet", "No annotation has run.");
  Html rows = row("th", {"Site", "Kind", "Progress", "Finds", "Edges from them", "Entries",
                         "Share of time", "Verdict"});
  Html figures;
  for (const SiteSummary& site : record.summary.sites) {
    const std::string verdict(name_of(site.verdict));
    const Html note =
        styled("aside", "site",
               tag("b", "IJON_" + site.kind) + (" " + progress_words(site) + ", " + verdict));
    rows +=
        row("td", {view.mark(view.full_name(site.file, record.command.directory), site.line, note),
                   site.annotation.empty() ? Html(site.kind) : tag("code", site.annotation),
                   progress_words(site), std::to_string(site.finds),
                   std::to_string(site.descendant_edges), std::to_string(site.entries),
                   with_decimals(100 * site.time_share, 0) + "%",
                   badge(verdict, verdict) + " " +
                       styled("span", "quiet", std::string(name_of(site.stall)))});
    figures += site_figures(site, history, maps);
  }
  return tag("h3", "Annotations") + styled("div", "card", tag("table", rows)) +
         styled("div", "figures", figures);
}

Html automatic_section(const TargetRecord& record, SourceView& view) {
  if (record.summary.automatic.empty()) return {};
  Html rows = row("th", {"Place", "Line to paste", "Progress", "Finds", "Edges from them",
                         "Share of time", "Standing"});
  for (const SiteSummary& site : record.summary.automatic) {
    const Html note =
        styled("aside", "site", tag("b", "Automatic: ") + tag("code", site.annotation));
    rows += row(
        "td", {view.mark(view.full_name(site.file, record.command.directory), site.line, note),
               tag("code", site.annotation), progress_words(site), std::to_string(site.finds),
               std::to_string(site.descendant_edges), with_decimals(100 * site.time_share, 0) + "%",
               site.is_on_trial ? badge("", "on trial") : badge("helping", "kept")});
  }
  return tag("h3", "Automatic annotations") + styled("div", "card", tag("table", rows));
}

Html roadblocks_section(const Roadblocks& roadblocks, SourceView& view) {
  Html section;
  std::size_t rank = 0;
  for (const RoadblockGroup& group : groups_of(roadblocks.list)) {
    Html cards;
    if (group.is_for_input && !roadblocks.note.empty())
      cards += styled("p", "notice", roadblocks.note);
    for (std::size_t index = 0; index < std::min(group.members.size(), roadblocks_marked);
         index++) {
      const Roadblock& roadblock = group.members[index];
      const Html note = tag(
          "aside", tag("b", "Roadblock " + std::to_string(rank + index + 1) + ". ") +
                       tag("code", missing_text(roadblock)) + " " + roadblock.suggestion.advice);
      const Html link = view.mark(roadblock.place.file, roadblock.place.line, note);
      if (index < roadblocks_listed) cards += roadblock_card(roadblock, rank + index + 1, link);
    }
    rank += group.members.size();
    if (cards.empty()) continue;
    const Html title = Html(group.title + " ") +
                       styled("span", "quiet", std::to_string(group.members.size()) + " in all");
    section += group.is_for_input || group.is_for_harness
                   ? tag("h3", title) + cards
                   : tag("details", styled("summary", "group", title) + cards);
  }
  return section;
}

Html changes_section(const Changes& changes, SourceView& view) {
  Html rows;
  for (const auto& [reached, style, label] : {std::tuple{Reached::no, "failed", "never ran"},
                                              {Reached::unknown, "", "unknown"},
                                              {Reached::yes, "reached", "ran"}}) {
    for (const Stretch& stretch : stretches_of(changes, reached)) {
      const Place& place = stretch.first.place;
      Html before;
      if (stretch.first.barrier) {
        const Barrier& barrier = changes.barriers[*stretch.first.barrier];
        before = view.mark(barrier.place.file, barrier.place.line, {}) + " " +
                 tag("code", barrier.reason) + " " + barrier.advice;
      }
      const Html link =
          view.mark(place.file, place.line, styled("aside", "site", "Changed: " + stretch.text()));
      rows += row(
          "td",
          {link + (stretch.last_line == place.line ? "" : "-" + std::to_string(stretch.last_line)),
           badge(style, label), before});
    }
  }
  const Html title =
      tag("h3", "The last diff " + styled("span", "quiet", changes_headline(changes)));
  return rows.empty()
             ? title
             : title + styled("div", "card",
                              tag("table", row("th", {"Lines", "Result", "Behind"}) + rows));
}

Html uncalled_section(std::span<const UncalledPlace> functions, SourceView& view) {
  if (functions.empty()) return {};
  Html rows = row("th", {"Function", "Place", "Lines that it hides"});
  for (const auto& [place, hidden_lines] :
       functions.first(std::min(functions.size(), uncalled_listed))) {
    rows +=
        row("td", {tag("code", place.function),
                   view.mark(place.file, place.line, tag("aside", "The harness never calls this.")),
                   std::to_string(hidden_lines)});
  }
  return tag("h3", "Public functions that the harness never calls " +
                       styled("span", "quiet", std::to_string(functions.size()) + " in all")) +
         styled("div", "card", tag("table", rows));
}

Html crashes_section(std::span<const Crash> crashes) {
  Html cards;
  for (const Crash& crash : crashes) cards += crash_card(crash);
  return cards.empty() ? cards : tag("h3", "Crashes") + cards;
}

Html slowest_section(const Coverage& coverage) {
  const std::vector<float>& times = coverage.nanoseconds;
  const double total = std::accumulate(times.begin(), times.end(), 0.0);
  if (total <= 0) return {};
  std::vector<std::size_t> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](std::size_t input) { return times[input]; });
  order.resize(std::min(order.size(), slowest_listed));
  Html rows = row("th", {"Input", "Size", "Time in one replay", "Share of the corpus's time"});
  for (const std::size_t input : order) {
    if (times[input] <= 0) break;
    rows += row("td", {input_name(coverage.inputs[input].path),
                       byte_size(coverage.inputs[input].bytes->size()),
                       with_decimals(times[input] / 1e6, 3) + " ms",
                       with_decimals(100 * times[input] / total, 1) + "%"});
  }
  return tag("h3", "Slowest inputs") + styled("div", "card", tag("table", rows));
}

}  // namespace ijon
