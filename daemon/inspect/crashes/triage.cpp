#include "inspect/crashes/triage.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "execute/errors.h"
#include "replay/repeating_command.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/json.h"
#include "triage/symbolizer_program.h"

namespace ijon {

template <>
struct JsonLayout<Place> {
  static void members(auto& value, auto visit) {
    visit("function", value.function);
    visit("file", value.file);
    visit("line", value.line);
    visit("column", value.column);
    visit("is_inlined_reader", value.is_inlined_reader);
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
    visit("other_leaks", value.diagnosis.other_leaks);
    visit("twin", value.diagnosis.twin);
    visit("is_harness", value.diagnosis.is_harness);
    visit("sanitizers", value.diagnosis.sanitizers);
    visit("example", value.diagnosis.example);
    visit("choices", value.diagnosis.choices);
  }
};

namespace {

namespace fs = std::filesystem;

// The fault that the file's name records. For a crash that does not reproduce, nothing else is
// known.
Diagnosis diagnosis_in_name(const std::string& name) {
  for (const FaultKind& kind : fault_kinds) {
    if (!kind.cause.empty() && name.find("," + std::string(kind.name)) != std::string::npos) {
      return diagnosis_of_ending(outcome_of(kind), 0);
    }
  }
  const std::size_t mark = name.find("sig:");
  if (mark == std::string::npos) return {"unknown"};
  return diagnosis_of_ending(Outcome::crash,
                             parse_number<int>(name.substr(mark + 4, 2)).value_or(0));
}

std::optional<CrashReport> load_report(const fs::path& file) {
  try {
    return from_json_text<CrashReport>(as_text(read_file(file, limits::input_bytes)));
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace

CrashReport Triage::examine(const InputFile& input) {
  const std::string name = input.path.filename();
  const fs::path file = target_.folder.path() / "reports" / (name + ".json");
  const std::uint64_t hash = content_hash(*input.bytes);
  std::uint64_t stamp = file_stamp(target_.settings.command.arguments.at(0));
  for (const fs::path& twin : target_.settings.sanitized) stamp += file_stamp(twin);
  CrashReport report{.input_hash = hash, .diagnosis = diagnosis_in_name(name)};
  if (const auto kept = load_report(file); kept && kept->input_hash == hash) report = *kept;
  if ((stamp != 0 && report.program_stamp == stamp) || is_unusable_) return report;
  std::optional<Diagnosis> diagnosis;
  try {
    diagnosis = judge_.reproduce(target_.folder.earlier_inputs(name), *input.bytes);
  } catch (const TargetUnusable& error) {
    is_unusable_ = true;
    warn_(std::string("the crashes cannot be run again: ") + error.what());
    return report;
  }
  if (interrupt_ != nullptr && *interrupt_) throw Failure{"interrupted"};
  if (diagnosis && is_hang(diagnosis->outcome)) diagnosis.reset();
  // A report without names is made again, since a symbolizer may be there by then.
  report.program_stamp = has_symbolizer() ? stamp : 0;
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
    for (Diagnosis& fault : report.diagnosis.each_fault()) {
      const auto [entry, is_new] = by_identity.try_emplace(fault.identity(), crashes.size(), flaws);
      Crash& crash = is_new ? crashes.emplace_back() : crashes[entry->second.first];
      crash.inputs.push_back(input.path);
      if (!is_new && flaws >= entry->second.second) continue;
      entry->second.second = flaws;
      std::rotate(crash.inputs.begin(), crash.inputs.end() - 1, crash.inputs.end());
      crash.diagnosis = std::move(fault);
      crash.reproducible = report.reproducible;
      crash.earlier_inputs = earlier;
    }
  }
  for (Crash& crash : crashes) {
    const fs::path& input = crash.inputs.front();
    crash.command = repeating_command(target.settings, input, crash.diagnosis,
                                      target.folder.earlier_file(input.filename()));
  }
  std::ranges::stable_sort(crashes, std::greater{}, &Crash::reproducible);
  return crashes;
}

}  // namespace ijon
