#include "pass/branches/include_places.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <string_view>

namespace ijon::pass {

using namespace clang;

IncludePlaces::IncludePlaces(const SourceManager& sources, const LangOptions& language, FileID file,
                             unsigned first_line)
    : first_line_(first_line), after_includes_(first_line) {
  Lexer lexer(file, sources.getBufferOrFake(file), sources, language);
  Token token;
  const auto advance = [&] {
    lexer.LexFromRawLexer(token);
    return token.isNot(tok::eof);
  };
  std::vector<std::size_t> open;
  while (advance()) {
    if (token.isNot(tok::hash) || !token.isAtStartOfLine()) continue;
    const unsigned start = sources.getSpellingLineNumber(token.getLocation());
    lexer.setParsingPreprocessorDirective(true);
    advance();
    const std::string_view name = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
    while (!token.isOneOf(tok::eod, tok::eof)) advance();
    const unsigned end = sources.getSpellingLineNumber(token.getLocation()) + 1;
    if (name == "include" && start < first_line) {
      after_includes_ = end;
    } else if (name.starts_with("if")) {
      open.push_back(conditionals_.size());
      conditionals_.push_back({start});
    } else if (name.starts_with("el") && !open.empty()) {
      conditionals_[open.back()].later_arms.push_back(start);
    } else if (name == "endif" && !open.empty()) {
      conditionals_[open.back()].end = end;
      open.pop_back();
    }
  }
}

unsigned IncludePlaces::line_for(unsigned statement_line) const {
  for (const Conditional& each : conditionals_) {
    if (each.start >= after_includes_ || each.end <= after_includes_) continue;
    const auto is_between = [&](unsigned arm) {
      return arm >= after_includes_ && arm < statement_line;
    };
    if (statement_line < each.end && llvm::none_of(each.later_arms, is_between)) continue;
    // Past the first declaration, the #endif may lie inside of something.
    return each.end <= first_line_ ? each.end : each.start;
  }
  return after_includes_;
}

}  // namespace ijon::pass
