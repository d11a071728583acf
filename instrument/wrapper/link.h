// What the wrappers add to a link: the parts of the shim, before and after the user's inputs.
#pragma once

#include "wrapper/compiler.h"
#include "wrapper/request.h"
#include "wrapper/words.h"

namespace ijon::wrapper {

// The path of a part of the shim, such as "ijon-shim" with ".o", for the request's word size.
std::string shim_part(const Request& request, const std::string& support_folder,
                      const std::string& name, const std::string& suffix);

// Both are empty for a request that does not link.
Words first_link_inputs(const Request& request, const std::string& support_folder);
Words last_link_inputs(const Request& request, Family family, const std::string& support_folder);

}  // namespace ijon::wrapper
