#include <regex>

#include "test/support/catch.h"
#include "test/support/paths.h"
#include "test/support/process.h"

namespace ijon::test {
namespace {

constexpr std::string_view user_program =
    "#include <ijon.h>\nint main(void) { return IJON_STRDIST(\"abc\", \"abd\"); }\n";

std::string first_line(const Outcome& outcome) {
  return outcome.output.substr(0, outcome.output.find('\n'));
}

// An installation that has been moved to an odd place, and its files by name.
class Installation {
 public:
  enum class Source : std::uint8_t { meson, package };

  explicit Installation(Source source) {
    const Path first = folder_ / "first";
    if (source == Source::meson) {
      run_checked({"meson", "install", "-C", build_root(), "--no-rebuild", "--destdir", first});
    } else {
      package_ = first_line(run_checked({source_root() / "daemon/packaging/make_deb", build_root(),
                                         folder_.path(), "ijon <ijon@example.org>"}));
      run_checked({"dpkg-deb", "--extract", package_, first});
    }
    std::filesystem::rename(first, root_);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root_)) {
      if (!entry.is_directory()) files_.push_back(entry.path());
    }
  }

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] const Path& package() const { return package_; }
  [[nodiscard]] const std::vector<Path>& files() const { return files_; }

  // The file whose path ends so, compressed or not.
  Path operator[](const std::string& end) const {
    for (const Path& file : files_) {
      if (file.native().ends_with("/" + end) || file.native().ends_with("/" + end + ".gz"))
        return file;
    }
    throw std::runtime_error(end + " is not installed");
  }

 private:
  TemporaryFolder folder_;
  Path root_ = folder_ / "odd, 'place' #1";
  Path package_;
  std::vector<Path> files_;
};

Words matches(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

// What to put before a command to hide the checkout from it; nothing where the system forbids that.
Words without_checkout() {
  Words hide{
      "unshare",    "--map-root-user",
      "--mount",    "sh",
      "-ec",        R"(mount -t tmpfs none "$1"; mount -t tmpfs none "$2"; shift 2; exec "$@")",
      "sh",         build_root(),
      source_root()};
  if (run(hide + Words{"test", "!", "-e", source_root() / "dev"}).status == 0) return hide;
  NOT_RUN("there is no mount namespace here, so the checkout stays in reach");
  return {};
}

TEST_CASE("install: the maze is built and solved with the checkout out of reach") {
  const Installation installed(
      GENERATE(Installation::Source::meson, Installation::Source::package));
  for (const Path& file : installed.files()) {
    CAPTURE(file);
    CHECK_FALSE(std::filesystem::is_symlink(file));
    const std::string content = read_file(file);
    CHECK_FALSE((contains(content, source_root().native() + "/") ||
                 contains(content, build_root().native() + "/")));
  }
  for (const char* name :
       {"ijond.1", "ijonctl.1", "ijon-cc.1", "ijon-c++.1", "ijon.h.3", "_ijond", "_ijonctl",
        "completions/ijond", "completions/ijonctl", "ijon-gcc-ar", "ijon-supervisor"}) {
    CHECK_NOTHROW(installed[name]);
  }

  const TemporaryFolder folder;
  const Words hidden = without_checkout();
  std::filesystem::create_symlink(installed["bin/ijon-cc"], folder / "cc");
  const std::string inputs =
      run_checked(hidden + Words{"./cc", installed["maze.c"], "-o", "maze", "-Wl,--trace"},
                  {.directory = folder.path()})
          .output;
  CHECK(contains(inputs, installed.root().native()));
  CHECK_FALSE(contains(inputs, build_root().native()));
  CHECK(run(hidden + Words{installed["bin/ijond"], "-j", "1", "--seed", "1", "--stop-on-crash",
                           "--max-execs", "2000000", "--", "./maze", "--small"},
            {.directory = folder.path()})
            .status == 3);
}

TEST_CASE("install: the package names what it needs, and its files point into /usr") {
  const Installation installed(Installation::Source::package);
  const std::string needs = run_checked({"dpkg-deb", "-f", installed.package(), "Depends"}).output;
  for (const char* name : {"libc6", "libstdc++6", "libboost-program-options", "clang"}) {
    CHECK(contains(needs, name));
  }
  CHECK(contains(read_file(installed["usr/lib/systemd/user/ijond@.service"]),
                 "\nExecStart=\"/usr/bin/ijond\" ijon.toml\n"));
  CHECK(contains(read_file(installed["usr/share/doc/ijon/copyright"]), "MIT"));
  CHECK(first_line(run_checked({"pkg-config", "--variable=includedir", "ijon"},
                               {.environment = {{"PKG_CONFIG_PATH", "."}},
                                .directory = installed["ijon.pc"].parent_path()})) ==
        "/usr/include");
}

TEST_CASE("install: pkg-config gives the header to a plain compiler") {
  const TemporaryFolder folder;
  const Path root = folder / "root";
  run_checked({"meson", "install", "-C", build_root(), "--no-rebuild", "--destdir", root});
  write_file(folder / "user.c", user_program);
  run_checked({"sh", "-ec", R"sh(export PKG_CONFIG_PATH=$(dirname "$(find root -name ijon.pc)")
                                 gcc -H user.c $(pkg-config --cflags --libs ijon) 2>&1 | grep /root/)sh"},
              {.environment = {{"PKG_CONFIG_SYSROOT_DIR", root}}, .directory = folder.path()});
  CHECK(run({folder / "a.out"}).status == 2);
}

TEST_CASE("install: the man pages and the completions know every option and command") {
  const Installation installed(Installation::Source::meson);
  const auto page = [&](const std::string& name) {
    const Outcome outcome = run_checked({"man", "--warnings", "-l", installed[name]},
                                        {.environment = {{"MANWIDTH", "200"}, {"LC_ALL", "C"}}});
    CHECK(outcome.errors.empty());
    return outcome.output;
  };
  const auto bash_offers = [&](const Words& line) {
    return "\n" + run_checked(Words{"bash", "-c", R"(
      source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
      "_$1" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\n' "${COMPREPLY[@]}")",
                                    installed["completions/" + line[0]]} +
                              line)
                      .output;
  };
  const auto check = [&](const Words& line, const std::string& manual, const Words& names) {
    const std::string bash = bash_offers(line);
    const std::string zsh = read_file(installed["_" + line[0]]);
    REQUIRE(names.size() >= 4);
    for (const std::string& name : names) {
      CAPTURE(line, name);
      CHECK(contains(manual, name));
      CHECK(contains(bash, "\n" + name + "\n"));
      CHECK(contains(zsh, name));
    }
  };
  const auto flags_of = [](const Words& command) {
    return matches(run_checked(command + Words{"--help"}).output, R"(\n  (?:-\w \[ )?(--[\w-]+))");
  };

  const std::string daemon = page("ijond.1");
  const std::string control = page("ijonctl.1");
  const Words commands = matches(run_checked({"ijonctl", "--help"}).output, R"(\n  ([a-z]+) )");
  check({"ijond", "-"}, daemon, flags_of({"ijond"}));
  check({"ijonctl", "-o", "status", ""}, control, commands);
  for (const std::string& command : commands) {
    check({"ijonctl", command, "-"}, control + daemon, flags_of({"ijonctl", command}));
  }
  CHECK(bash_offers({"ijonctl", "stop", "--l"}) == "\n\n");
  CHECK(bash_offers({"ijond", "--", "./target", "-"}) == "\n\n");
  run_checked({"zsh", "-n", installed["_ijond"]});
  run_checked({"zsh", "-n", installed["_ijonctl"]});
  CHECK(contains(page("ijon-cc.1"), "IJON_EDGES"));
  CHECK(contains(page("ijon.h.3"), "IJON_MAX(slot, v)"));
}

TEST_CASE("install: a wrapper copied alone says what it lacks") {
  const TemporaryFolder folder;
  std::filesystem::copy_file(program("ijon-cc"), folder / "ijon-cc");
  const Outcome outcome = run({folder / "ijon-cc", "-c", "a.c"});
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.errors, "ijon.h"));
}

TEST_CASE("install: a Meson subproject from a git URL gives the header and looks for no library") {
  const TemporaryFolder repository;
  run_checked(
      {"sh", "-ec", R"(
    cp -r "$0/meson.build" "$0/meson_options.txt" "$0/include" "$0/instrument" "$0/daemon" .
    git init && git add . && git -c user.name=ijon -c user.email=ijon@example.org commit -m ijon)",
       source_root()},
      {.environment = {{"GIT_CONFIG_GLOBAL", "/dev/null"}}, .directory = repository.path()});

  const TemporaryFolder folder;
  write_file(folder / "meson.build",
             "project('user', 'c')\n"
             "executable('user', 'user.c', dependencies: dependency('ijon'))\n");
  write_file(folder / "user.c", user_program);
  write_file(folder / "subprojects/ijon.wrap",
             "[wrap-git]\nurl = file://" + repository.path().native() +
                 "\nrevision = HEAD\n\n[provide]\ndependency_names = ijon\n");
  const Outcome setup = run_checked({"meson", "setup", "--wrap-mode=forcefallback", "build"},
                                    {.directory = folder.path()});
  CHECK_FALSE(contains(setup.output, "Boost"));
  run_checked({"ninja", "-C", folder / "build"});
  CHECK(run({folder / "build/user"}).status == 2);
}

}  // namespace
}  // namespace ijon::test
