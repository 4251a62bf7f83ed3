#pragma once

#include "tenfill/method.hpp"

namespace tenfill {

/// Every method but `auto`, which is made of these.
[[nodiscard]] const std::vector<Method>& base_methods();

/// The method of this name, or null.
[[nodiscard]] const Method* find_base_method(std::string_view name);

/// The model of a base method that gave this state.
[[nodiscard]] std::unique_ptr<Model> restore_base_model(const ModelState& state);

}  // namespace tenfill
