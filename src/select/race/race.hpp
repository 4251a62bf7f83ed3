#pragma once

#include <deque>
#include <mutex>

#include "core/gap_places.hpp"
#include "select/race/entrants.hpp"
#include "select/race/policy.hpp"
#include "select/race/watch.hpp"
#include "select/stack/ensemble.hpp"
#include "select/stack/transform.hpp"
#include "select/stack/validation.hpp"

namespace tenfill {

/// Successive halving over entrants and folds. All run briefly on the first folds; those that add
/// to the blend go on to as many more folds as the budget allows, and to their full length on all
/// the cells. A tuned entrant first races its rivals, which differ from it in one setting.
/// It knows no method by name.
class Race {
 public:
  enum class Standing { running, untried, dropped, failed };
  /// What is noted of each held-out cell: nothing, how full its slices are, or also what lies near.
  enum class Noted { nothing, slices, surroundings };

  struct Entry {
    Entrant entrant;
    Standing standing = Standing::untried;
    /// Why it failed.
    std::string fault{};
    /// The entry whose fill it starts from.
    std::optional<std::size_t> parent{};
    /// On the held-out cells: in the data's units, and the root mean square in standard form.
    Errors errors{};
    double loss = kNaN;
    /// For each fold: its out-of-fold predictions, and its fit while that is of use.
    std::vector<Prediction> predictions{};
    std::vector<std::shared_ptr<const TransformedModel>> fits{};
    /// Of a tuned entrant on the first fold: the settings that were tried, and how the best fared.
    std::vector<Candidate> rivals{};
    LearningCurve curve{};

    [[nodiscard]] bool running() const { return standing == Standing::running; }
    [[nodiscard]] bool plain() const { return entrant.offer.tier == Offer::Tier::plain; }
  };

  /// Holds out cells of `data`.
  Race(Observations data, const Units& units, std::vector<Entrant> entrants, const Policy& policy,
       Noted noted, const FitContext& context);

  /// The first round. With `keep_all`, every entrant stays, whatever its cost and error.
  /// Throws FitError where all fail.
  void qualify(bool keep_all);
  /// Drops those whose gain does not pay for their work.
  void keep_the_useful();
  /// Runs those who stay on further folds.
  void finish();
  /// The entry as it would fare on the first fold with these settings. Unless it is `patient`, its
  /// fit ends once the error has stopped falling. Throws what the fit throws.
  [[nodiscard]] Entry rival(Entry entry, Settings settings, bool patient, Effort effort);
  /// The fits of these entries to all the cells, of which the race's may be a sample.
  [[nodiscard]] std::vector<Member> final_fits(std::span<const std::size_t> entries,
                                               const Observations& all);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::vector<std::size_t> running() const;
  /// The held-out cells, with the predictions of the entries still running.
  [[nodiscard]] HeldCells held_cells() const;
  /// Whether the held-out gaps are of a few cells each.
  [[nodiscard]] bool scattered() const;
  /// Whether the first fold hides so little that its fits stand for those to all cells.
  [[nodiscard]] bool first_stands() const { return first_stands_; }
  [[nodiscard]] const GapMaker& gap_maker() const { return hold_outs_.maker(); }

 private:
  /// Training data on the scale that entrants see, made when the first of them asks.
  struct Scaled {
    std::once_flag made;
    std::optional<Transform> transform;
    Observations data;
    /// Set for a large grid, whose fits keep only their fills.
    std::shared_ptr<const GapPlaces> gaps;
  };
  struct Fold {
    Split split;
    Clues clues{};
    /// As it is, and warped.
    Scaled scaled[2];
  };
  struct Job {
    std::size_t entry;
    std::size_t fold;
    double share = 1;
  };

  /// From this many cells fits keep only their fills, and from twice as many run one at a time.
  static constexpr std::size_t kLargeCells = 2'000'000;

  void add_first_fold();
  /// With nothing to choose and a fit that serves for all cells, a second would double a long job.
  [[nodiscard]] bool is_done_by_one_fold() const;
  void add_folds(std::size_t count);
  /// Frees a fold's fits and its training data.
  void release(std::size_t fold);
  /// The share of its work that it does on a fold.
  [[nodiscard]] double share_of(const Entry& entry) const;
  [[nodiscard]] std::size_t folds_for(std::size_t cells, std::size_t gaps) const;
  [[nodiscard]] double first_work(const Entry& entry) const;
  [[nodiscard]] std::vector<std::size_t> challengers(double allowance, double spent) const;
  /// Runs these entries on the folds so far, stage by stage.
  void heat(const std::vector<std::size_t>& entrants);
  /// Factors of a thin list take long to leave their random start. So where nothing has beaten the
  /// mean, the brief fits are run again in full.
  void look_longer_if_blank();
  void run_stages(const std::vector<Job>& jobs);
  void run(std::vector<Job> jobs);
  void fit_fold(const Job& job);
  /// Of the context, only the monitor, the effort and the share are taken.
  void fit(Entry& entry, std::size_t fold, FitContext context);
  /// Gives the entry the settings that are not given, its stopping point, and its first fit.
  void tune(Entry& entry);
  void race_rivals(Entry& entry, std::span<const SearchRange> ranges);
  [[nodiscard]] Clues clues_of(const Split& split) const;
  [[nodiscard]] const Scaled& scaled(std::size_t fold, bool warped);
  [[nodiscard]] Values start_from(const Entry& entry, const Entry& parent, std::size_t fold);
  /// On this many of the first folds.
  void score(Entry& entry, std::size_t folds) const;

  Observations data_;
  const Units& units_;
  Policy policy_;
  Noted noted_;
  const FitContext& context_;
  bool keep_all_ = false;
  /// The cells of a fold.
  std::size_t fold_cells_ = 0;
  bool first_stands_ = false;
  /// For each variable, as it is and warped.
  std::vector<double> powers_[2];
  HoldOuts hold_outs_;
  std::deque<Fold> folds_;
  std::vector<Entry> entries_;
  /// The work done, for the progress bar.
  double spent_ = 0;
};

}  // namespace tenfill
