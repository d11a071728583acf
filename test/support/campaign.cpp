#include "test/support/campaign.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace ijon::test {
namespace {

std::string trimmed(const std::string& text) {
  const auto first = text.find_first_not_of(' ');
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(' ') - first + 1);
}

}  // namespace

Stats read_stats(const Path& file) {
  Stats stats;
  std::istringstream lines(read_file(file));
  for (std::string line; std::getline(lines, line);) {
    const auto colon = line.find(':');
    if (colon == std::string::npos) throw std::runtime_error("no colon in the stats line " + line);
    stats[trimmed(line.substr(0, colon))] = trimmed(line.substr(colon + 1));
  }
  return stats;
}

std::uint64_t Campaign::number(const std::string& key) const {
  if (!stats.contains(key)) {
    throw std::runtime_error("fuzzer_stats has no " + key + ". ijond said:\n" + outcome.errors);
  }
  return std::stoull(stats.at(key));
}

std::vector<std::string> Campaign::inputs(const Path& kind) const {
  std::vector<std::string> contents;
  for (const auto& file : list_folder(folder / kind)) contents.push_back(read_file(file));
  return contents;
}

Campaign fuzz_with_auto(const Path& output, const Words& options, const Words& target,
                        const Surroundings& surroundings) {
  const auto given = [&](const char* flag) {
    return std::find(options.begin(), options.end(), flag) != options.end();
  };
  Words command = Words{"ijond", "-o", output} + options;
  if (!given("-j") && !given("--jobs")) command = command + Words{"-j", "1"};
  if (!given("--seed")) command = command + Words{"--seed", "1"};
  Campaign campaign{.outcome = run(command + Words{"--"} + target, surroundings),
                    .folder = output / "default"};
  const Path stats = campaign.folder / "fuzzer_stats";
  if (std::filesystem::exists(stats)) campaign.stats = read_stats(stats);
  return campaign;
}

}  // namespace ijon::test
