#pragma once

#include "methods/common/offer.hpp"

namespace tenfill {

/// A method's offer, as it runs in the race.
struct Entrant {
  const Method* method;
  Offer offer;
  /// The work of a fit to all the data, of which the offer may be for a part.
  double whole_work = 0;
  /// Whether the user named it. It then runs alone, sees the data in the units that its settings
  /// are in, tells its progress, and its faults end the job.
  bool named = false;

  [[nodiscard]] std::string name() const { return offer.name + (offer.warped ? "-root" : ""); }
};

/// All that the methods offer for this data, tier by tier. Where a table has skewed columns, its
/// plain fills that learn are tried on both scales.
[[nodiscard]] std::vector<Entrant> entrants_for(const Profile& profile, Effort effort);

/// The same entrants, as they run on a sample that has this share of the cells.
[[nodiscard]] std::vector<Entrant> on_sample(std::vector<Entrant> entrants, const Profile& sample,
                                             double share, Effort effort);

/// Those of these names, with commas between, and the plain fills. Throws InputError, listing all,
/// where there is none.
[[nodiscard]] std::vector<Entrant> named_in(const std::string& names,
                                            std::vector<Entrant> entrants);

}  // namespace tenfill
