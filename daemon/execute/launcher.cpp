#include "execute/launcher.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <map>
#include <sstream>

#include "execute/confinement/confinement.h"
#include "execute/delivery/socket_delivery.h"
#include "execute/errors.h"
#include "model/command.h"
#include "support/hash.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

constexpr off_t kept_error_bytes = 1 << 16;

Environment inherited_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; entry++) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

bool is_runnable(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && ::access(file.c_str(), X_OK) == 0;
}

Descriptor memory_file(const char* name) {
  Descriptor file{::memfd_create(name, MFD_CLOEXEC)};
  if (!file) throw system_failure("cannot create a file in memory");
  return file;
}

}  // namespace

fs::path find_program(const Command& command) {
  const std::string& name = command.arguments.at(0);
  if (name.find('/') == std::string::npos) {
    Environment environment = command.environment;
    environment.merge(inherited_environment());
    std::istringstream folders(environment["PATH"]);
    for (std::string folder; std::getline(folders, folder, ':');) {
      const fs::path file = command.directory / folder / name;
      if (is_runnable(file)) return fs::absolute(file);
    }
    throw TargetUnusable{"the target " + name +
                         " is not on PATH; for a file in this folder, write ./" + name};
  }
  const fs::path file = command.directory / name;
  if (is_runnable(file)) return fs::absolute(file).lexically_normal();
  std::error_code ignored;
  throw TargetUnusable{"the target " + file.string() +
                       (fs::exists(file, ignored)
                            ? " is not an executable file; name the program that ijon-cc built"
                            : " does not exist; build it with ijon-cc, or correct the path")};
}

std::uint64_t file_stamp(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return 0;
  const std::array<std::int64_t, 4> facts = {static_cast<std::int64_t>(status.st_ino),
                                             status.st_size, status.st_mtim.tv_sec,
                                             status.st_mtim.tv_nsec};
  return content_hash({reinterpret_cast<const std::uint8_t*>(facts.data()), sizeof facts});
}

Launcher::Launcher(const Command& command, const fs::path& input_file, bool diagnose,
                   FaultPolicy policy)
    : confinement_(std::make_unique<Confinement>(command, input_file)),
      delivery_(choose_delivery(command, confinement_->own_folder() / "input")),
      diagnoses_(diagnose),
      policy_(std::move(policy)),
      errors_(memory_file("ijon-errors")) {
  ::fcntl(errors_.get(), F_SETFL, O_APPEND);
  launch_.program = find_program(command);
  // Entering a mount namespace changes the working folder.
  launch_.directory = fs::absolute(command.directory / ".");
  launch_.confinement = confinement_.get();
  stamp_ = file_stamp(launch_.program);

  Command prepared = command;
  Environment& environment = prepared.environment;
  if (command.has_real_world) environment["IJON_WORLD"] = "0";
  environment.merge(confinement_->variables());
  environment.merge(inherited_environment());
  environment.erase("IJON_CHOICES");
  environment.erase("IJON_SEGMENT");
  environment.erase("IJON_INPUT");
  environment.erase("IJON_EARLIER");
  environment.erase("IJON_SOCKET");
  environment.erase("IJON_SCRATCH");
  // The fork server then binds every symbol once, where otherwise each child would do it again.
  if (!environment.contains("LD_BIND_LAZY")) environment.emplace("LD_BIND_NOW", "1");
  delivery_->prepare(prepared);

  for (const fs::directory_entry& entry : fs::directory_iterator(confinement_->own_folder())) {
    delivered_.push_back(entry.path());
  }
  if (environment.contains("IJON_INPUT")) delivered_.emplace_back(environment["IJON_INPUT"]);
  launch_.arguments = prepared.arguments;
  launch_.input = delivery_->stdin_descriptor();
  environment_ = std::move(environment);
  respect({});
}

Launcher::~Launcher() = default;

bool Launcher::respect(const CompiledInOptions& compiled_in) {
  Environment environment = environment_;
  add_sanitizer_options(environment, diagnoses_ ? RunPurpose::diagnosis : RunPurpose::fuzzing,
                        policy_, compiled_in);
  std::vector<std::string> entries;
  for (const auto& [name, value] : environment) entries.push_back(name + "=" + value);
  if (!launch_.environment.empty()) launch_.environment.pop_back();
  const bool has_changed = std::exchange(launch_.environment, entries) != entries;
  launch_.environment.emplace_back();  // for the segment
  return has_changed;
}

std::unique_ptr<Process> Launcher::start(const std::string& segment_path, bool keep_errors,
                                         const Environment& changes) {
  if (file_stamp(launch_.program) != stamp_) {
    throw TargetChanged{launch_.program.string() + " was rebuilt"};
  }
  confinement_->clean(delivered_);
  launch_.environment.back() = "IJON_SEGMENT=" + segment_path;
  launch_.errors = keep_errors ? errors_.get() : -1;
  const fs::path supervisor = environment_.contains("IJON_SOCKET") ? find_supervisor() : "";
  if (changes.empty() && supervisor.empty()) return std::make_unique<Process>(launch_);
  Launch changed = launch_;
  if (!supervisor.empty()) {
    changed.arguments.insert(changed.arguments.begin(), {supervisor, launch_.program});
    changed.program = supervisor;
  }
  for (const auto& [name, value] : changes) {
    const std::string prefix = name + "=";
    std::erase_if(changed.environment,
                  [&](const std::string& entry) { return entry.starts_with(prefix); });
    changed.environment.push_back(prefix + value);
  }
  return std::make_unique<Process>(changed);
}

std::string Launcher::take_errors() {
  const off_t size = std::max<off_t>(::lseek(errors_.get(), 0, SEEK_END), 0);
  const off_t start = std::max<off_t>(size - kept_error_bytes, 0);
  std::string text(size - start, '\0');
  text.resize(std::max<ssize_t>(::pread(errors_.get(), text.data(), text.size(), start), 0));
  static_cast<void>(!::ftruncate(errors_.get(), 0));
  return text;
}

void Launcher::bound_errors() {
  const off_t size = ::lseek(errors_.get(), 0, SEEK_END);
  if (size <= 2 * kept_error_bytes) return;
  ::fallocate(errors_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              size - kept_error_bytes);
}

}  // namespace ijon
