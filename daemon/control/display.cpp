#include "control/display.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/text.h"

namespace ijon {
namespace {

constexpr std::size_t panel_width = 79;

// SGR parameters, from the sixteen colours that follow the terminal's theme.
namespace ink {
constexpr const char* plain = "";
constexpr const char* bold = "1";
constexpr const char* faint = "2";
constexpr const char* red = "1;31";
constexpr const char* green = "32";
constexpr const char* yellow = "33";
constexpr const char* cyan = "36";
constexpr const char* title = "1;36";
}  // namespace ink

struct Span {
  std::string text;
  const char* ink = ink::plain;
};

using Line = std::vector<Span>;

std::string render(const std::vector<Line>& lines, bool colour, std::size_t width) {
  std::string text;
  for (const Line& line : lines) {
    std::size_t room = width;
    for (const Span& span : line) {
      if (room == 0) break;
      const std::string shown = keep_start(span.text, room);
      room -= columns(shown);
      const bool inked = colour && *span.ink != '\0';
      text += inked ? "\x1b[" + (span.ink + ("m" + shown)) + "\x1b[0m" : shown;
    }
    text += '\n';
  }
  return text;
}

const char* ink_of(TargetState state) {
  constexpr std::array inks = {ink::green, ink::yellow, ink::red, ink::faint};
  return inks.at(static_cast<std::size_t>(state));
}

const char* ink_of(Verdict verdict) {
  constexpr std::array inks = {ink::green, ink::yellow, ink::yellow, ink::red,
                               ink::green, ink::faint,  ink::faint};
  return inks.at(static_cast<std::size_t>(verdict));
}

const char* meaning_of(const SiteSummary& site) {
  constexpr std::array stalls = {
      "",
      "its inputs have led to no new code and no fault",
      "it helped, but has led to nothing new of late",
      "it is still millions from its goal, and will not get there by steps",
  };
  if (site.stall != Stall::none) return stalls.at(static_cast<std::size_t>(site.stall));
  const bool has_values = site.distinct > 0 || !site.slots.empty();
  if (site.verdict == Verdict::constant && !site.annotation.empty() && !has_values)
    return "no run has given it a value; `ijonctl variables` lists other probes";
  constexpr std::array meanings = {
      "it has led to new code, a fault or steady progress of late",
      "it has led to nothing new of late",
      "its value never changes, so it gives no guidance",
      "it has too many values; make it coarser, or mute it",
      "it has reached its goal",
      "switched off by `ijonctl mute`",
      "it has had too few runs to be judged",
  };
  return meanings.at(static_cast<std::size_t>(site.verdict));
}

std::string count(std::uint64_t number) { return compact_count(static_cast<double>(number)); }

std::string count(std::uint64_t number, const std::string& noun) {
  return count(number) + " " + noun + (number == 1 ? "" : "s");
}

std::string since(std::int64_t then, std::int64_t now) {
  if (then == 0) return "never";
  const std::string age = compact_duration(static_cast<double>(now) - static_cast<double>(then));
  return age.substr(0, age.find(' ')) + " ago";
}

std::string place_of(const SiteSummary& site) {
  return printable(site.file) + ":" + std::to_string(site.line);
}

std::string progress_of(const SiteSummary& site) {
  const SlotSummary* const best = best_slot(site);
  if (best == nullptr) return count(site.distinct, "value");
  return "best " + printable(best->value) +
         (site.slots.size() > 1 ? ", " + count(site.slots.size(), "slot") : "");
}

std::string replay_progress(const Summary& summary) {
  return "replaying: " + std::to_string(summary.replay_total - summary.replay_left) + " of " +
         counted(summary.replay_total, "input");
}

std::string why_no_sites(const TargetRecord& record) {
  const auto ignored = record.options.find("no-annotations");
  const bool on_purpose =
      ignored != record.options.end() && ignored->second == std::vector<std::string>{"true"};
  return on_purpose ? "annotations are ignored (--no-annotations)" : "no annotation has run";
}

// Says what snapshots have gained, or why they are off. Empty if they were never worth trying.
std::string snapshot_note(const Summary& summary) {
  if (!summary.snapshot_obstacle.empty()) return "snapshots are off: " + summary.snapshot_obstacle;
  const std::string saved = "have saved " + compact_duration(summary.counters.seconds_saved);
  if (summary.snapshot_gain > 0) {
    return "snapshots make a run " + with_decimals(summary.snapshot_gain, 1) +
           " times as fast, and " + saved;
  }
  return summary.counters.seconds_saved >= 1 ? "snapshots are not in use now, but " + saved : "";
}

// Says why a program's process is not reused. Empty if it is, or if the target is no such program.
std::string reuse_note(const Summary& summary) {
  return summary.reuse_obstacle.empty() ? "" : "each input has a fork: " + summary.reuse_obstacle;
}

std::string automatic_note(const Summary& summary) {
  const auto on_trial = std::ranges::count(summary.automatic, true, &SiteSummary::is_on_trial);
  return "automatic annotations: " + std::to_string(std::ssize(summary.automatic) - on_trial) +
         " kept, " + std::to_string(on_trial) + " on trial";
}

std::string step_note(const StepCount& step) {
  return printable(step.name) + " ran " + count(step.ran, "time") +
         (step.refused == 0 ? "" : " and was refused " + count(step.refused, "time"));
}

Line heading() {
  return {{"   target        state     execs  per s  edges  queue  max crash hang last find",
           ink::faint}};
}

Line target_line(const TargetRecord& record, std::int64_t now) {
  const Summary& summary = record.summary;
  const bool running = record.state == TargetState::running;
  const auto cell = [](const std::string& text, std::size_t width) {
    return " " + align_right(text, width - 1);
  };
  return {
      {running ? " ● " : " ○ ", ink_of(record.state)},
      {align_left(keep_start(printable(record.name), 13), 14), ink::bold},
      {align_left(name_of(record.state), 8), ink_of(record.state)},
      {cell(count(summary.counters.executions), 7) +
       cell(running ? compact_count(record.speed) : "-", 7) + cell(count(summary.edges), 7) +
       cell(count(summary.queue), 7) + cell(count(summary.max_queue), 5)},
      {cell(count(record.crashes), 6), record.crashes > 0 ? ink::red : ink::faint},
      {cell(count(record.hangs), 5), record.hangs > 0 ? ink::yellow : ink::faint},
      {cell(since(summary.counters.last_find, now), 10)},
  };
}

Line site_line(const SiteSummary& site, std::int64_t now) {
  const std::string place = place_of(site);
  return {
      {align_left(keep_end(place.substr(place.rfind('/') + 1), 16), 17), ink::cyan},
      {align_left(keep_start(printable(site.kind), 9), 6) + " "},
      {align_left(keep_start(progress_of(site), 20),
                  26 - std::clamp<std::size_t>(columns(printable(site.kind)), 6, 9)),
       ink::bold},
      {align_right(count(site.finds, "find"), 11) + " "},
      {align_left(name_of(site.verdict), 9), ink_of(site.verdict)},
      {align_right(since(site.last_find, now), 9)},
  };
}

void describe_site(const SiteSummary& site, const std::string& remark, std::int64_t now,
                   std::vector<Line>& lines) {
  lines.push_back(
      {{place_of(site), ink::cyan}, {"  " + printable(site.kind), ink::bold}, {remark}});
  if (!site.annotation.empty()) lines.push_back({{"  " + printable(site.annotation)}});
  lines.push_back({{"  " + std::string{name_of(site.verdict)}, ink_of(site.verdict)},
                   {std::string{": "} + meaning_of(site)}});
  lines.push_back({{"  " +
                    (site.slots.empty() ? counted(site.distinct, "distinct value")
                                        : counted(site.slots.size(), "slot")) +
                    ", " + counted(site.finds, "find") +
                    (site.last_find == 0 ? "" : ", the last " + since(site.last_find, now))}});
  lines.push_back(
      {{"  " + counted(site.descendant_edges, "new edge") + " and " +
        counted(site.faults, "fault") + " from its inputs, for " + std::to_string(site.entries) +
        " in the queue and " + with_decimals(100 * site.time_share, 0) + "% of the time"}});
}

// What goes below a target, in at most `room` lines.
std::vector<Line> detail_lines(const TargetRecord& record, std::size_t room, std::int64_t now) {
  const Summary& summary = record.summary;
  std::vector<Line> lines;
  if (!record.trouble.empty()) {
    lines.push_back({{printable(record.trouble.substr(0, record.trouble.find('\n'))), ink::red}});
  }
  if (summary.replay_left > 0 && record.state == TargetState::running) {
    lines.push_back({{replay_progress(summary), ink::yellow}});
  } else if (summary.sites.empty() && summary.automatic.empty() &&
             summary.counters.executions > 0 && summary.counters.steps.empty()) {
    lines.push_back({{why_no_sites(record), ink::faint}});
  }
  for (const StepCount& step : summary.counters.steps)
    lines.push_back({{step_note(step), step.ran == 0 ? ink::yellow : ink::plain}});
  for (const SiteSummary& site : summary.sites) lines.push_back(site_line(site, now));
  if (!summary.automatic.empty()) lines.push_back({{automatic_note(summary), ink::faint}});
  for (const std::string& note : {reuse_note(summary), snapshot_note(summary)}) {
    if (!note.empty()) lines.push_back({{printable(note), ink::faint}});
  }
  if (const std::size_t all = lines.size(); all > room) {
    lines.resize(room);
    if (room > 1) {
      lines.back() = {{"and " + std::to_string(all - room + 1) + " more: ijonctl annotations " +
                           printable(record.name),
                       ink::faint}};
    }
  }
  for (Line& line : lines) {
    line.insert(line.begin(), {&line == &lines.back() ? "   └ " : "   ├ ", ink::faint});
  }
  return lines;
}

}  // namespace

Screen screen_of(int descriptor) {
  const auto variable = [](const char* name) -> std::string_view {
    const char* const value = ::secure_getenv(name);
    return value == nullptr ? "" : value;
  };
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0 || variable("TERM") == "dumb") return {};
  return {true, variable("NO_COLOR").empty(), size.ws_col > 0 ? size.ws_col : 80U,
          size.ws_row > 0 ? size.ws_row : 24U};
}

std::string status_panel(const std::vector<TargetRecord>& records, const std::string& title,
                         const Screen& screen, std::int64_t now) {
  constexpr std::size_t most_details = 12;
  std::string rule = " ";
  for (std::size_t column = 1; column < panel_width; ++column) rule += "─";
  std::vector<Line> lines = {
      {{" ijon  ", ink::title}, {printable(title)}}, {{rule, ink::faint}}, heading()};
  // One row stays free for the cursor.
  const std::size_t rows = std::max<std::size_t>(screen.rows, lines.size() + 2) - lines.size() - 1;
  const std::size_t shown = records.size() <= rows ? records.size() : rows - 1;
  std::size_t spare = shown == records.size() ? rows - shown : 0;
  for (std::size_t index = 0; index < shown; ++index) {
    lines.push_back(target_line(records[index], now));
    const std::size_t room = std::min(spare / (shown - index), most_details);
    const std::vector<Line> details = detail_lines(records[index], room, now);
    lines.insert(lines.end(), details.begin(), details.end());
    spare -= details.size();
  }
  if (shown < records.size()) {
    lines.push_back(
        {{"   and " + counted(records.size() - shown, "more target") + ": ijonctl status",
          ink::faint}});
  }
  if (records.empty()) lines.push_back({{"   no target yet: ijonctl attach NAME -- ./target"}});
  return render(lines, screen.colour, std::min(panel_width, screen.columns - 1));
}

std::string status_line(const TargetRecord& record) {
  const Summary& summary = record.summary;
  const std::string start = record.name + ": " + std::string{name_of(record.state)} + ", ";
  const bool running = record.state == TargetState::running;
  if (running && summary.replay_left > 0) return printable(start + replay_progress(summary));
  const std::string reuse = reuse_note(summary);
  const std::string snapshots = snapshot_note(summary);
  std::string steps;
  for (const StepCount& step : summary.counters.steps)
    steps += (steps.empty() ? "; " : ", ") + step_note(step);
  return printable(start + count(summary.counters.executions, "execution") +
                   (running ? " (" + compact_count(record.speed) + "/s), " : ", ") +
                   counted(summary.edges, "edge") + ", queue " + std::to_string(summary.queue) +
                   ", max queue " + std::to_string(summary.max_queue) + ", " +
                   counted(record.crashes, "crash") + ", " + counted(record.hangs, "hang") + steps +
                   (!summary.automatic.empty()               ? "; " + automatic_note(summary)
                    : summary.sites.empty() && steps.empty() ? "; " + why_no_sites(record)
                                                             : "") +
                   (reuse.empty() ? "" : "; " + reuse) +
                   (snapshots.empty() ? "" : "; " + snapshots));
}

std::string annotation_listing(const TargetRecord& record, const Screen& screen, std::int64_t now) {
  std::vector<Line> lines;
  for (const SiteSummary& site : record.summary.sites) {
    if (!lines.empty()) lines.emplace_back();
    describe_site(site, "", now, lines);
    for (const SlotSummary& slot : site.slots) {
      lines.push_back(
          {{"  slot " + printable(slot.slot) + ": ", ink::faint}, {printable(slot.value)}});
    }
  }
  if (lines.empty() && record.summary.automatic.empty()) {
    lines.push_back({{printable(record.name) + ": " + why_no_sites(record) + " in " +
                      count(record.summary.counters.executions, "execution")}});
  }
  for (const SiteSummary& site : record.summary.automatic) {
    lines.emplace_back();
    describe_site(site, site.is_on_trial ? "  automatic, on trial" : "  automatic, kept", now,
                  lines);
  }
  return render(lines, screen.colour, SIZE_MAX);
}

}  // namespace ijon
