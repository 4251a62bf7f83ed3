#pragma once

#include "tenfill/complete.hpp"

namespace tenfill {

/// As fit(). Without `for_new_data`, all the effort goes to this data's own gaps.
[[nodiscard]] std::unique_ptr<Model> fit_model(const Observations& data, const Request& request,
                                               bool for_new_data);

}  // namespace tenfill
