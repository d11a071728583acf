#include "inspect/crashes/examples.h"

#include <iomanip>
#include <sstream>

#include "inspect/crashes/triage.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"
#include "typed/listing.h"
#include "typed/shrink.h"
#include "typed/transcript.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

ExampleFile write_example(const fs::path& folder, const std::string& test, const std::string& fault,
                          const std::vector<std::string>& lines) {
  std::string text = "test " + test + "\n";
  for (const std::string& line : lines) text += printable(line) + "\n";
  std::ostringstream name;
  name << test << "-" << std::hex << std::setfill('0') << std::setw(8)
       << static_cast<std::uint32_t>(content_hash(as_bytes(text))) << ".txt";
  const ExampleFile file{folder / name.str(), !fs::exists(folder / name.str())};
  make_folder(folder);
  if (file.is_new) write_file(file.path, as_bytes("# " + printable(fault) + "\n" + text));
  return file;
}

}  // namespace

std::vector<ExampleFile> write_examples(const StoredTarget& target, const fs::path& folder,
                                        Progress& progress) {
  const std::optional<std::string> test = typed::test_of(target.settings.command);
  if (!test) throw Failure{target.record.name + " is no typed test"};

  const auto warn = [&](const std::string& text) { progress.warn(text); };
  Triage triage(target, warn);
  Judge judge(target.settings, warn);
  // A hang, or a crash that was mended before anyone looked at it, has no report to give its lines.
  const auto transcribe = [&](const InputFile& input) {
    typed::ask_for_listing(judge.executor());
    if (!typed::runs_one_test(judge.executor()))
      throw Failure{target.record.name + " is no typed test"};
    typed::Transcript drawn = typed::transcribe(judge.executor(), *input.bytes,
                                                {.timeout = judge.timeout(), .fresh = true}, true);
    if (!drawn.input) throw Failure{input.path.string() + " gives no example that can be written"};
    return std::move(drawn.example);
  };

  std::vector<ExampleFile> files;
  for (const Subfolder subfolder : {Subfolder::crashes, Subfolder::hangs}) {
    const std::vector<InputFile> inputs = target.inputs({subfolder});
    for (const InputFile& input : inputs) {
      progress.show("running faults again", &input - inputs.data(), inputs.size());
      Diagnosis fault = subfolder == Subfolder::hangs ? diagnosis_of_ending(Outcome::hang, 0)
                                                      : triage.examine(input).diagnosis;
      if (target.folder.is_unshrunk(input.path.filename())) {
        if (const auto now = judge.diagnose({}, *input.bytes, subfolder == Subfolder::hangs)) {
          const Fault saved{{.kind = now->outcome, .bytes = input.bytes}, now};
          fault = typed::shrink(judge, saved, {}).fault.best_diagnosis();
        }
      }
      if (fault.example.empty()) fault.example = transcribe(input);
      ExampleFile file = write_example(folder, *test, fault.summary(), fault.example);
      if (std::ranges::count(files, file.path, &ExampleFile::path) == 0)
        files.push_back(std::move(file));
    }
  }
  return files;
}

}  // namespace ijon
