#include "inspect/changes/places.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace ijon {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> parts_from_end(const std::string& path) {
  const fs::path relative = fs::path(path).lexically_normal().relative_path();
  std::vector<std::string> parts(relative.begin(), relative.end());
  std::ranges::reverse(parts);
  return parts;
}

bool is_header(const fs::path& file) {
  constexpr std::array endings{".h", ".hh", ".hpp", ".hxx", ".inc", ".def"};
  return std::ranges::count(endings, file.extension()) > 0;
}

std::string_view trimmed(std::string_view line) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

// The line at which the source has the hunk's text, as near as can be to where the hunk says.
std::optional<std::uint32_t> locate(const Hunk& hunk, std::span<const std::string> source) {
  std::optional<std::uint32_t> best;
  const auto gap = [&](std::int64_t line) { return std::abs(line - hunk.first_line); };
  for (std::size_t at = 0; !hunk.lines.empty() && at + hunk.lines.size() <= source.size(); at++) {
    if (best && gap(at + 1) >= gap(*best)) break;
    if (std::ranges::equal(hunk.lines, source.subspan(at, hunk.lines.size()), {}, trimmed, trimmed))
      best = at + 1;
  }
  return best;
}

class Finder {
 public:
  explicit Finder(const SourceProgram& program) : program_(program) {
    for (BlockId id = 0; id < program.blocks.size(); id++) {
      for (const SourceLine& line : program.blocks[id].lines)
        code_[{line.file, line.line}].push_back(id);
    }
  }

  void add(const ChangedFile& changed) {
    const std::vector<std::string> wanted = parts_from_end(changed.path);
    std::multimap<std::pair<bool, std::size_t>, std::uint32_t, std::greater<>> candidates;
    for (std::uint32_t file = 0; file < program_.files.size(); file++) {
      if (fs::path(program_.files[file]).filename() != fs::path(changed.path).filename()) continue;
      const std::vector<std::string> own = parts_from_end(program_.files[file]);
      const std::size_t common = std::ranges::mismatch(wanted, own).in1 - wanted.begin();
      const std::span<const std::string> source = sources_.lines(program_.files[file]);
      const bool has_text = std::ranges::any_of(
          changed.hunks, [&](const Hunk& hunk) { return locate(hunk, source).has_value(); });
      // With nothing to compare, any folders before the last may be a prefix.
      const bool has_no_text =
          source.empty() ||
          std::ranges::all_of(changed.hunks, [](const Hunk& hunk) { return hunk.lines.empty(); });
      if (has_text || common + 1 >= wanted.size() || (has_no_text && common >= 2)) {
        candidates.emplace(std::pair(has_text, common), file);
      }
    }
    found_.has_source_file |= !candidates.empty() || is_header(changed.path);
    if (candidates.empty()) return;
    const auto [first, end] = candidates.equal_range(candidates.begin()->first);
    for (auto each = first; each != end; ++each) add(changed, each->second);
  }

  ChangedCode finish() { return std::move(found_); }

 private:
  void add(const ChangedFile& changed, std::uint32_t file) {
    const std::span<const std::string> source = sources_.lines(program_.files[file]);
    bool differs = false;
    for (const Hunk& hunk : changed.hunks) {
      const std::optional<std::uint32_t> located = locate(hunk, source);
      differs |= !located && !hunk.lines.empty() && !source.empty();
      for (const Hunk::Edit& edit : hunk.edits) {
        const FileLine start{file, located.value_or(hunk.first_line) + edit.offset};
        const auto first = code_.lower_bound(start);
        const auto end = code_.lower_bound({file, std::max(start.line, start.line + edit.added)});
        found_.lines.insert(first, end);
        if (first == end && edit.has_removed) add_deletion(start);
      }
    }
    if (differs) {
      found_.warnings.push_back(program_.files[file] +
                                " does not have the text that the diff gives it; check that the "
                                "diff ends at the commit that was built");
    }
  }

  // The gap lies in a function if that has code on both sides of it, or on the line just before it.
  void add_deletion(FileLine gap) {
    const auto after = code_.lower_bound(gap);
    if (after == code_.begin() || std::prev(after)->first.file != gap.file) return;
    const auto before = std::prev(after);
    const auto function_of = [&](const auto& line) {
      return program_.blocks[line->second[0]].function;
    };
    if (after != code_.end() && after->first.file == gap.file &&
        function_of(after) == function_of(before)) {
      // Where the gap ends a block, the code after it lies outside.
      found_.deletions.insert(
          after->first.line > gap.line && before->first.line + 1 == gap.line ? *before : *after);
    } else if (before->first.line + 1 == gap.line) {
      found_.deletions.insert(*before);
    }
  }

  const SourceProgram& program_;
  std::map<FileLine, std::vector<BlockId>> code_;
  SourceFiles sources_;
  ChangedCode found_;
};

}  // namespace

ChangedCode find_changed_code(const SourceProgram& program, std::span<const ChangedFile> diff) {
  Finder finder(program);
  for (const ChangedFile& file : diff) finder.add(file);
  return finder.finish();
}

}  // namespace ijon
