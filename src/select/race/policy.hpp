#pragma once

#include "problem/profile.hpp"
#include "tenfill/context.hpp"

namespace tenfill {

/// Every constant of the race. Work is in nanoseconds of one core, as Offer::work counts it.
struct Policy {
  Policy(const Profile& profile, Effort effort);
  /// For a named method: one fold of these observations, whose fit never stands for that to all.
  explicit Policy(std::size_t observations);

  /// What the first round may take, over all its folds. Plain fills always run, and the first tier
  /// may take this many times as much.
  double trial = 0;
  double first_tier = 0;
  /// What the other offers may take, as shares of what the first tier took.
  double for_leaders = 1.5;
  double for_second_tier = 0.7;
  double for_third_tier = 0.125;
  /// What further folds may take, and what a fit may that is kept only for new data and draws.
  double folds = 0;
  double spare_fit = 0;

  /// Whether a candidate does only its Offer::first_look on a fold.
  bool brief_looks = true;
  /// A fit with this loss, in standard deviations, has found nothing.
  static constexpr double kLikeTheMean = 0.95;
  /// The share of its work that its fit to all cells does when it goes on from a fold's.
  double final_share = 0.8;
  /// The share of the blend's squared error that a candidate must take off to stay, and for its
  /// method's other offers to be tried.
  double least_gain = 0.001;
  double leading_gain = 0.015;
  /// What it must take off besides, for each share that it adds to the work and the patience. The
  /// shorter the job, the less its user minds it taking twice as long.
  double price = 0.05;
  double patience = 5e8;
  /// For subset_error. The last part that a large grid is raced on has far fewer gaps than the
  /// blend will be learned from, and only confirms what an earlier one found.
  double caution = 2;
  static constexpr double kLastCaution = 0.25;

  /// Enough held-out cells, and made-up gaps, to choose by; and to blend and know the error by.
  std::size_t choosing_cells = 3000;
  std::size_t choosing_gaps = 100;
  std::size_t enough_cells = 6000;
  std::size_t enough_gaps = 1000;
  std::size_t most_folds = 12;
  /// Too few to tell anything by.
  std::size_t scarce_cells = 300;
  /// How many times their budget further folds may take where the gaps are too few to choose by,
  /// and where the cells are scarce.
  double unsure_leeway = 2.5;
  double scarce_leeway = 20;

  /// The cells of a fold, where they are at most a fifth of all and a usual fold has fewer.
  std::size_t least_fold = 0;
  /// A fold that hides less than this share of the observations stands for the fit to all.
  double negligible_fold = 0.02;
  /// A grid is given such a fold where that has this many cells and gaps.
  double telling_cells = 10'000;
  std::size_t telling_gaps = 60;
  /// A grid of more than twice this many cells is raced on a part of about this size.
  double sample_cells = 500'000;
  /// The share of the grid that a second, larger part has.
  static constexpr double kSecondPart = 1.0 / 16;

  /// How many times the blend's squared error a model of new data may have, to spare fitting any
  /// member again, and to spare fitting one more.
  static constexpr double kLossWithoutRefits = 1.06;
  static constexpr double kLossWithRefits = 1.15;

  /// For CarryOver, fitted to the coverage of the accuracy table. A squared move, in spreads, up to
  /// kChanceMove is what two fits of equal worth differ by.
  static constexpr double kSmallSpreadsPower = 0.7;
  static constexpr double kSmallSpreadsPowerOfRecords = 0.1;
  static constexpr double kChanceMove = 0.05;
  static constexpr double kEarnedByMove = 0.45;
};

}  // namespace tenfill
