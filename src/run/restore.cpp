#include "run/encoded_model.hpp"
#include "select/stack/settled_model.hpp"
#include "select/stack/stacked_model.hpp"
#include "select/stack/transform.hpp"

namespace tenfill {

std::unique_ptr<Model> restore_model(const ModelState& state) {
  if (state.kind == "encoded") return std::make_unique<EncodedModel>(state);
  if (state.kind == "stacked") return std::make_unique<StackedModel>(state);
  if (state.kind == "settled") return std::make_unique<SettledModel>(state);
  return restore_member(state);
}

}  // namespace tenfill
