#include <set>

#include "store/input_pack.h"
#include "store/output_folder.h"
#include "store/target_writer.h"
#include "support/error.h"
#include "support/limits.h"
#include "test/support/catch.h"
#include "test/support/files.h"

namespace ijon {
namespace {

using Names = std::vector<std::string>;

SharedBytes input(std::string_view text) { return share(to_bytes(text)); }

void ignore(const std::string& /*warning*/) {}

}  // namespace

TEST_CASE("a record keeps every byte of its text and every bit of its numbers") {
  TargetRecord record{.name = "main", .state = TargetState::paused};
  record.command = {{"/bin/caf\xe9", "@@"}, {{"KEY", "\xff\n"}}, "/d\xfcr"};
  record.attached = OptionValues{{"group", {"g"}}};
  record.mutes = {{"a\xff.c", 3}};
  record.summary.counters.executions = UINT64_MAX;
  record.summary.sites = {{.file = "a.c", .kind = "MIN", .verdict = Verdict::reached}};
  const Names values = {"18446744073709551615", "-9223372036854775808", "0.1", "1e+300", "inf"};
  for (const std::string& value : values) record.summary.sites[0].slots.push_back({"0", value});

  const std::string text = encode_record(record);
  CHECK(test::contains(text, R"("value":18446744073709551615})"));
  const TargetRecord read = decode_record(text);
  CHECK(encode_record(read) == text);
  CHECK(read.command.arguments == record.command.arguments);
  CHECK(read.mutes == record.mutes);
  for (std::size_t index = 0; index < values.size(); ++index) {
    CHECK(read.summary.sites.at(0).slots.at(index).value == values[index]);
  }
  CHECK(best_slot(read.summary.sites[0])->value == values[1]);
}

TEST_CASE("a large queue packs what has no new edge, keeps its files gapless, and loses nothing") {
  const test::TemporaryFolder scratch;
  const TargetFolder folder{scratch / "target"};
  const std::string body(limits::mebibyte, 'x');
  constexpr std::uint32_t entries = 100;
  std::multiset<std::string> written;
  const auto write = [&](TargetWriter& writer, std::uint32_t id, bool may_be_packed) {
    const std::string text = *written.insert(body + std::to_string(id) + "end");
    writer.write(QueueFind{id, input(text), Origin::mutation, id / 2, false, may_be_packed});
  };
  {
    TargetWriter writer(folder);
    CHECK(writer.restore(ignore).queue.empty());
    for (std::uint32_t id = 0; id < entries; id++) write(writer, id, id != 90);
    CHECK(writer.queue_size() == entries);
  }
  const Names names = folder.names(Subfolder::queue);
  REQUIRE(names.size() == 65);
  CHECK(names.back() == "id:000064,src:000045");
  const std::filesystem::path packed = folder.path() / TargetFolder::packed_queue_file;
  CHECK(std::filesystem::file_size(packed) < body.size() + 1000);

  // A kill can leave a part of a record.
  append_file(packed, as_bytes("\1"));
  Names warnings;
  {
    TargetWriter writer(folder);
    CHECK(writer.restore([&](const std::string& text) { warnings.push_back(text); }).queue.size() ==
          entries);
    write(writer, entries, true);
  }
  CHECK(warnings.size() == 1);
  CHECK(test::read_file(packed.string() + ".cut") == "\1");
  std::multiset<std::string> restored;
  for (const SharedBytes& bytes : TargetWriter(folder).restore(ignore).queue) {
    restored.emplace(as_text(*bytes));
  }
  const bool is_same = restored == written;  // too long to print
  CHECK(is_same);

  append_file(packed, Bytes(16, 0xff));
  CHECK_THROWS_AS(folder.packed_queue(), Failure);
}

TEST_CASE("a damaged record is a failure, and an unknown key is none") {
  for (const char* text : {"", "[]", R"({"crashes":-1})", R"({"crashes":1e99})", R"({"state":"x"})",
                           R"({"name":[256]})", R"({"mutes":[{"line":4294967296}]})"}) {
    CHECK_THROWS_AS(decode_record(text), Failure);
  }
  CHECK_THROWS_AS(decode_record(std::string(1000000, '[')), Failure);
  CHECK(decode_record(R"({"later":1,"hangs":2})").hangs == 2);
  const TargetRecord no_value =
      decode_record(R"({"summary":{"sites":[{"slots":[{"slot":"1"}]}]}})");
  CHECK(decode_record(encode_record(no_value)).summary.sites.at(0).slots.at(0).slot == "1");
  CHECK(decode_history("{\"edges\":1}\n{\"edg\n{\"edges\":3}\n{\"e").size() == 2);
}

TEST_CASE("what the writer wrote is restored, with the inputs before a crash") {
  const test::TemporaryFolder scratch;
  const TargetFolder folder{scratch / "main"};
  const std::vector<Bytes> earlier = {to_bytes("first"), {}, Bytes(70000, 'x')};
  {
    TargetWriter writer{folder};
    writer.write(QueueFind{0, input("seed"), Origin::seed});
    writer.write(QueueFind{1, input("child"), Origin::mutation, 0, true});
    writer.write(BestInput{"slot", input("worse")});
    writer.write(BestInput{"slot", input("better")});
    writer.write(FaultFind{Outcome::crash, 6, input("last"), false, earlier});
  }
  TargetWriter writer{folder};
  const SavedCampaign saved = writer.restore(ignore);
  writer.write(FaultFind{Outcome::crash, 11, input("alone")});
  CHECK(folder.names(Subfolder::queue) ==
        Names{"id:000000,orig:seed", "id:000001,src:000000,+cov"});
  CHECK(*saved.queue.at(1) == to_bytes("child"));
  CHECK(*saved.best.at(0).bytes == to_bytes("better"));
  const Names crashes = folder.names(Subfolder::crashes);
  REQUIRE(crashes == Names{"id:000000,sig:06,needs-earlier:3", "id:000001,sig:11"});
  CHECK(folder.earlier_inputs(crashes[0]) == earlier);
  CHECK(folder.earlier_inputs(crashes[1]).empty());
  CHECK_THROWS_AS(unpack_inputs(Bytes{2, 0, 0, 0, 'x'}), Failure);
}

TEST_CASE("files removed or added by hand leave no gap and overwrite nothing") {
  const test::TemporaryFolder scratch;
  for (const char* name : {"id:000000", "id:000002,a", "id:000002,b", "id:000009", "mine"}) {
    test::write_file(scratch / "queue" / name, name);
  }
  test::write_file(scratch / TargetFolder::mark_file, "");
  test::write_file(scratch / "crashes/id:000004,sig:11", "old");
  const TargetFolder folder{scratch.path()};
  TargetWriter writer{folder};
  const SavedCampaign saved = writer.restore(ignore);
  const std::vector<StoredInput> files = folder.inputs(Subfolder::queue);
  REQUIRE(files.size() == 5);
  for (std::size_t id = 0; id < files.size(); ++id) {
    CHECK(files[id].name.starts_with("id:00000" + std::to_string(id)));
    CHECK(*files[id].bytes == *saved.queue.at(id));
  }
  CHECK(writer.write(FaultFind{Outcome::crash, 11, input("new")}).filename() == "id:000005,sig:11");
}

TEST_CASE("text in fuzzer_stats means nothing to a shell") {
  TargetRecord record{.name = "a\"b"};
  record.command.arguments = {"/x/$(y)\n`z`", "@@"};
  const std::string stats = fuzzer_stats(record, {});
  CHECK(stats.find_first_of("\"$`\\()") == std::string::npos);
  CHECK(stats.ends_with("command_line      : ijond -- /x/__y___z_ @@\n"));
}

TEST_CASE("an output folder in which nothing was saved is taken back") {
  const test::TemporaryFolder scratch;
  std::filesystem::create_directory(scratch / "given");
  for (const char* name : {"given", "made"}) {
    const OutputLock lock{scratch / name};
    TargetWriter{lock.folder().target("main")}.clean_up();
    CHECK_THROWS_AS(lock.folder().target(".."), UsageError);
  }
  CHECK(test::list_folder(scratch.path()) == std::vector{scratch / "given"});
  CHECK(test::list_folder(scratch / "given").empty());
}

}  // namespace ijon
