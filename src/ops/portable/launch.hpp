#pragma once

#include <variant>

#include "ops/portable/admm.hpp"
#include "ops/portable/formulas.hpp"
#include "ops/portable/gram.hpp"
#include "ops/portable/patches.hpp"
#include "ops/portable/rows.hpp"

namespace tenfill::portable {

/// Any formula or block kernel.
struct Launch {
  template <class Code>
  Launch(const Code& given) : code(given) {}

  std::variant<Fill, Combine, Multiply, AddProduct, Reciprocal, AddQuotient, Divide, SquareRoot,
               Gather, Scatter, AddNoise<false>, AddNoise<true>, ScaleRowsAndColumns,
               AddDifferences, Refine, Coarsen, ShiftedSum, SolveBands, SumFibres<float, float>,
               SumFibres<float, double>, SumFibres<double, double>, SumTriangles,
               AdmmUpdate<float, 4>, AdmmUpdate<float, 8>, AdmmUpdate<double, 4>,
               AdmmUpdate<double, 8>, SolveRows, ClearVotes, MarkNeedyBoxes, CastVotes, ReadVotes>
      code;
};

}  // namespace tenfill::portable
