// What some executors can do besides running inputs. Each is for one thread at a time, and throws
// what Executor throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "execute/batch.h"
#include "execute/decode.h"
#include "execute/run.h"
#include "execute/snapshot_table.h"
#include "execute/watchdog.h"

namespace ijon {

// For a program with a fork server that reads one input from a stream.
class Snapshots {
 public:
  struct Resumption {
    std::size_t skipped = 0;         // bytes of the input that the snapshot had read
    std::uint64_t carried_hits = 0;  // the sum of the counts that the run inherited from it
    std::string_view refusal;  // why the program can have no snapshots, if the run showed that
  };

  // Runs that input from the snapshot of its longest prefix, and leaves one at or before the cut.
  virtual std::span<const Run> resume(const Batch& batch, std::size_t index, Cut cut,
                                      const RunLimits& limits) = 0;
  [[nodiscard]] virtual Resumption last_resumption() const = 0;
  [[nodiscard]] virtual bool holds_any() const = 0;
  // Their processes end with the next run.
  virtual void drop_all() = 0;

 protected:
  ~Snapshots() = default;
};

// For a harness with LLVMFuzzerCustomMutator or LLVMFuzzerCustomCrossOver.
class HarnessMutators {
 public:
  struct Order {
    std::uint32_t mutants = 0;
    std::uint32_t max_size = 0;
    std::uint32_t seed = 0;
  };

  // `given` is the parent, a partner, and then tokens. Adds up to `order.mutants` inputs to `made`.
  // Returns false if the mutators crashed or hung.
  virtual bool mutate(const Batch& given, const Order& order, const RunLimits& limits,
                      Batch& made) = 0;

 protected:
  ~HarnessMutators() = default;
};

// What the last batch left, in an executor that was started with `diagnose`.
struct RunDetails {
  std::string errors;                // the end of its stderr; with `comparisons`, of its stdout
  std::vector<Stack> stacks;         // of its crash, or the samples of its hang
  std::vector<std::string> example;  // what a typed test drew, a line for each step or value
};

}  // namespace ijon
