#include "triage/symbolizer.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "execute/process.h"
#include "support/error.h"
#include "support/files.h"
#include "support/scratch_folder.h"
#include "support/text.h"
#include "triage/symbolizer_program.h"

namespace ijon {
namespace {

// llvm-symbolizer gets this many addresses at a time, so that progress can be shown in between.
constexpr std::size_t addresses_in_run = 1 << 17;

Bytes run_symbolizer(const std::string& module, std::span<const std::uint64_t> offsets,
                     const std::atomic<bool>* interrupt) {
  std::ostringstream questions;
  for (const std::uint64_t offset : offsets) questions << "0x" << std::hex << offset << '\n';
  const ScratchFolder scratch;
  write_file(scratch / "questions", as_bytes(questions.str()));
  const Descriptor input{::open((scratch / "questions").c_str(), O_RDONLY | O_CLOEXEC)};
  const Descriptor output{
      ::open((scratch / "answers").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)};
  if (!input || !output) throw system_failure("cannot open the files for llvm-symbolizer");
  const std::filesystem::path program = find_symbolizer();
  Process process({.program = program,
                   .arguments = {program, "--inlines", "--obj=" + module},
                   .environment = symbolizer_environment(),
                   .input = input.get(),
                   .output = output.get()});
  std::optional<int> status;
  while (!(status = process.wait(std::chrono::milliseconds{2}))) {
    if (interrupt != nullptr && *interrupt) throw Failure{"interrupted"};
  }
  if (status != 0) {
    throw Failure{program.string() + " failed on " + module + ", with " + describe_status(*status)};
  }
  return read_file(scratch / "answers", SIZE_MAX / 2);
}

// Reads "FILE:LINE:COLUMN".
bool read_position(std::string_view text, Place& place) {
  const std::size_t column = text.rfind(':');
  const std::size_t line = text.substr(0, column).rfind(':');
  if (line == std::string_view::npos || !parse_number<unsigned>(text.substr(column + 1))) {
    return false;
  }
  place.line = parse_number<std::uint32_t>(text.substr(line + 1, column - line - 1)).value_or(0);
  place.column = *parse_number<std::uint32_t>(text.substr(column + 1));
  if (text.substr(0, line) != "??") place.file = text.substr(0, line);
  return true;
}

// A compiler's special copies of a function, such as `parse.constprop.0`, come and go between
// builds.
std::string_view without_clone_suffix(std::string_view function) {
  for (const char* mark : {" (.", " [clone .", ".constprop", ".isra", ".part.", ".cold",
                           ".lto_priv", ".llvm.", ".specialized"}) {
    const std::size_t start = function.find(mark);
    if (start != function.npos && function.substr(start, 5) != " (...")
      function = function.substr(0, start);
  }
  return function;
}

// A framework's files may be anywhere, so its namespace tells. A template's name begins with the
// type that it returns.
bool is_of_test_framework(std::string_view function) {
  if (function.starts_with("void ") || function.starts_with("bool ")) function.remove_prefix(5);
  return std::ranges::any_of(
      std::array{"Catch::", "doctest::", "testing::internal::", "testing::UnitTest::"},
      [&](const char* prefix) { return function.starts_with(prefix); });
}

// An answer is a function and a position for each level of inlining, and then an empty line.
std::vector<Place> take_answer(std::string_view& text) {
  const auto take_line = [&text] {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
  };
  std::vector<Place> places;
  for (std::string_view function; !(function = take_line()).empty();) {
    Place& place = places.emplace_back();
    if (function != "??") place.function = without_clone_suffix(function);
    // A file's name may hold line feeds.
    std::string position(take_line());
    while (!read_position(position, place) && !text.empty()) (position += '\n') += take_line();
  }
  return places;
}

}  // namespace

bool Place::is_library() const {
  const auto has = [this](const char* part) { return file.find(part) != std::string::npos; };
  return has("/include/c++/") || has("-gnu/c++/") || has("-gnu/bits/") ||
         has("/instrument/shim/") || has("/compiler-rt/") || has("/libsanitizer/") ||
         file.ends_with("/ijon.h") || file.ends_with("/ijon/test.h") ||
         is_of_test_framework(function);
}

bool Place::is_address() const { return line == 0 && file.find("+0x") != std::string::npos; }

std::string Place::text() const { return (file.empty() ? "?" : file) + ":" + std::to_string(line); }

const Place* own_place(std::span<const Place> places) {
  for (const Place& place : places) {
    if (place.line != 0 && !place.is_library()) return &place;
  }
  return nullptr;
}

void Symbolizer::ask(const std::string& module, std::uint64_t offset) {
  ModuleNames& names = modules_[module];
  if (names.known.try_emplace(offset).second) names.asked.push_back(offset);
}

void Symbolizer::resolve(Progress* progress) {
  for (auto& [module, names] : modules_) {
    std::ranges::sort(names.asked);
    const std::span<const std::uint64_t> asked = names.asked;
    for (std::size_t done = 0; done < asked.size(); done += addresses_in_run) {
      if (progress != nullptr) progress->show("naming addresses", done, asked.size());
      const auto part = asked.subspan(done, std::min(addresses_in_run, asked.size() - done));
      const Bytes answers = run_symbolizer(module, part, interrupt_);
      std::string_view text = as_text(answers);
      for (const std::uint64_t offset : part) names.known[offset] = take_answer(text);
    }
    names.asked.clear();
  }
}

std::span<const Place> Symbolizer::at(const std::string& module, std::uint64_t offset) const {
  const auto names = modules_.find(module);
  if (names == modules_.end()) return {};
  const auto found = names->second.known.find(offset);
  if (found == names->second.known.end()) return {};
  return found->second;
}

}  // namespace ijon
