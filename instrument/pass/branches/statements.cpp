#include "pass/branches/statements.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Lexer.h>

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <set>
#include <utility>

#include "pass/branches/include_places.h"

namespace ijon::pass {
namespace {

using namespace clang;

// clang gives a plugin no way to hand anything from its front end to its passes.
Statements& parsed_statements() {
  static Statements statements;
  return statements;
}

std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

class Gatherer {
 public:
  explicit Gatherer(ASTContext& context)
      : context_(context), sources_(context.getSourceManager()), language_(context.getLangOpts()) {}

  void gather() {
    find_places_to_include();
    visit(static_cast<const DeclContext&>(*context_.getTranslationUnitDecl()));
  }

 private:
  void find_places_to_include() {
    for (const Decl* declaration : context_.getTranslationUnitDecl()->noload_decls()) {
      const SourceLocation start = sources_.getExpansionLoc(declaration->getBeginLoc());
      if (start.isInvalid() || declaration->isImplicit() || is_foreign(start)) continue;
      const FileID file = sources_.getFileID(start);
      include_places_.try_emplace(file, sources_, language_, file, position_of(start).line);
    }
  }

  [[nodiscard]] bool is_foreign(SourceLocation place) const {
    return place.isInvalid() || sources_.isInSystemHeader(sources_.getExpansionLoc(place));
  }

  void visit(const DeclContext& scope) {
    for (const Decl* declaration : scope.noload_decls()) {
      if (!is_foreign(declaration->getLocation())) visit(*declaration);
    }
  }

  void visit(const Decl& declaration) {
    const bool was_in_template =
        std::exchange(is_in_template_, is_in_template_ || declaration.isTemplated());
    if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
      if (function->doesThisDeclarationHaveABody()) {
        add_landmarks(function->getBody());
        visit(function->getBody(), false);
      }
    } else if (const auto* inner = dyn_cast<DeclContext>(&declaration)) {
      visit(*inner);
    } else if (const auto* pattern = dyn_cast<TemplateDecl>(&declaration)) {
      if (pattern->getTemplatedDecl() != nullptr) visit(*pattern->getTemplatedDecl());
      visit_instances(*pattern);
    } else if (const auto* ally = dyn_cast<FriendDecl>(&declaration)) {
      if (ally->getFriendDecl() != nullptr) visit(*ally->getFriendDecl());
    }
    is_in_template_ = was_in_template;
  }

  // A constant that depends on a template's arguments has a value only in its instances.
  void visit_instances(const TemplateDecl& pattern) {
    if (!visited_templates_.insert(pattern.getCanonicalDecl()).second) return;
    if (const auto* function = dyn_cast<FunctionTemplateDecl>(&pattern)) {
      for (const FunctionDecl* instance : function->specializations()) {
        if (instance->isTemplateInstantiation()) visit(static_cast<const Decl&>(*instance));
      }
    } else if (const auto* record = dyn_cast<ClassTemplateDecl>(&pattern)) {
      for (const ClassTemplateSpecializationDecl* instance : record->specializations()) {
        if (!instance->isExplicitSpecialization())
          visit(static_cast<const DeclContext&>(*instance));
      }
    }
  }

  // All of a macro lies at one place, so its jumps count and its braces do not.
  void add_landmarks(const Stmt* node) {
    if (node == nullptr) return;
    const auto add = [&](SourceLocation place, Landmark landmark) {
      const PresumedLoc presumed = sources_.getPresumedLoc(place);
      if (presumed.isInvalid()) return;
      parsed_statements().add(presumed.getFilename(), {presumed.getLine(), presumed.getColumn()},
                              landmark);
    };
    if (isa<BreakStmt, ContinueStmt, GotoStmt, ReturnStmt>(node))
      add(node->getBeginLoc(), Landmark::jump);
    if (isa<CompoundStmt>(node) && node->getEndLoc().isFileID())
      add(node->getEndLoc(), Landmark::closing_brace);
    for (const Stmt* child : node->children()) add_landmarks(child);
  }

  void visit(const Stmt* node, bool needs_braces) {
    if (node == nullptr) return;
    if (const auto* label = dyn_cast<SwitchCase>(node)) {
      visit(label->getSubStmt(), needs_braces);
    } else if (const auto* target = dyn_cast<LabelStmt>(node)) {
      visit(target->getSubStmt(), needs_braces);
    } else if (const auto* choice = dyn_cast<IfStmt>(node)) {
      add(*node, choice->getCond(), choice->getRParenLoc(), needs_braces,
          !choice->hasInitStorage() && !choice->hasVarStorage() && !choice->isConstexpr());
      visit(choice->getThen(), true);
      visit(choice->getElse(), true);
    } else if (const auto* selection = dyn_cast<SwitchStmt>(node)) {
      add(*node, selection->getCond(), selection->getRParenLoc(), needs_braces,
          !selection->hasInitStorage() && !selection->hasVarStorage());
      visit(selection->getBody(), true);
    } else if (isa<Expr, ReturnStmt, DeclStmt>(node)) {
      add(*node, node, node->getEndLoc(), needs_braces, !isa<DeclStmt>(node));
    } else {
      visit_others(*node);
    }
  }

  void visit_others(const Stmt& node) {
    if (const auto* loop = dyn_cast<WhileStmt>(&node)) {
      add(node, loop->getCond(), loop->getRParenLoc(), true, false);
      visit(loop->getBody(), true);
    } else if (const auto* counted = dyn_cast<ForStmt>(&node)) {
      add(node, counted->getCond(), counted->getRParenLoc(), true, false);
      visit(counted->getBody(), true);
    } else if (const auto* repeated = dyn_cast<DoStmt>(&node)) {
      // A macro that is made to look like a statement.
      if (node.getBeginLoc().isMacroID()) add(node, &node, node.getEndLoc(), true, true);
      visit(repeated->getBody(), true);
    } else if (const auto* ranged = dyn_cast<CXXForRangeStmt>(&node)) {
      visit(ranged->getBody(), true);
    } else if (isa<CompoundStmt, CXXTryStmt, CXXCatchStmt, AttributedStmt>(node)) {
      for (const Stmt* child : node.children()) visit(child, !isa<CompoundStmt>(node));
    }
  }

  void add(const Stmt& node, const Stmt* head, SourceLocation head_end, bool needs_braces,
           bool accepts_annotation) {
    SourceLocation start = node.getBeginLoc();
    if (start.isInvalid() || head_end.isInvalid()) return;
    if (start.isMacroID() &&
        !Lexer::isAtStartOfMacroExpansion(start, sources_, language_, &start)) {
      return;
    }
    const PresumedLoc presumed = sources_.getPresumedLoc(start);
    // After #line, the debug information speaks of another file.
    if (presumed.isInvalid() || presumed.getLine() != position_of(start).line) return;
    const SourceLocation end = end_of(node);
    const auto places = include_places_.find(sources_.getFileID(start));
    Statement statement{.start = position_of(start),
                        .head_end = position_of(head_end),
                        .needs_braces = needs_braces};
    // What compiles in one instance of a template may not in another.
    if (accepts_annotation && !is_in_template_ && end.isValid() &&
        places != include_places_.end() && sources_.getFileID(end) == places->first) {
      statement.accepts_annotation = true;
      statement.end = position_of(end);
      if (!context_.Idents.get("IJON_SET").hasMacroDefinition()) {
        statement.include_line = places->second.line_for(statement.start.line);
      }
    }
    add_constants(head, statement);
    if (const auto* selection = dyn_cast<SwitchStmt>(&node)) add_cases(*selection, statement);
    parsed_statements().add(presumed.getFilename(), statement);
  }

  // The tree leaves the last semicolon out of most statements. The result is invalid for a
  // statement that ends in the middle of a macro.
  [[nodiscard]] SourceLocation end_of(const Stmt& node) const {
    const Stmt* last = &node;
    while (isa<IfStmt, SwitchStmt, WhileStmt, ForStmt, CXXForRangeStmt, CXXTryStmt, CXXCatchStmt,
               SwitchCase, LabelStmt, AttributedStmt>(last)) {
      const Stmt* parent = last;
      for (const Stmt* child : parent->children()) last = child == nullptr ? last : child;
      if (last == parent) return {};
    }
    SourceLocation token = last->getEndLoc();
    if (token.isInvalid() || (token.isMacroID() && !Lexer::isAtEndOfMacroExpansion(
                                                       token, sources_, language_, &token))) {
      return {};
    }
    if (isa<CompoundStmt, NullStmt, DeclStmt>(last)) {
      return Lexer::getLocForEndOfToken(token, 0, sources_, language_);
    }
    return Lexer::findLocationAfterToken(token, tok::semi, sources_, language_, false);
  }

  void add_constants(const Stmt* node, Statement& statement) {
    if (node == nullptr) return;
    if (const auto* lambda = dyn_cast<LambdaExpr>(node)) {
      if (!lambda->isGenericLambda()) visit(lambda->getBody(), false);
      return;
    }
    const auto* comparison = dyn_cast<BinaryOperator>(node);
    if (comparison != nullptr && comparison->isComparisonOp()) {
      for (const Expr* side : {comparison->getLHS(), comparison->getRHS()}) {
        Statement::Constant constant{position_of(comparison->getOperatorLoc())};
        if (read_constant(*side, constant)) statement.constants.push_back(std::move(constant));
      }
    }
    for (const Stmt* child : node->children()) add_constants(child, statement);
  }

  void add_cases(const SwitchStmt& selection, Statement& statement) const {
    for (const SwitchCase* label = selection.getSwitchCaseList(); label != nullptr;
         label = label->getNextSwitchCase()) {
      const auto* each = dyn_cast<CaseStmt>(label);
      Statement::Constant constant;
      if (each != nullptr && read_constant(*each->getLHS(), constant)) {
        statement.cases[constant.value] = constant.text;
      }
    }
  }

  bool read_constant(const Expr& expression, Statement::Constant& constant) const {
    Expr::EvalResult result;
    if (expression.isValueDependent() || expression.isTypeDependent() ||
        !expression.getType()->isIntegralOrEnumerationType() ||
        !expression.EvaluateAsInt(result, context_) || result.Val.getInt().getBitWidth() > 64) {
      return false;
    }
    constant.value = result.Val.getInt().getSExtValue();
    constant.text =
        Lexer::getSourceText(CharSourceRange::getTokenRange(expression.getSourceRange()), sources_,
                             language_)
            .str();
    const auto* name = dyn_cast<DeclRefExpr>(expression.IgnoreParenImpCasts());
    if (constant.text.empty() && name != nullptr && !language_.CPlusPlus &&
        isa<EnumConstantDecl>(name->getDecl())) {
      constant.text = name->getDecl()->getNameAsString();
    }
    return !constant.text.empty() && constant.text.find_first_of("\t\r\n") == std::string::npos;
  }

  [[nodiscard]] Position position_of(SourceLocation place) const {
    return {sources_.getExpansionLineNumber(place), sources_.getExpansionColumnNumber(place)};
  }

  ASTContext& context_;
  const SourceManager& sources_;
  const LangOptions& language_;
  std::map<FileID, IncludePlaces> include_places_;
  std::set<const Decl*> visited_templates_;
  bool is_in_template_ = false;
};

class Consumer : public ASTConsumer {
 public:
  void HandleTranslationUnit(ASTContext& context) override {
    parsed_statements() = {};
    if (!context.getDiagnostics().hasErrorOccurred()) Gatherer(context).gather();
  }
};

class Action : public PluginASTAction {
 public:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& /*compiler*/,
                                                 StringRef /*file*/) override {
    return std::make_unique<Consumer>();
  }
  bool ParseArgs(const CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& /*arguments*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action> registration("ijon", "finds places for annotations");

}  // namespace

Statements Statements::take() { return std::exchange(parsed_statements(), {}); }

Statements::File& Statements::file_at(const std::string& path) {
  File& known = files_.try_emplace(last_part(path), File{path}).first->second;
  known.is_ambiguous |= known.path != path;
  return known;
}

const Statements::File* Statements::find(const std::string& path) const {
  const auto known = files_.find(last_part(path));
  return known == files_.end() || known->second.is_ambiguous ? nullptr : &known->second;
}

// A statement of a template comes once for each instance.
void Statements::add(const std::string& file, const Statement& statement) {
  const auto [known, is_new] = file_at(file).statements.try_emplace(statement.start, statement);
  if (is_new) return;
  known->second.cases.insert(statement.cases.begin(), statement.cases.end());
  std::vector<Statement::Constant>& constants = known->second.constants;
  for (const Statement::Constant& constant : statement.constants) {
    if (!llvm::is_contained(constants, constant)) constants.push_back(constant);
  }
}

void Statements::add(const std::string& file, Position position, Landmark landmark) {
  file_at(file).landmarks.try_emplace(position, landmark);
}

Landmark Statements::landmark_at(const std::string& file, Position position) const {
  const File* known = find(file);
  if (known == nullptr) return Landmark::none;
  const auto found = known->landmarks.find(position);
  return found == known->landmarks.end() ? Landmark::none : found->second;
}

const Statement* Statements::at(const std::string& file, Position position) const {
  const File* known = find(file);
  if (known == nullptr) return nullptr;
  const auto next = known->statements.upper_bound(position);
  if (next == known->statements.begin()) return nullptr;
  const Statement& statement = std::prev(next)->second;
  return statement.has_in_head(position) ? &statement : nullptr;
}

}  // namespace ijon::pass
