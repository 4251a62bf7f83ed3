#include <fmt/format.h>

#include "methods/common/registry.hpp"
#include "select/auto/auto.hpp"

namespace tenfill {

const std::vector<Method>& methods() {
  static const std::vector<Method> all = [] {
    std::vector<Method> table = base_methods();
    table.insert(table.begin(), auto_method());
    return table;
  }();
  return all;
}

const Method& find_method(std::string_view name) {
  std::vector<std::string> names;
  for (const Method& method : methods()) {
    if (method.name == name) return method;
    names.push_back(method.name);
  }
  throw InputError(
      fmt::format("there is no method '{}'; there are {}", name, fmt::join(names, ", ")));
}

}  // namespace tenfill
