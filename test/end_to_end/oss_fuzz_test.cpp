// Archives of seeds, and the files that OSS-Fuzz keeps beside a harness.
#include "archive/reader.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

// Packs the folder "seeds". Python chooses the format by the archive's name.
Path pack(const TemporaryFolder& folder, const std::string& name) {
  run_checked(
      {"python3", "-m", name.ends_with(".zip") ? "zipfile" : "tarfile", "-c", name, "seeds"},
      {.directory = folder.path()});
  return folder / name;
}

Path build(const TemporaryFolder& folder) {
  return compile(folder, target_source("switching.c"), {.flags = {"-fsanitize=fuzzer"}});
}

TEST_CASE("archives: the members are the seeds") {
  const TemporaryFolder folder;
  const Path harness = build(folder);
  write_file(folder / "seeds/one", "first");
  write_file(folder / "seeds/inner/two", "second, and too long");
  write_file(folder / "seeds/.git/three", "hidden");
  for (const std::string name : {"seeds.zip", "seeds.tar", "seeds.tar.gz"}) {
    const Campaign campaign =
        fuzz(folder / (name + ".out"),
             {"-i", pack(folder, name), "--max-len", "6", "--max-execs", "30"}, {harness});
    CAPTURE(name, campaign.outcome.errors);
    const Words queue = campaign.inputs("queue");
    CHECK(std::ranges::count(queue, "first") == 1);
    CHECK(std::ranges::count(queue, "second") == 1);
    CHECK(std::ranges::count(queue, "hidden") == 0);
    CHECK(contains(campaign.outcome.errors, "is cut to --max-len"));
  }
}

TEST_CASE("archives: limits and damage are named") {
  const TemporaryFolder folder;
  for (const char* name : {"a", "b", "c"}) {
    write_file(folder / "seeds" / name, std::string(10'000, 'x'));
  }
  const Path archive = pack(folder, "seeds.tar");
  std::string warnings;
  const auto warn = [&](const std::string& text) { warnings += text; };
  CHECK(read_archive(archive, {}, warn).size() == 3);
  CHECK(warnings.empty());
  CHECK(read_archive(archive, {.total_bytes = 25'000}, warn).size() == 2);
  CHECK(contains(warnings, "unpacked, it is past the limit"));
  CHECK(read_archive(archive, {.members = 2}, warn).size() == 1);
  CHECK(contains(warnings, "limit of 2 members"));
  std::filesystem::resize_file(archive, 20'000);
  CHECK(read_archive(archive, {}, warn).size() == 1);
  CHECK(contains(warnings, "cannot read seeds/b"));
  CHECK_THROWS(read_archive(write_file(folder / "text.zip", "no archive"), {}, warn));
}

TEST_CASE("OSS-Fuzz: the files beside a harness count, under both command lines") {
  const TemporaryFolder folder;
  const Path harness = build(folder);
  int runs = 0;
  const auto fails = [&](const Words& flags = {}, const Words& options = {}) {
    const Outcome outcome =
        run(Words{harness, "-seed=1", "-runs=30000"} + flags, {.directory = folder.path()});
    const Campaign campaign =
        fuzz(folder / std::to_string(runs++),
             Words{"--max-execs", "30000", "--stop-on-crash"} + options, {harness});
    CAPTURE(outcome.errors, campaign.outcome.errors);
    CHECK(campaign.outcome.status == (outcome.status == 0 ? 0 : 3));
    return outcome.status == 77;
  };
  write_file(folder / "target.options", "[libfuzzer]\nmax_len = 8\n[env]\nFAULT = long\n");
  CHECK_FALSE(fails());
  CHECK(fails({"-max_len=9"}, {"--max-len", "9"}));

  write_file(folder / "target.options", "[env]\nFAULT = token\n");
  CHECK_FALSE(fails());
  write_file(folder / "target.dict", "\"sesame\"\n");
  CHECK(fails());

  std::filesystem::remove(folder / "target.dict");
  write_file(folder / "seeds/one", "sesame");
  pack(folder, "target_seed_corpus.zip");
  CHECK(fails());

  write_file(folder / "target.options", "[libfuzzer\n");
  CHECK(contains(run({harness, "-runs=1"}).errors, "target.options:1"));
}

}  // namespace
}  // namespace ijon::test
