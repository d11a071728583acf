#include "execute/drivers/driver.h"

#include <array>

namespace ijon {
namespace {

// The last one suits every target.
constexpr std::array drivers = {
    make_wrapper_driver,
    make_fork_server_driver,
    make_exec_driver,
};

}  // namespace

std::unique_ptr<Driver> choose_driver(StartedTarget target) {
  std::unique_ptr<Driver> driver;
  for (const auto make : drivers) {
    if (!driver) driver = make(target);
  }
  return driver;
}

}  // namespace ijon
