// state.json, history.jsonl and packs of earlier inputs, and all that is made from a record.
#include "control/display.h"
#include "control/listings.h"
#include "round_trip.h"
#include "store/afl_files.h"
#include "store/input_pack.h"
#include "store/record.h"
#include "support/text.h"

namespace {

void present(const ijon::TargetRecord& record) {
  using namespace ijon;
  const std::string shown = status_panel({record}, record.name, {.rows = 24}, 1) +
                            status_line(record) + annotation_listing(record, {}, 1) +
                            status_json({record}) + annotations_json(record);
  if (printable_lines(shown) != shown) std::abort();
  const std::string for_shell = fuzzer_stats(record, {}) + plot_data_line(record);
  if (for_shell.find_first_of("\"$`\\") != std::string::npos) std::abort();
  if (decode_history(encode_sample(sample_of(record))).size() != 1) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ijon;
  const ByteView bytes{data, size};
  check_round_trip(as_text(bytes), decode_record, encode_record, present);
  check_round_trip(bytes, unpack_inputs, pack_inputs, [](const std::vector<Bytes>&) {});
  static_cast<void>(decode_history(as_text(bytes)));
  return 0;
}
