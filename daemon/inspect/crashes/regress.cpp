#include "inspect/crashes/regress.h"

#include "inspect/crashes/replay_command.h"
#include "inspect/crashes/reproducer.h"
#include "inspect/replay/replayer.h"
#include "store/input_pack.h"
#include "support/files.h"
#include "support/hash.h"

namespace ijon {
namespace {

// The command that repeats a fault needs a file. The output folder may be read-only.
std::filesystem::path temporary_file(ByteView content) {
  std::filesystem::path file = std::filesystem::temp_directory_path() /
                               ("ijon-input-" + std::to_string(content_hash(content)));
  write_file(file, content);
  return file;
}

}  // namespace

Regression regress(const StoredTarget& target, Progress& progress) {
  Regression result;
  const ReplayCommands commands(target);
  Reproducer reproducer(target.settings, [&](const std::string& text) { progress.warn(text); });
  const auto check = [&](const InputFile& input, std::optional<Diagnosis> found,
                         const std::vector<Bytes>& unsaved_earlier = {}) {
    if (!found || target.settings.faults.ignores(found->outcome)) return;
    const std::filesystem::path file = input.is_packed ? temporary_file(*input.bytes) : input.path;
    const std::string command =
        unsaved_earlier.empty()
            ? commands.command_for(file, *found)
            : commands.command_for(file, *found, temporary_file(pack_inputs(unsaved_earlier)));
    result.failing.push_back({file, std::move(*found), command});
  };

  for (const Subfolder subfolder : {Subfolder::crashes, Subfolder::hangs}) {
    const std::vector<InputFile> faults = target.inputs({subfolder});
    for (std::size_t index = 0; index < faults.size(); index++) {
      progress.show("running " + name_of(subfolder), index, faults.size());
      const InputFile& input = faults[index];
      check(input, reproducer.reproduce(target.folder.earlier_inputs(input.path.filename()),
                                        *input.bytes, subfolder == Subfolder::hangs));
    }
    result.inputs += faults.size();
  }

  // The corpus runs at full speed, and only what looks wrong there is diagnosed.
  const std::vector<InputFile> corpus =
      target.inputs({Subfolder::queue, Subfolder::max, Subfolder::added});
  Replayer replayer(target.settings);
  std::vector<Bytes> earlier;
  replayer.run_each(views_of(corpus), [&](std::size_t index, const Run& run) {
    progress.show("running the corpus", index, corpus.size());
    const InputFile& input = corpus[index];
    if (run.first_in_process) earlier.clear();
    const bool may_leak = replayer.executor().checks_leaks() && (run.surplus != 0 || index == 0);
    if (is_fault(run.outcome) || may_leak || run.has_modified_input) {
      std::optional<Diagnosis> found = reproducer.diagnose({}, *input.bytes, is_hang(run.outcome));
      const bool needs_earlier = !found && is_fault(run.outcome);
      if (needs_earlier) found = reproducer.diagnose(earlier, *input.bytes, is_hang(run.outcome));
      if (!found && run.outcome == Outcome::crash)
        found = diagnosis_of_ending(run.outcome, run.signal);
      check(input, std::move(found), needs_earlier ? earlier : std::vector<Bytes>{});
    }
    earlier.push_back(*input.bytes);
  });
  result.inputs += corpus.size();
  return result;
}

}  // namespace ijon
