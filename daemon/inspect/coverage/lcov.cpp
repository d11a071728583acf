#include "inspect/coverage/lcov.h"

#include <algorithm>
#include <sstream>

#include "support/json.h"
#include "support/text.h"

namespace ijon {
namespace {

struct Tally {
  void add(Reached each) {
    (each == Reached::unknown ? unknown : known)++;
    reached += each == Reached::yes ? 1 : 0;
  }
  [[nodiscard]] std::string text(std::string_view noun) const {
    return std::to_string(reached) + " of " + counted(known, noun);
  }

  std::size_t known = 0;
  std::size_t reached = 0;
  std::size_t unknown = 0;
};

struct Totals {
  void add(const FileCoverage& file) {
    for (const auto& [line, reached] : file.lines) lines.add(reached);
    for (const auto& [name, function] : file.functions) functions.add(function.reached);
    for (const auto& [place, branch] : file.branches) {
      for (const auto& [text, reached] : branch.ways) branches.add(reached);
    }
  }

  Tally lines;
  Tally functions;
  Tally branches;
};

Totals totals_of(const SourceCoverage& files) {
  Totals totals;
  for (const auto& [path, file] : files) totals.add(file);
  return totals;
}

// genhtml ends a function's name at its first comma, which would merge C++ overloads.
std::string without_commas(std::string name) {
  std::ranges::replace(name, ',', ';');
  return printable(name);
}

void write_functions(const FileCoverage& file, std::ostream& text) {
  std::ostringstream counts;
  for (const auto& [name, function] : file.functions) {
    if (function.reached == Reached::unknown) continue;
    text << "FN:" << function.line << ',' << without_commas(name) << '\n';
    counts << "FNDA:" << (function.reached == Reached::yes) << ',' << without_commas(name) << '\n';
  }
  text << counts.str();
}

void write_branches(const FileCoverage& file, std::ostream& text) {
  for (const auto& [place, branch] : file.branches) {
    unsigned number = 0;
    for (const auto& [way, reached] : branch.ways) {
      if (reached != Reached::unknown) {
        text << "BRDA:" << place.first << ',' << place.second << ',' << number << ','
             << (reached == Reached::yes ? '1'
                 : branch.was_tested     ? '0'
                                         : '-')
             << '\n';
      }
      number++;
    }
  }
}

}  // namespace

std::string lcov_tracefile(const SourceCoverage& files) {
  std::ostringstream text;
  for (const auto& [path, file] : files) {
    // The format has no way to escape a line break.
    if (path.find_first_of("\r\n") != std::string::npos) continue;
    Totals totals;
    totals.add(file);
    text << "TN:\nSF:" << path << '\n';
    write_functions(file, text);
    text << "FNF:" << totals.functions.known << "\nFNH:" << totals.functions.reached << '\n';
    write_branches(file, text);
    text << "BRF:" << totals.branches.known << "\nBRH:" << totals.branches.reached << '\n';
    for (const auto& [line, reached] : file.lines) {
      if (reached != Reached::unknown)
        text << "DA:" << line << ',' << (reached == Reached::yes) << '\n';
    }
    text << "LF:" << totals.lines.known << "\nLH:" << totals.lines.reached << "\nend_of_record\n";
  }
  return text.str();
}

std::string coverage_text(const SourceCoverage& files) {
  const Totals totals = totals_of(files);
  const std::size_t unknown = totals.lines.unknown;
  return "reached " + totals.lines.text("line") + ", " + totals.branches.text("branch") + " and " +
         totals.functions.text("function") + ", in " + counted(files.size(), "file") +
         (unknown == 0 ? "" : "; unknown for " + counted(unknown, "more line")) + "\n";
}

std::string coverage_json(const SourceCoverage& files) {
  const Totals totals = totals_of(files);
  Json json = {{"files", files.size()}};
  const auto add = [&](const std::string& key, const Tally& tally) {
    json[key] = tally.known;
    json[key + "_reached"] = tally.reached;
    json[key + "_unknown"] = tally.unknown;
  };
  add("lines", totals.lines);
  add("functions", totals.functions);
  add("branches", totals.branches);
  return json.dump() + "\n";
}

}  // namespace ijon
