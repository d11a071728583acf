// What ijond takes from its host and its neighbours: cgroups, sync folders and a server's errors.
#include <algorithm>

#include "config/plan.h"
#include "fleet/session.h"
#include "service/sync_folder.h"
#include "store/best_export.h"
#include "test/support/catch.h"
#include "test/support/files.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

constexpr std::uint64_t mebibyte = 1 << 20;

CgroupLimits limits_of(const std::map<std::string, std::string>& files) {
  const test::TemporaryFolder root;
  for (const auto& [name, text] : files) test::write_file(root / name, text);
  return read_cgroup_limits(root.path());
}

Plan plan_within(const CgroupLimits& cgroup, Texts flags = {}) {
  flags.insert(flags.end(), {"--", "./target"});
  return make_plan(parse_command_line(flags, all_options()), {.usable_cpus = 64, .cgroup = cgroup});
}

std::uint64_t memory_limit(const Plan& plan) {
  return plan.targets.at(0).settings.search.memory_limit / mebibyte;
}

// In the order of their ids, which must have no gap.
Texts exported(const TargetFolder& target) {
  Texts contents;
  for (const fs::path& file : test::list_folder(export_folder(target) / "queue")) {
    CHECK(file.filename().string().starts_with("id:00000" + std::to_string(contents.size())));
    contents.push_back(test::read_file(file));
  }
  return contents;
}

}  // namespace

TEST_CASE("cgroup: version 2 gives the tightest limits of all ancestors") {
  const CgroupLimits limits = limits_of({
      {"proc/self/cgroup", "0::/pods/a:b/job\n"},
      {"proc/self/mountinfo", "9 1 0:5 / /my\\040groups rw shared:4 - cgroup2 cgroup2 rw\n"},
      {"my groups/pods/cpu.max", "250000 100000\n"},
      {"my groups/pods/memory.max", "4000\n"},
      {"my groups/pods/a:b/cpu.max", "800000 100000\n"},
      {"my groups/pods/a:b/memory.high", "3000\n"},
      {"my groups/pods/a:b/job/cpu.max", "max 100000\n"},
      {"my groups/pods/a:b/job/memory.max", "max\n"},
      {"my groups/pods/other/cpu.max", "1000 100000\n"},
  });
  CHECK(limits.cpus == 3U);
  CHECK(limits.memory_bytes == 3000U);
}

TEST_CASE("cgroup: version 1 is found where a container mounts only its own part") {
  const CgroupLimits limits = limits_of({
      {"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/7/in\n3:memory:/docker/7\n0::/\n"},
      {"proc/self/mountinfo",
       "8 1 0:4 /docker/7 /sys/cpu ro - cgroup cgroup rw,cpu,cpuacct\n"
       "8 1 0:4 /docker/8 /sys/other ro - cgroup cgroup rw,cpu,cpuacct\n"
       "9 1 0:5 /docker/7 /sys/memory ro master:2 - cgroup cgroup rw,memory\n"},
      {"sys/cpu/cpu.cfs_quota_us", "200000\n"},
      {"sys/cpu/cpu.cfs_period_us", "100000\n"},
      {"sys/cpu/in/cpu.cfs_quota_us", "-1\n"},
      {"sys/cpu/in/cpu.cfs_period_us", "100000\n"},
      {"sys/other/cpu.cfs_quota_us", "1\n"},
      {"sys/other/cpu.cfs_period_us", "1\n"},
      {"sys/memory/memory.limit_in_bytes", "9223372036854771712\n"},
      {"sys/memory/memory.stat", "cache 1\nhierarchical_memory_limit 5000\n"},
  });
  CHECK(limits.cpus == 2U);
  CHECK(limits.memory_bytes == 5000U);
}

TEST_CASE("cgroup: missing, damaged and unlimited files give no limit") {
  CHECK_FALSE(limits_of({}).cpus);
  const CgroupLimits limits = limits_of({
      {"proc/self/cgroup", "\n:\n1:memory:/\n0::/\n"},
      {"proc/self/mountinfo",
       "- x\n9 1 0:5 / /two rw - cgroup2 none rw\n9 1 0:6 / /one rw - cgroup none rw,memory\n"},
      {"two/cpu.max", "5 0"},
      {"two/memory.max", ""},
      {"one/memory.limit_in_bytes", "9223372036854771712\n"},
  });
  CHECK_FALSE(limits.cpus);
  CHECK_FALSE(limits.memory_bytes);
}

TEST_CASE("cgroup: its limits lower the defaults, and never what the user chose") {
  const CgroupLimits small{2, 2048 * mebibyte};
  CHECK(plan_within(small).jobs == 2);
  CHECK(memory_limit(plan_within(small)) == 768);
  CHECK(plan_within(small, {"-j", "8"}).jobs == 8);
  CHECK(memory_limit(plan_within(small, {"-j", "8"})) == 512);
  CHECK(memory_limit(plan_within(small, {"--memory-limit", "4000"})) == 4000);
  CHECK(memory_limit(plan_within({1, 256 * mebibyte})) == 192);
  CHECK(plan_within({100}).jobs == 64);
  CHECK(memory_limit(plan_within({2, 65536 * mebibyte})) == 2048);
  const TargetPlan attached = plan_attached(plan_within(small), {"late", {"./target"}, "/", {}});
  CHECK(attached.settings.search.memory_limit == 768 * mebibyte);
}

TEST_CASE("a script's error reads the same from Redis 6.2 as from 7") {
  const std::string wrapper = "ERR Error running script (call to f_0a1b): @user_script:7: ";
  CHECK(unwrapped_error(wrapper + "@user_script: 7: -READONLY No writes. ") ==
        "READONLY No writes.");
  CHECK(unwrapped_error("READONLY No writes. script: 0a1b, on @user_script:7.") ==
        "READONLY No writes.");
  CHECK(unwrapped_error(wrapper + "WRONGTYPE Not a hash") == "WRONGTYPE Not a hash");
  CHECK(unwrapped_error(wrapper + "@user_script: 7: The user can't") == "ERR The user can't");
  CHECK(unwrapped_error("NOAUTH Log in.") == "NOAUTH Log in.");
}

TEST_CASE("sync takes subfolders, but of a fuzzer's folder only its corpus") {
  const test::TemporaryFolder folder;
  for (const char* name :
       {"top", "a/b/deep", ".git/hidden", "runs/afl/queue/id:0", "runs/afl/crashes/id:0",
        "runs/afl/fuzzer_stats", "own/ijon.format", "own/t/.ijon", "own/t/queue/id:0",
        "own/ijon.max.t/queue/id:0", "peer/ijon.format", "peer/t/queue/id:0", "peer/t/max/best"}) {
    test::write_file(folder / name, name);
  }
  fs::create_directory_symlink(folder.path(), folder / "a/circle");
  Texts taken;
  SyncFolder source{folder.path(), folder / "own", 100, [](const std::string&) {}};
  for (const Import& input : source.take({})) taken.emplace_back(as_text(*input.bytes));
  CHECK(taken ==
        Texts{"a/b/deep", "peer/t/max/best", "peer/t/queue/id:0", "runs/afl/queue/id:0", "top"});
}

TEST_CASE("exported best inputs keep their ids, and only the present ones take room") {
  const test::TemporaryFolder output;
  const TargetFolder target{output / "t"};
  fs::create_directories(output / "t/max");
  export_best_inputs(target);
  CHECK_FALSE(fs::exists(export_folder(target)));

  test::write_file(output / "t/max/one", "good");
  test::write_file(output / "t/max/two", "good");
  export_best_inputs(target);
  export_best_inputs(target);
  CHECK(exported(target) == Texts{"good"});
  test::write_file(output / "t/max/one", "better");
  export_best_inputs(target);
  CHECK(exported(target) == Texts{"good", "better"});
  test::write_file(output / "t/max/two", "best");
  export_best_inputs(target);
  CHECK(exported(target) == Texts{"", "better", "best"});
  fs::remove(test::list_folder(export_folder(target) / "queue").at(1));
  export_best_inputs(target);
  CHECK(exported(target) == Texts{"", "", "best", "better"});
}

}  // namespace ijon
