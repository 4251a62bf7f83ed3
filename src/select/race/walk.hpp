#pragma once

#include "tenfill/method.hpp"

namespace tenfill {

/// Losses closer than this share count as equal.
inline constexpr double kTie = 1e-3;

/// Runs a rival with these settings and gives its loss, or NaN where it fails. It takes the lead if
/// that is under `bar`.
using Challenge = std::function<double(const Settings& settings, double bar)>;

/// Puts up the leader's neighbours as rivals, along one range at a time for as long as that pays,
/// and then goes round again: some ten fits, where a grid would take hundreds. Of two that are as
/// good the simpler leads. Losses are in standard form.
void walk_ranges(std::span<const SearchRange> ranges, int rounds, const Challenge& challenge);

/// Settings in words, as in "rank=10 lambda=0.0312".
[[nodiscard]] std::string describe_settings(const Settings& settings);

}  // namespace tenfill
