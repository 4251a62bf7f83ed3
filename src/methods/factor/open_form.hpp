#pragma once

#include "methods/factor/factorisation.hpp"

namespace tenfill::factor {

/// The same predictions as one CP model with biases, in the data's units. A term has ones on the
/// axes that it lacks, and a table takes a column for each index of its shorter axis.
[[nodiscard]] Factors open_form(const Factorisation& parts);

}  // namespace tenfill::factor
