#include "select/race/entrants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "methods/common/registry.hpp"
#include "select/refusals.hpp"

namespace tenfill {

namespace {

/// Where the budget does not reach all of the first tier, it is the costliest that wait.
void sort_by_tier(std::vector<Entrant>& entrants) {
  std::ranges::stable_sort(entrants, {}, [](const Entrant& entrant) {
    const Offer& offer = entrant.offer;
    return std::pair(offer.tier, offer.tier == Offer::Tier::first ? offer.work : 0);
  });
}

}  // namespace

std::vector<Entrant> entrants_for(const Profile& profile, Effort effort) {
  std::vector<Entrant> entrants;
  const auto add = [&](Entrant entrant) {
    entrant.whole_work = entrant.offer.work;
    if (std::ranges::count(entrants, entrant.name(), &Entrant::name) == 0)
      entrants.push_back(std::move(entrant));
  };
  for (const Method& method : base_methods()) {
    if (!method.offer) continue;
    for (Offer& offer : method.offer(profile, effort)) {
      add({&method, offer});
      offer.warped = true;
      const bool learns = offer.tier == Offer::Tier::plain && method.fills_new_rows;
      if (learns && profile.skewed && profile.data.schema().axis) add({&method, offer});
    }
  }
  sort_by_tier(entrants);
  return entrants;
}

std::vector<Entrant> on_sample(std::vector<Entrant> entrants, const Profile& sample, double share,
                               Effort effort) {
  const std::vector<Entrant> own = entrants_for(sample, effort);
  for (Entrant& entrant : entrants) {
    const auto twin = std::ranges::find(own, entrant.name(), &Entrant::name);
    entrant.offer.work = twin != own.end() ? twin->offer.work : share * entrant.offer.work;
    if (twin != own.end()) entrant.offer.settings = twin->offer.settings;
  }
  sort_by_tier(entrants);
  return entrants;
}

std::vector<Entrant> named_in(const std::string& names, std::vector<Entrant> entrants) {
  std::vector<std::string> wanted;
  std::istringstream words(names);
  for (std::string name; std::getline(words, name, ',');) wanted.push_back(name);
  const auto is_wanted = [&](const Entrant& entrant) {
    return std::ranges::count(wanted, entrant.name()) > 0;
  };
  if (std::ranges::none_of(entrants, is_wanted)) {
    std::vector<std::string> known;
    for (const Entrant& entrant : entrants) known.push_back(entrant.name());
    throw NoSuchCandidate(fmt::format("none of '{}' is a candidate for this data; these are {}",
                                      names, fmt::join(known, ", ")));
  }
  std::erase_if(entrants, [&](const Entrant& entrant) {
    return !is_wanted(entrant) && entrant.offer.tier != Offer::Tier::plain;
  });
  return entrants;
}

}  // namespace tenfill
