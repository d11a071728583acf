// What only clang's syntax tree knows of a branch: the statement that holds it, whether another can
// stand before that, and how its constants are spelt. Loading the plugin with -fplugin gathers it.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace ijon::pass {

// Both count from 1. All of a macro's expansion lies at the macro's name.
struct Position {
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const Position&) const = default;
};

struct Statement {
  struct Constant {
    bool operator==(const Constant&) const = default;
    Position comparison;
    std::int64_t value = 0;
    std::string text;
  };

  [[nodiscard]] bool has_in_head(Position position) const {
    return start <= position && position <= head_end;
  }

  Position start;
  Position head_end;  // the bracket after its condition, or else its last token
  Position end;       // just past it
  // A statement that stands before it runs once before each evaluation of its head, and sees the
  // same names.
  bool accepts_annotation = false;
  bool needs_braces = false;  // it is the unbraced body of another
  unsigned include_line = 0;  // before which its file can include ijon.h; 0 if it does already
  std::vector<Constant> constants;
  std::map<std::int64_t, std::string> cases;
};

// A `break`, `continue`, `goto` or `return`, or the brace that ends a block.
enum class Landmark : std::uint8_t { none, jump, closing_brace };

class Statements {
 public:
  // Those of the file that clang has just parsed. There are none if it was given bitcode.
  static Statements take();

  void add(const std::string& file, const Statement& statement);
  void add(const std::string& file, Position position, Landmark landmark);
  [[nodiscard]] Landmark landmark_at(const std::string& file, Position position) const;
  // The statement whose head holds the position, or null.
  [[nodiscard]] const Statement* at(const std::string& file, Position position) const;

 private:
  // Debug information spells folders in its own way, so files are known by their last part.
  struct File {
    std::string path;
    bool is_ambiguous = false;
    std::map<Position, Statement> statements;
    std::map<Position, Landmark> landmarks;
  };

  File& file_at(const std::string& path);
  // Null if it is unknown or ambiguous.
  [[nodiscard]] const File* find(const std::string& path) const;

  std::map<std::string, File> files_;
};

}  // namespace ijon::pass
