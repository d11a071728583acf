#include "execute/segment.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/interprocess/mapped_region.hpp>
#include <boost/interprocess/shared_memory_object.hpp>
#include <random>

#include "support/error.h"

namespace ijon {

namespace interprocess = boost::interprocess;

struct Segment::Mapping {
  interprocess::shared_memory_object object;
  interprocess::mapped_region region;
};

Segment::Segment(std::uint32_t modes) : mapping_(std::make_unique<Mapping>()) {
  const std::string name =
      "ijon-" + std::to_string(::gettid()) + "-" + std::to_string(std::random_device{}());
  try {
    mapping_->object = {interprocess::create_only, name.c_str(), interprocess::read_write,
                        interprocess::permissions(0600)};
    interprocess::shared_memory_object::remove(name.c_str());
    // With its name gone, only those who are given the descriptor can reach it.
    ::fchmod(descriptor(), 0666);
    // Boost's own truncate would, from 1.76 on, put memory behind all of it.
    if (::ftruncate(descriptor(), sizeof(ijon_segment)) != 0) {
      throw system_failure("cannot size shared memory in /dev/shm");
    }
    mapping_->region = {mapping_->object, interprocess::read_write};
  } catch (const interprocess::interprocess_exception& error) {
    throw Failure{std::string("cannot create shared memory in /dev/shm: ") + error.what()};
  }
  view_ = static_cast<ijon_segment*>(mapping_->region.get_address());

  reserve(&view_->log, offsetof(ijon_log, table));
  static_assert(offsetof(ijon_segment, tests) == sizeof(ijon_log));
  reserve(&view_->tests, offsetof(ijon_tests, names));
  capacities_.comparisons = (modes & IJON_MODE_COMPARE) != 0 ? IJON_MOST_COMPARISONS : 0;
  reserve(&view_->control, offsetof(ijon_segment, comparisons) - offsetof(ijon_segment, control) +
                               capacities_.comparisons * sizeof(ijon_comparison));
  reserve(&view_->faults, sizeof view_->faults);
  reserve(&view_->reuse, sizeof view_->reuse);
  capacities_.records = 1 << 11;
  capacities_.edges = 1 << 13;
  double_records();
  double_edges();

  view_->log.magic = IJON_MAGIC;
  view_->log.version = IJON_LAYOUT_VERSION;
  view_->log.site_count = 1;
  view_->log.serial = 1;
  view_->log.mask = 1023;
  view_->control.modes = modes;
  view_->control.cpu = -1;
}

Segment::~Segment() = default;

int Segment::descriptor() const { return mapping_->object.get_mapping_handle().handle; }

std::string Segment::path() const {
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(descriptor());
}

void Segment::reserve(const void* start, std::size_t bytes) const {
  const auto offset = static_cast<const char*>(start) - reinterpret_cast<const char*>(view_);
  int error = bytes == 0 ? 0 : EINTR;
  while (error == EINTR) {
    error = ::posix_fallocate(descriptor(), offset, static_cast<off_t>(bytes));
  }
  if (error != 0) {
    throw system_failure("/dev/shm has no room for the target's shared memory (free or enlarge it)",
                         error);
  }
}

bool Segment::double_records() {
  if (capacities_.records >= IJON_MOST_RECORDS) return false;
  const std::size_t records = std::size_t{2} * capacities_.records;
  reserve(view_->log.table, 2 * records * sizeof(std::uint32_t));
  reserve(view_->log.records, records * sizeof(ijon_record));
  view_->log.capacity = capacities_.records *= 2;
  return true;
}

bool Segment::double_edges() {
  if (capacities_.edges >= std::size(view_->edges)) return false;
  reserve(view_->edges, std::size_t{2} * capacities_.edges * sizeof(std::uint32_t));
  view_->control.edge_capacity = capacities_.edges *= 2;
  return true;
}

void Segment::reserve_data(std::size_t bytes) {
  if (bytes <= capacities_.data) return;
  bytes = std::min<std::size_t>(bytes + bytes / 2 + IJON_PAGE, IJON_MOST_DATA_BYTES);
  reserve(view_->data, bytes);
  capacities_.data = static_cast<std::uint32_t>(bytes);
}

}  // namespace ijon
