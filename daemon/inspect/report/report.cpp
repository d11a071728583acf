#include "inspect/report/report.h"

#include <algorithm>

#include "inspect/coverage/address_lines.h"
#include "inspect/report/sections.h"
#include "inspect/report/style.h"
#include "support/error.h"

namespace ijon {
namespace {

// Even if some text were to get past the escaping, the page could run and fetch nothing.
constexpr std::string_view page_start =
    "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">"
    "<meta name=\"viewport\" content=\"width=device-width\">"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'\">";

// Whether the cells come from an IJON_SET(x, y), and so can be drawn as a map. Records do not say
// how many arguments it had, so the test is whether y varies. A single 64-bit value also fills y,
// but then y is only its sign or is as scattered as a hash, and those cases are ruled out.
bool is_map(const Cells& cells) {
  constexpr std::int64_t tallest = 1 << 24;
  std::int64_t low = INT32_MAX;
  std::int64_t high = INT32_MIN;
  bool is_sign = true;
  for (const auto& [cell, input] : cells) {
    low = std::min<std::int64_t>(low, cell.second);
    high = std::max<std::int64_t>(high, cell.second);
    is_sign &= cell.second == (cell.first < 0 ? -1 : 0);
  }
  return !is_sign && high > low && high - low < tallest;
}

CellMaps visited_cells(const StoredTarget& target, const Coverage& coverage, Progress& progress) {
  const auto is_set = [](const SiteSummary& site) { return site.kind == "SET"; };
  if (std::ranges::none_of(target.record.summary.sites, is_set)) return {};
  CellMaps maps;
  Replayer replayer(target.settings);
  replayer.run_each(views_of(coverage.inputs), [&](std::size_t input, const Run& run) {
    progress.show("drawing maps", input, coverage.inputs.size());
    const std::vector<Site>& sites = replayer.executor().sites();
    std::vector<Cells*> cells(sites.size());
    for (const ijon_record record : run.records) {
      if (record.site >= sites.size() || sites[record.site].kind != IJON_KIND_SET) continue;
      Cells*& map = cells[record.site];
      if (map == nullptr) map = &maps[{sites[record.site].file, sites[record.site].line}];
      map->try_emplace(
          {static_cast<std::int32_t>(record.value), static_cast<std::int32_t>(record.value >> 32)},
          input);
    }
  });
  std::erase_if(maps, [](const auto& map) { return !is_map(map.second); });
  return maps;
}

// gcc tells only of the blocks that ran, which is enough to colour their lines and not to count
// them.
SourceCoverage lines_run_under_gcc(const Coverage& coverage, Progress& progress) {
  std::vector<BlockId> blocks;
  for (BlockId id = 0; id < coverage.graph.blocks.size(); id++) {
    if (coverage.graph.blocks[id].entry == no_block) blocks.push_back(id);
  }
  SourceCoverage files = lines_by_address(coverage, blocks, progress);
  std::erase_if(files, [](const auto& each) {
    return each.second.lines.empty() || Place{.file = each.first}.is_library();
  });
  return files;
}

Html target_section(const StoredTarget& target, Progress& progress) {
  const TargetRecord& record = target.record;
  Html notices;
  if (!record.trouble.empty()) notices += styled("p", "notice", record.trouble);
  const auto attempt = [&](const std::string& part, const auto& work) {
    try {
      work();
    } catch (const Failure& error) {
      notices += styled("p", "notice", "The report lacks " + part + ": " + error.what());
      progress.warn(record.name + ": the report lacks " + part + ": " + error.what());
    }
  };

  SourceView view(record.name);
  SourceFiles sources;
  Coverage coverage;
  CellMaps maps;
  Roadblocks roadblocks;
  std::vector<Crash> crashes;
  attempt("coverage", [&] {
    Symbolizer names;
    coverage = measure_coverage(target, progress);
    maps = visited_cells(target, coverage, progress);
    view.add_coverage(lines_run_under_gcc(coverage, progress));
    view.add_coverage(source_coverage(coverage, progress));
    roadblocks = find_roadblocks(target, coverage, names, sources, progress);
  });
  Html changes;
  attempt("the changed lines", [&] {
    const std::optional<std::vector<ChangedFile>> diff = stored_diff(target.folder);
    if (diff) changes = changes_section(find_changes(target, coverage, *diff, progress), view);
  });
  attempt("crashes", [&] { crashes = list_crashes(target, progress); });

  const std::vector<HistorySample> history = target.folder.history();
  Html section = overview_section(record, history) + notices + changes;
  section += annotations_section(record, history, maps, view);
  section += automatic_section(record, view);
  section += crashes_section(crashes);
  section += roadblocks_section(roadblocks, view);
  section += uncalled_section(roadblocks.uncalled, view);
  section += slowest_section(coverage);
  if (const Html files = view.render(sources); !files.empty()) {
    section +=
        tag("h3",
            "Source " + styled("span", "quiet",
                               "green lines ran, red ones never did, and grey ones may have")) +
        files;
  }
  return tag("section", {{"id", record.name}}, section);
}

}  // namespace

std::string report_page(const std::filesystem::path& output, std::span<const StoredTarget> targets,
                        Progress& progress) {
  Html links;
  Html sections;
  for (const StoredTarget& target : targets) {
    links += tag("a", {{"href", "#" + target.record.name}}, target.record.name);
    sections += target_section(target, progress);
  }
  if (targets.empty()) sections = styled("p", "notice", "This campaign has no target yet.");
  const Html header =
      tag("header", tag("h1", "ijon") + tag("span", output.string()) + tag("nav", links));
  return (Html::verbatim(page_start) + tag("title", "ijon: " + output.string()) +
          tag("style", Html::verbatim(report_style)) + tag("body", header + tag("main", sections)) +
          Html::verbatim("</html>\n"))
      .markup();
}

}  // namespace ijon
