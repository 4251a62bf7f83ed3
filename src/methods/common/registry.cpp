#include "methods/common/registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "methods/common/grid_model.hpp"

namespace tenfill {

#define TENFILL_METHOD(name) Method name##_method();
#include "method_table.inc"
#undef TENFILL_METHOD

const std::vector<Method>& base_methods() {
  static const std::vector<Method> table = {
#define TENFILL_METHOD(name) name##_method(),
#include "method_table.inc"
  };
  return table;
}

const Method* find_base_method(std::string_view name) {
  const auto found = std::ranges::find(base_methods(), name, &Method::name);
  return found == base_methods().end() ? nullptr : &*found;
}

std::unique_ptr<Model> restore_base_model(const ModelState& state) {
  if (state.kind == "grid") return std::make_unique<GridModel>(state);
  const Method* method = find_base_method(state.kind);
  if (method == nullptr || !method->restore) {
    throw InputError(fmt::format("the model is of an unknown kind, '{}'", state.kind));
  }
  return method->restore(state);
}

}  // namespace tenfill
