#include "inspect/crashes/regress.h"

#include <set>
#include "replay/repeating_command.h"
#include "replay/replayer.h"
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
  const Judge::Warn warn = [&](const std::string& text) { progress.warn(text); };
  Judge judge(target.settings, warn);
  const auto add = [&](const std::filesystem::path& file, const Diagnosis& fault,
                       const std::filesystem::path& earlier) {
    result.failing.push_back(
        {file, fault, repeating_command(target.settings, file, fault, earlier)});
  };

  for (const Subfolder subfolder : {Subfolder::crashes, Subfolder::hangs}) {
    const std::vector<InputFile> faults = target.inputs({subfolder});
    for (std::size_t index = 0; index < faults.size(); index++) {
      progress.show("running " + name_of(subfolder), index, faults.size());
      const InputFile& input = faults[index];
      const std::string name = input.path.filename();
      const std::optional<Diagnosis> found = judge.reproduce(
          target.folder.earlier_inputs(name), *input.bytes, subfolder == Subfolder::hangs);
      if (found) add(input.path, *found, target.folder.earlier_file(name));
    }
    result.inputs += faults.size();
  }

  // The corpus runs at full speed, and only what looks wrong there is diagnosed.
  const std::vector<InputFile> corpus =
      target.inputs({Subfolder::queue, Subfolder::max, Subfolder::added});
  const auto passed = [&](std::size_t index, const Run&) {
    progress.show("running the corpus", index, corpus.size());
  };
  std::set<std::size_t> failing;
  const auto failed = [&](std::size_t index, const Fault& fault) {
    if (!failing.insert(index).second) return;
    const InputFile& input = corpus[index];
    const std::vector<Bytes>& earlier = fault.find.earlier;
    add(input.is_packed ? temporary_file(*input.bytes) : input.path, fault.best_diagnosis(),
        earlier.empty() ? "" : temporary_file(pack_inputs(earlier)));
  };
  for (std::size_t build = 0; build < target.settings.builds(); build++) {
    Replayer(target.settings, {.warn = warn, .build = build})
        .judge_each(views_of(corpus), {passed, failed});
  }
  result.inputs += corpus.size();
  return result;
}

}  // namespace ijon
