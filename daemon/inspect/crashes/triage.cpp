#include "inspect/crashes/triage.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "execute/errors.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/json.h"

namespace ijon {

template <>
struct JsonLayout<Place> {
  static void members(auto& value, auto visit) {
    visit("function", value.function);
    visit("file", value.file);
    visit("line", value.line);
  }
};

template <>
struct JsonLayout<CrashReport> {
  static void members(auto& value, auto visit) {
    visit("input_hash", value.input_hash);
    visit("program_stamp", value.program_stamp);
    visit("reproducible", value.reproducible);
    visit("kind", value.diagnosis.kind);
    visit("frames", value.diagnosis.frames);
    visit("report", value.diagnosis.report);
  }
};

namespace {

namespace fs = std::filesystem;

constexpr int tries = 3;

// The kind of fault that the file's name records. For a crash that does not reproduce, nothing else
// is known.
std::string kind_in_name(const std::string& name) {
  if (name.find("out-of-memory") != std::string::npos) return "out-of-memory";
  const std::size_t mark = name.find("sig:");
  if (mark == std::string::npos) return "unknown";
  return signal_name(parse_number<int>(name.substr(mark + 4, 2)).value_or(0));
}

std::optional<CrashReport> load_report(const fs::path& file) {
  try {
    return from_json_text<CrashReport>(as_text(read_file(file, limits::input_bytes)));
  } catch (const Failure&) {
    return std::nullopt;
  }
}

// Whether the program is a libFuzzer harness, which runs the files named on its command line in
// order. The test looks for a message of the shim's `main`. Looking for the entry point would not
// do, since a program with its own `main` may define that too.
bool is_harness(const std::string& program) {
  try {
    const Bytes code = read_file(program, SIZE_MAX / 2);
    return as_text(code).find("This harness defines no LLVMFuzzerTestOneInput") !=
           std::string_view::npos;
  } catch (const Failure&) {
    return false;
  }
}

// Writes each input that must run before the crash to a file of its own, and returns the paths.
// They are stored in one pack, which the target cannot read.
std::vector<std::string> unpack_earlier(const TargetFolder& folder, const std::string& name) {
  std::vector<std::string> files;
  const fs::path unpacked = fs::absolute(folder.path() / "reports" / (name + ".earlier"));
  for (const Bytes& input : folder.earlier_inputs(name)) {
    const std::string number = std::to_string(1'000'000'000 + files.size()).substr(1);
    files.push_back(unpacked / number);
    if (files.size() == 1) make_folder(unpacked);
    if (!fs::exists(files.back())) write_file(files.back(), input);
  }
  return files;
}

std::string command_for(const StoredTarget& target, const fs::path& input, bool takes_files) {
  const Command& command = target.settings.command;
  const std::string file = fs::absolute(input);
  std::vector<std::string> words;
  if (!command.environment.empty()) words.emplace_back("env");
  for (const auto& [name, value] : command.environment) words.push_back(name + "=" + value);
  bool is_named = false;
  for (std::string word : command.arguments) {
    for (std::size_t mark = word.find("@@"); mark != std::string::npos;
         mark = word.find("@@", mark + file.size())) {
      word.replace(mark, 2, file);
      is_named = true;
    }
    words.push_back(std::move(word));
  }
  std::string text = shell_command(words);
  if (!is_named && takes_files) {
    const std::vector<std::string> earlier = unpack_earlier(target.folder, input.filename());
    if (!earlier.empty())
      text += " " + shell_quote(fs::path(earlier.front()).parent_path().string()) + "/*";
  }
  if (!is_named) text += (takes_files ? " " : " < ") + shell_quote(file);
  if (command.directory.empty() || command.directory == fs::current_path()) return text;
  return "(cd " + shell_quote(command.directory.string()) + " && " + text + ")";
}

}  // namespace

bool Triage::can_run() {
  try {
    if (!diagnoser_ && !is_unusable_)
      diagnoser_ = std::make_unique<Diagnoser>(target_.settings, interrupt_);
  } catch (const TargetUnusable& error) {
    is_unusable_ = true;
    warn_(std::string("the crashes cannot be run again: ") + error.what());
  }
  return !is_unusable_;
}

std::optional<Diagnosis> Triage::reproduce(const InputFile& input) {
  const std::vector<Bytes> earlier = target_.folder.earlier_inputs(input.path.filename());
  std::vector<ByteView> inputs(earlier.begin(), earlier.end());
  inputs.emplace_back(*input.bytes);
  std::optional<Diagnosis> diagnosis;
  for (int attempt = 0; attempt < tries && !diagnosis; attempt++)
    diagnosis = diagnoser_->diagnose(inputs);
  if (interrupt_ != nullptr && *interrupt_) throw Failure{"interrupted"};
  return diagnosis;
}

CrashReport Triage::examine(const InputFile& input) {
  const std::string name = input.path.filename();
  const fs::path file = target_.folder.path() / "reports" / (name + ".json");
  const std::uint64_t hash = content_hash(*input.bytes);
  const std::uint64_t stamp = file_stamp(target_.settings.command.arguments.at(0));
  CrashReport report{.input_hash = hash, .diagnosis = {kind_in_name(name)}};
  if (const auto kept = load_report(file); kept && kept->input_hash == hash) report = *kept;
  if ((stamp != 0 && report.program_stamp == stamp) || !can_run()) return report;

  const std::optional<Diagnosis> diagnosis = reproduce(input);
  report.program_stamp = stamp;
  report.reproducible = diagnosis.has_value();
  if (diagnosis) report.diagnosis = *diagnosis;
  try {
    make_folder(file.parent_path());
    write_file(file, as_bytes(to_json_line(report)));
  } catch (const Failure& error) {
    warn_(error.what());
  }
  return report;
}

std::vector<Crash> list_crashes(const StoredTarget& target, Progress& progress) {
  const std::vector<InputFile> inputs = target.inputs({Subfolder::crashes});
  Triage triage(target, [&](const std::string& text) { progress.warn(text); });
  std::vector<Crash> crashes;
  using Flaws = std::tuple<bool, std::size_t, std::size_t>;
  std::map<std::string, std::pair<std::size_t, Flaws>> by_identity;
  for (std::size_t index = 0; index < inputs.size(); index++) {
    progress.show("running crashes again", index, inputs.size());
    const InputFile& input = inputs[index];
    CrashReport report = triage.examine(input);
    const std::size_t earlier = target.folder.earlier_inputs(input.path.filename()).size();
    const Flaws flaws{!report.reproducible, earlier, input.bytes->size()};
    const auto [entry, is_new] =
        by_identity.try_emplace(report.diagnosis.identity(), crashes.size(), flaws);
    Crash& crash = is_new ? crashes.emplace_back() : crashes[entry->second.first];
    crash.inputs.push_back(input.path);
    if (!is_new && flaws >= entry->second.second) continue;
    entry->second.second = flaws;
    std::rotate(crash.inputs.begin(), crash.inputs.end() - 1, crash.inputs.end());
    crash.diagnosis = std::move(report.diagnosis);
    crash.reproducible = report.reproducible;
    crash.earlier_inputs = earlier;
  }
  const bool takes_files = !crashes.empty() && is_harness(target.settings.command.arguments.at(0));
  for (Crash& crash : crashes)
    crash.command = command_for(target, crash.inputs.front(), takes_files);
  std::ranges::stable_sort(crashes, std::greater{}, &Crash::reproducible);
  return crashes;
}

}  // namespace ijon
