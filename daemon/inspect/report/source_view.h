// A target's source in the report: reached and unreached lines, with marks in place.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "inspect/coverage/source_coverage.h"
#include "inspect/report/html.h"
#include "inspect/source/source_files.h"

namespace ijon {

class SourceView {
 public:
  // `prefix` sets this target's anchors apart from the others'.
  explicit SourceView(std::string prefix) : prefix_(std::move(prefix)) {}

  void add_coverage(const SourceCoverage& coverage);

  // The file that an annotation means by its __FILE__, which may be relative.
  [[nodiscard]] std::string full_name(const std::string& file,
                                      const std::filesystem::path& directory) const;

  // Shows the note below the line. Returns a link to there.
  Html mark(const std::string& file, std::uint32_t line, const Html& note);

  [[nodiscard]] Html render(SourceFiles& sources) const;

 private:
  struct File {
    std::map<std::uint32_t, Reached> reached;  // by line
    std::map<std::uint32_t, Html> notes;
  };

  [[nodiscard]] std::string anchor(const std::string& file, std::uint32_t line) const;
  [[nodiscard]] Html render_lines(const std::string& name, const File& file,
                                  std::span<const std::string> lines) const;

  std::string prefix_;
  std::map<std::string, File> files_;
};

}  // namespace ijon
