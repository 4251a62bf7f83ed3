#pragma once

#include "select/auto/recipe.hpp"
#include "select/stack/validation.hpp"

namespace tenfill {

/// Recipes run side by side on hold-outs, in two rounds: all of them on the first few, and those
/// that earn a place in the blend on as many more as the budget allows and on all the cells.
class Contest {
 public:
  struct Entry {
    Recipe recipe;
    /// The entry whose fill it starts from.
    std::optional<std::size_t> parent{};
    /// Why it left the contest; empty while it is in.
    std::string out{};
    /// In the data's units, and in standard form, on the cells that choose.
    Errors errors{};
    double loss = kNaN;
    /// For each hold-out that it has run on.
    std::vector<Opinion> opinions{};
    std::vector<Step> history{};
    /// Its fit to all the cells.
    std::shared_ptr<const Model> model{};
  };

  /// Holds out cells of `sample`, which is `data` or a part of it. With `keep_all`, no recipe is
  /// dropped for its error or its cost. `with_clues` notes what surrounds each held-out cell.
  /// Throws FitError where every recipe fails.
  Contest(const Observations& data, const Observations& sample, const Units& units,
          std::vector<Recipe> menu, double budget, bool keep_all, bool with_clues,
          const FitContext& context);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::vector<Split>& splits() const { return splits_; }
  /// The held-out cells, with the predictions of the entries still in.
  [[nodiscard]] HeldCells held_cells() const;
  [[nodiscard]] bool shaped() const { return hold_outs_.shaped(); }
  /// The first made-up gap that had no say in who stayed, or 0 where too few had none.
  [[nodiscard]] std::size_t first_judge() const;

 private:
  /// A fit of an entry to a hold-out, or to all the cells.
  struct Job {
    std::size_t entry;
    std::size_t split;
  };
  static constexpr std::size_t kAllCells = SIZE_MAX;

  void add_splits(std::size_t count);
  void first_round();
  void admit(int stage, double& allowance);
  void keep_the_useful();
  void second_round();
  void run(std::vector<Job> jobs);
  void run_one(const Job& job, std::shared_ptr<const Model>& model);
  void score(Entry& entry) const;
  [[nodiscard]] double cost_of_those_in() const;

  const Observations& data_;
  const Units& units_;
  const FitContext& context_;
  double budget_;
  bool keep_all_;
  bool with_clues_;
  double spent_ = 0;
  std::size_t split_size_;
  HoldOuts hold_outs_;
  std::vector<Split> splits_;
  std::vector<Clues> clues_;
  /// The made-up gaps before this one choose who stays.
  std::size_t choosing_gaps_ = 0;
  std::vector<Entry> entries_;
  /// The fits that later stages may start from, by entry and split.
  std::map<std::pair<std::size_t, std::size_t>, std::shared_ptr<const Model>> starts_;
};

}  // namespace tenfill
