// Where a patch can put its #include in one file.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <vector>

namespace clang {
class LangOptions;
}

namespace ijon::pass {

class IncludePlaces {
 public:
  // `first_line` is that of the file's first declaration.
  IncludePlaces(const clang::SourceManager& sources, const clang::LangOptions& language,
                clang::FileID file, unsigned first_line);

  // The line before which it can stand. That is after the leading includes, since those may have to
  // come first, and under no #if that does not hold `statement_line` too.
  [[nodiscard]] unsigned line_for(unsigned statement_line) const;

 private:
  struct Conditional {
    unsigned start = 0;  // the line of its #if
    unsigned end = ~0U;  // the line after its #endif
    std::vector<unsigned> later_arms;
  };

  unsigned first_line_;
  unsigned after_includes_;
  std::vector<Conditional> conditionals_;  // by their starts, and so the outer first
};

}  // namespace ijon::pass
