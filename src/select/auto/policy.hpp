#pragma once

#include "problem/profile.hpp"
#include "tenfill/context.hpp"

namespace tenfill {

/// Every constant of the race. Work is in nanoseconds of one core, as Offer::work counts it.
struct Policy {
  Policy(const Profile& profile, Effort effort);

  /// What the first round may take, over all its folds. Plain fills always run, and the first tier
  /// may take this many times as much.
  double trial;
  double first_tier;
  /// What one whole fit of all who stay may take, and what further folds may.
  double members;
  double folds;

  /// The share of its work that a candidate does on a fold, and that its fit to all cells does
  /// when it goes on from a fold's.
  double first_share = 0.45;
  double final_share = 0.8;
  /// The share of the blend's squared error that a candidate must take off to stay; with a clear
  /// gain it may also go over the budget, up to twice.
  double least_gain = 0.004;
  double clear_gain = 0.03;
  /// What it must take off besides, for each time that it costs the work of those before it.
  double price = 0.005;

  /// Enough held-out cells, and made-up gaps, to choose by; and to blend and know the error by.
  std::size_t choosing_cells = 3000;
  std::size_t choosing_gaps = 100;
  std::size_t enough_cells = 6000;
  std::size_t enough_gaps = 1000;
  std::size_t most_folds = 12;
  /// Too few to tell anything by.
  std::size_t scarce_cells = 300;
  /// Under this many effective gaps, the order of the candidates is much a matter of chance.
  double few_gaps = 60;

  /// A fold that hides less than this share of the observations stands for the fit to all.
  double negligible_fold = 0.015;
  /// A grid is given such a fold where that has this many cells.
  double telling_cells = 20'000;
  /// A grid of more than twice this many cells is raced on a part of about this size.
  double sample_cells = 500'000;
};

}  // namespace tenfill
