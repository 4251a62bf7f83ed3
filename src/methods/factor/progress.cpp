#include "methods/factor/progress.hpp"

#include <algorithm>

#include "core/gather.hpp"

namespace tenfill::factor {
namespace {

/// A sum over all cells, so the same however they are shared among processes.
std::size_t fingerprint(const CellList& list) {
  constexpr std::size_t kOdd = 0x9e3779b97f4a7c15;
  const SortedCells& cells = list.by(0);
  std::size_t sum = 0;
  for (std::size_t row = cells.first_row(); row < cells.end_row(); ++row) {
    for (const Index* cell = cells.cells(row); cell < cells.cells(row + 1); cell += list.order()) {
      std::size_t mixed = row;
      for (std::size_t m = 0; m < list.order(); ++m) mixed = std::rotl(mixed * kOdd, 29) + cell[m];
      sum += std::rotl(mixed * kOdd, 29) * kOdd;
    }
  }
  return total(sum, list.cluster());
}

/// Hands the saved iterations to `run` again, and says whether more are to come.
bool replay(const Values& history, Iterations& run, const Predictor& current) {
  bool more = true;
  for (std::size_t k = 0; more && k + 3 <= history.size(); k += 3) {
    more = run.next({.cost = history[k], .train_rmse = history[k + 1], .change = history[k + 2]},
                    current);
  }
  return more;
}

}  // namespace

template <class T>
void Archive::keep_numbers(std::span<T> numbers) {
  const std::string name = "part." + std::to_string(kept_++);
  if (restoring_) {
    state_.array(name, numbers.size()).visit([&](auto saved) {
      std::ranges::copy(saved, numbers.begin());
    });
  } else {
    state_.arrays[name] = Values(std::span<const T>(numbers));
  }
}

void Archive::keep(std::span<float> numbers) { keep_numbers(numbers); }
void Archive::keep(std::span<double> numbers) { keep_numbers(numbers); }

void Archive::keep(std::size_t& count) {
  const std::string name = "count." + std::to_string(kept_++);
  if (restoring_) {
    count = state_.index(name, 1).front();
  } else {
    state_.indices[name] = {static_cast<Index>(count)};
  }
}

void Archive::keep(Factorisation& model) {
  for (FactorMatrix& matrix : model.matrices) keep(matrix.all());
  for (PairTable& table : model.tables) keep(table.values);
}

Summary run_resumable(Resumable& fit, Iterations run, const CellList& list,
                      std::vector<double> settings, const FitContext& context) {
  Checkpoint* const checkpoint = context.checkpoint;
  std::vector<double> history;
  bool more = true;
  if (checkpoint != nullptr) {
    for (const std::uint64_t word : {context.seed, std::uint64_t{fingerprint(list)}}) {
      settings.insert(settings.end(),
                      {static_cast<double>(word >> 32), static_cast<double>(word & UINT32_MAX)});
    }
    if (auto saved = checkpoint->load()) {
      if (saved->kind != Checkpoint::kKind || saved->shape != list.shape() ||
          saved->array("job").copy<double>() != settings) {
        throw InputError(
            "the checkpoint is of a fit with another method, settings, seed or data; remove it to "
            "start afresh");
      }
      Archive archive(*saved, true);
      fit.archive(archive);
      history = saved->array("history").copy<double>();
      more = replay(history, run, fit.current());
    }
  }
  while (more) {
    const Step step = fit.advance(run.done());
    more = run.next(step, fit.current());
    history.insert(history.end(), {step.cost, step.train_rmse, step.change});
    if (more && checkpoint != nullptr && checkpoint->due()) {
      ModelState state{.kind = Checkpoint::kKind,
                       .shape = list.shape(),
                       .arrays = {{"job", settings}, {"history", history}}};
      Archive archive(state, false);
      fit.archive(archive);
      checkpoint->save(state);
    }
  }
  Summary summary{.shape = list.shape()};
  run.describe(summary);
  return summary;
}

}  // namespace tenfill::factor
