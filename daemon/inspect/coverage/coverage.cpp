#include "inspect/coverage/coverage.h"

#include "replay/replayer.h"

namespace ijon {

Coverage measure_coverage(const StoredTarget& target, Progress& progress) {
  return measure_coverage(
      target, target.inputs({Subfolder::queue, Subfolder::max, Subfolder::crashes}), progress);
}

Coverage measure_coverage(const StoredTarget& target, std::vector<InputFile> inputs,
                          Progress& progress) {
  Coverage coverage;
  coverage.inputs = std::move(inputs);
  SearchSettings settings = target.settings;
  settings.annotations = false;
  Replayer replayer(settings, {.tables = true});
  EdgeWitnesses witnesses;
  coverage.nanoseconds.resize(coverage.inputs.size());
  replayer.run_each(views_of(coverage.inputs), [&](std::size_t input, const Run& run) {
    progress.show("replaying inputs", input, coverage.inputs.size());
    witnesses.add(input, coverage.inputs[input].bytes->size(), run);
    if (run.outcome == Outcome::ok) coverage.nanoseconds[input] = run.nanoseconds;
  });
  coverage.modules = replayer.executor().modules();
  coverage.graph = read_graph(replayer.tables(), coverage.modules);
  witnesses.hand_over(coverage);
  return coverage;
}

}  // namespace ijon
