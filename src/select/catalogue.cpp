#include <fmt/format.h>

#include "methods/common/registry.hpp"

namespace tenfill {

const std::vector<Method>& methods() { return base_methods(); }

const Method& find_method(std::string_view name) {
  std::vector<std::string> names;
  for (const Method& method : methods()) {
    if (method.name == name) return method;
    names.push_back(method.name);
  }
  throw InputError(
      fmt::format("there is no method '{}'; there are {}", name, fmt::join(names, ", ")));
}

std::unique_ptr<Model> restore_model(const ModelState& state) { return restore_base_model(state); }

}  // namespace tenfill
