#include "fleet/fleet_status.h"

#include <sys/stat.h>
#include <sys/utsname.h>

#include <set>

#include "fleet/scripts.h"
#include "support/hash.h"
#include "support/json.h"

namespace ijon {

template <>
struct JsonLayout<DaemonReport::Target> {
  static void members(auto& target, auto visit) {
    visit("name", target.name);
    visit("group", target.group);
    visit("state", target.state);
    visit("execs", target.execs);
    visit("execs_per_s", target.execs_per_s);
    visit("edges", target.edges);
    visit("queue", target.queue);
    visit("crashes", target.crashes);
    visit("imported", target.imported);
  }
};

template <>
struct JsonLayout<DaemonReport> {
  static void members(auto& report, auto visit) {
    visit("host", report.host);
    visit("output", report.output);
    visit("stopped", report.stopped);
    visit("targets", report.targets);
    visit("silent_seconds", report.silent_seconds);
    visit("quiet", report.quiet);
  }
};

namespace {

constexpr const char* reports_key = "ijon:daemons";
constexpr std::uint64_t quiet_after_seconds = 15;
constexpr std::size_t longest_report = limits::mebibyte / 4;
constexpr std::size_t most_status_bytes = 64 * limits::mebibyte;
constexpr std::size_t most_pages = 10000;

std::string host_name() {
  utsname names{};
  ::uname(&names);
  return &names.nodename[0];
}

// Throws `Failure`.
DaemonReport read_report(std::string_view text, std::uint64_t now) {
  const std::size_t space = text.find(' ');
  const auto then = parse_number<std::uint64_t>(text.substr(0, space));
  if (!then || space == std::string_view::npos) throw Failure{"no time"};
  auto report = from_json_text<DaemonReport>(text.substr(space));
  if (report.targets.size() > limits::targets) throw Failure{"too many targets"};
  report.silent_seconds = now - std::min(now, *then);
  report.quiet = !report.stopped && report.silent_seconds >= quiet_after_seconds;
  return report;
}

std::string text_cell(const std::string& text, std::size_t width) {
  return align_left(keep_start(printable(text), width), width) + " ";
}

std::string heading_of(const DaemonReport& daemon) {
  const std::string silence = compact_duration(static_cast<double>(daemon.silent_seconds));
  std::string text =
      keep_start(printable(daemon.host), 24) + " · " + keep_end(printable(daemon.output), 30);
  if (daemon.stopped) text += " · stopped " + silence + " ago";
  if (daemon.quiet) text += " · QUIET for " + silence;
  return text + "\n";
}

}  // namespace

std::uint64_t daemon_id(const std::filesystem::path& output) {
  // The folder's inode is hashed too, since two containers may have the same host name and path.
  struct stat status{};
  ::stat(output.c_str(), &status);
  return content_hash(as_bytes(host_name() + output.string()), status.st_ino);
}

void report_status(RedisSession& session, const std::filesystem::path& output,
                   const std::vector<TargetRecord>& records, bool stopped) {
  DaemonReport report{host_name(), output, stopped};
  for (const TargetRecord& record : records) {
    const auto group = record.options.find("group");
    const bool has_group = group != record.options.end() && !group->second.empty();
    const Summary& summary = record.summary;
    report.targets.push_back({record.name, has_group ? group->second.back().substr(0, 100) : "",
                              std::string{name_of(record.state)}, summary.counters.executions,
                              static_cast<std::uint64_t>(record.speed), summary.edges,
                              summary.queue, record.crashes, summary.counters.imported});
  }
  session.run(fleet_scripts::report, {reports_key},
              {std::to_string(daemon_id(output)), to_json_line(report)});
}

FleetStatus fetch_fleet_status(RedisSession& session) {
  FleetStatus fleet;
  std::set<std::string> seen;  // a scan may return an entry twice
  std::string cursor = "0";
  for (std::size_t pages = 0, bytes = 0; pages == 0 || cursor != "0"; ++pages) {
    if (pages == most_pages || bytes > most_status_bytes)
      throw Failure{"it has too many reports to list"};
    const RedisWords page = session.run(fleet_scripts::list, {reports_key},
                                        {cursor, std::to_string(longest_report)}, 2);
    cursor = page[0];
    const std::uint64_t now = parse_number<std::uint64_t>(page[1]).value_or(0);
    for (std::size_t at = 2; at + 1 < page.size(); at += 2) {
      bytes += sizeof(DaemonReport) + page[at].size() + page[at + 1].size();
      if (!seen.insert(page[at]).second) continue;
      try {
        bytes += fleet.daemons.emplace_back(read_report(page[at + 1], now)).targets.size() *
                 sizeof(DaemonReport::Target);
      } catch (const Failure&) {
        ++fleet.unreadable;
      }
    }
  }
  std::sort(fleet.daemons.begin(), fleet.daemons.end(), [](const auto& one, const auto& other) {
    return std::tie(one.host, one.output) < std::tie(other.host, other.output);
  });
  return fleet;
}

std::string fleet_status_json(const FleetStatus& fleet) {
  return json_listing({{"daemons", JsonCodec<std::vector<DaemonReport>>::encode(fleet.daemons)}});
}

std::string fleet_status_listing(const FleetStatus& fleet) {
  if (fleet.daemons.empty()) return "no daemon has reported to this server\n";
  std::string text =
      "  target         group      state     execs  per s  edges  queue  crash import\n";
  for (const DaemonReport& daemon : fleet.daemons) {
    text += heading_of(daemon);
    for (const DaemonReport::Target& target : daemon.targets) {
      text += "  " + text_cell(target.name, 14) +
              text_cell(target.group.empty() ? "-" : target.group, 10) +
              text_cell(daemon.quiet ? "quiet" : target.state, 7);
      for (const std::uint64_t figure :
           {target.execs, daemon.quiet ? 0 : target.execs_per_s, target.edges, target.queue,
            target.crashes, target.imported}) {
        text += " " + align_right(compact_count(static_cast<double>(figure)), 6);
      }
      text += "\n";
    }
  }
  return text;
}

}  // namespace ijon
