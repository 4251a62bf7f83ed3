#include "methods/nuclear/grid.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cmath>

#include "kernels/scratch.hpp"
#include "methods/common/grid_model.hpp"
#include "methods/nuclear/empty_slices.hpp"

namespace tenfill {
namespace {

/// Calls use(working offset, data offset, data step, length) for each row of the working grid.
template <class Use>
void for_each_working_row(const NuclearProblem& problem, const Use& use) {
  const Shape steps = strides(problem.data.shape());
  const std::size_t length = problem.shape.back();
  const std::size_t threads = threads_for(10.0 * static_cast<double>(problem.cells()));
  share_range(problem.cells() / length, threads,
              [&](std::size_t, std::size_t first, std::size_t count) {
                for (std::size_t row = first; row < first + count; ++row) {
                  std::size_t source = 0;
                  for (std::size_t n = problem.shape.size() - 1, rest = row; n-- > 0;
                       rest /= problem.shape[n]) {
                    source += rest % problem.shape[n] * steps[problem.source_axes[n]];
                  }
                  use(row * length, source, steps[problem.source_axes.back()], length);
                }
              });
}

/// The data with its gaps taken from `result`.
template <class T, class Stored>
Values filled_data(const NuclearProblem& problem, std::span<const Stored> given, const T* result) {
  const bool constant = problem.stats.least == problem.stats.most && !problem.exact;
  const double unit = constant ? 0 : problem.unit;
  const double shift = constant ? problem.stats.most : 0;
  Buffer<Stored> filled(given.size());
  std::atomic<bool> failed = false;
  for_each_working_row(
      problem, [&](std::size_t at, std::size_t source, std::size_t step, std::size_t length) {
        int faults = 0;
        for (std::size_t k = 0; k < length; ++k) {
          const Stored value = given[source + k * step];
          const auto fill = static_cast<Stored>(result[at + k] * unit + shift);
          filled[source + k * step] = std::isnan(value) ? fill : value;
          faults |= !std::isfinite(fill) && std::isnan(value);
        }
        if (faults != 0) failed = true;
      });
  if (failed) throw FitError("the fit gave values that are not finite");
  return filled;
}

}  // namespace

template <class T>
NuclearGrid<T>::NuclearGrid(const NuclearProblem& problem, const Values& start,
                            std::size_t further_grids)
    : problem_(problem) {
  double bytes = static_cast<double>(problem.cells()) *
                 static_cast<double>((further_grids + 1) * sizeof(T) + 1);
  // An eigenproblem takes three matrices.
  for (const NormTerm& term : problem.terms)
    bytes += 3 * sizeof(double) * std::pow(term.unfolding.length, 2);
  require_memory(
      bytes, fmt::format("completing a grid of {} cells", fmt::join(problem.data.shape(), " x ")));
  x.resize(problem.cells());
  known.resize(problem.cells());
  if (!start.empty() && start.size() != x.size()) {
    throw InputError(
        fmt::format("the start has {} cells, and the data {}", start.size(), x.size()));
  }
  problem.data.values().visit([&](auto given) {
    for_each_working_row(
        problem, [&](std::size_t at, std::size_t source, std::size_t step, std::size_t length) {
          const double mean = problem.stats.mean;
          const double unit = problem.unit;
          T* row = &x[at];
          for (std::size_t k = 0; k < length; ++k) {
            const double value = given[source + k * step];
            row[k] = static_cast<T>((std::isnan(value) ? mean : value) / unit);
          }
          std::uint8_t* flags = &known[at];
          const auto* from = &given[source];
          for (std::size_t k = 0; k < length; ++k) flags[k] = std::isnan(from[k * step]) ? 0 : 1;
          for (std::size_t k = 0; !start.empty() && k < length; ++k) {
            const auto guess = static_cast<T>(start[source + k * step] / unit);
            row[k] = flags[k] == 0 && std::isfinite(guess) ? guess : row[k];
          }
        });
  });
}

template <class T>
void NuclearGrid<T>::copy_to(T* twin) const {
  share_range(x.size(), threads_for(static_cast<double>(x.size())),
              [&](std::size_t, std::size_t first, std::size_t count) {
                std::copy_n(&x[first], count, &twin[first]);
              });
}

template <class T>
std::vector<double> NuclearGrid<T>::predict(const Cells& cells) const {
  Cells::Columns columns;
  for (const std::size_t n : problem_.source_axes) {
    columns.emplace_back(cells.axis(n).begin(), cells.axis(n).end());
  }
  auto values = read_grid(problem_.shape, Values(std::span<const T>(x)), Cells(std::move(columns)));
  for (double& value : values) value *= problem_.unit;
  return values;
}

template <class T>
std::unique_ptr<Model> NuclearGrid<T>::model(T* result) const {
  auto warnings = mend_empty_slices(problem_, known, result);
  auto model = std::make_unique<GridModel>(
      problem_.data.shape(), problem_.data.values().visit(
                                 [&](auto given) { return filled_data(problem_, given, result); }));
  model->summary.warnings = std::move(warnings);
  return model;
}

template class NuclearGrid<float>;
template class NuclearGrid<double>;

void report_collapse(Summary& summary, const NuclearProblem& problem, double tolerance,
                     std::string_view cause) {
  std::string message = "every singular value was shrunk to 0, so the gaps hold no estimate";
  if (problem.exact)
    message += fmt::format("; '{}' does not suit the data's scale, so leave it unset", cause);
  if (problem.exact && tolerance > 0) throw FitError(message);
  summary.converged = false;
  summary.warnings.push_back(std::move(message));
}

}  // namespace tenfill
