#include "test/support/compile.h"

#include "test/support/paths.h"

namespace ijon::test {

Path compile(const TemporaryFolder& folder, const Path& source, const Build& build) {
  Path target = folder / build.name;
  // The search takes words from a program's strings, and `__FILE__` is one. With the folder in it,
  // a seeded campaign would go another way in each checkout.
  Words command{build.compiler, source, "-o", target,
                "-fmacro-prefix-map=" + source.parent_path().string() + "/="};
  if (!build.compiler.starts_with("ijon-"))
    command = command + Words{"-I", source_root() / "include"};
  run_checked(command + build.flags,
              {.environment = build.environment, .directory = folder.path()});
  return target;
}

Path compile_text(const TemporaryFolder& folder, std::string_view text, const Build& build) {
  const std::string file = build.name + (contains(build.compiler, "++") ? ".cpp" : ".c");
  return compile(folder, write_file(folder / file, text), build);
}

}  // namespace ijon::test
