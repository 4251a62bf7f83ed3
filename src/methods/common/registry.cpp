#include "methods/common/registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "methods/common/grid_model.hpp"

namespace tenfill {

// A method is a file src/methods/NAME.cpp that defines NAME_method(), and its name in this list.
// clang-format off
#define TENFILL_METHODS(X) \
  X(halrtc) X(silrtc) X(falrtc) X(tnn) \
  X(nmf) X(nlf) X(nncp) X(wspred) X(bnlft) X(plft) X(als) X(bayes) \
  X(kalman) X(drivers) X(kriging) \
  X(kron) X(var) X(smooth) X(patch) X(mixture) X(forest) X(network) X(boost) \
  X(mean) X(bias) X(line) X(cycle) X(group) X(lookup)
// clang-format on

#define TENFILL_DECLARE(name) Method name##_method();
#define TENFILL_ENTER(name) name##_method(),
TENFILL_METHODS(TENFILL_DECLARE)

const std::vector<Method>& base_methods() {
  static const std::vector<Method> table = {TENFILL_METHODS(TENFILL_ENTER)};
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
