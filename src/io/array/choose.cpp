#include "io/array/choose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using Places = std::vector<std::size_t>;

std::string list_offers(const std::vector<Offer>& offers, const Places& places) {
  constexpr std::size_t kMostListed = 20;
  std::vector<std::string> words;
  for (const std::size_t at : places) {
    if (words.size() == kMostListed) {
      words.push_back(fmt::format("and {} more", places.size() - kMostListed));
      break;
    }
    const Offer& offer = offers[at];
    const std::string shape = fmt::format("{}", fmt::join(offer.array.shape, " x "));
    words.push_back(fmt::format("{} ({})", offer.name,
                                !offer.array.type.supported() ? offer.instead
                                : shape.empty()               ? "one number"
                                                              : shape));
  }
  return words.empty() ? "nothing" : fmt::format("{}", fmt::join(words, ", "));
}

std::size_t offer_named(const std::vector<Offer>& offers, const Places& all, std::string wanted,
                        std::string_view flag) {
  if (wanted.starts_with('/')) wanted.erase(0, 1);
  Places found = all;
  std::erase_if(found, [&](std::size_t at) { return offers[at].name != wanted; });
  if (found.empty()) {
    found = all;
    std::erase_if(found, [&](std::size_t at) { return !offers[at].name.ends_with('/' + wanted); });
  }
  if (found.size() != 1) {
    throw InputError(fmt::format("{} {} names {} in the file, which holds {}", flag, wanted,
                                 found.empty() ? "no array" : "several arrays",
                                 list_offers(offers, all)));
  }
  const Offer& offer = offers[found.front()];
  if (!offer.array.type.supported()) {
    throw InputError(fmt::format("{} is {}, and cannot be filled", offer.name, offer.instead));
  }
  return found.front();
}

/// Whether `offer` is data on the dimensions of `other`.
bool lies_with(const Offer& offer, const Offer& other) {
  return !offer.grid.empty() && offer.grid == other.grid && !is_aside(offer) &&
         offer.array.type.supported() && offer.array.shape == other.array.shape;
}

std::size_t main_offer(const std::vector<Offer>& offers, const Places& all) {
  const auto cells = [&](std::size_t at) { return cell_count(offers[at].array.shape); };
  const auto axes = [&](std::size_t at) {
    return std::ranges::count_if(offers[at].array.shape, [](std::size_t size) { return size > 1; });
  };
  const auto aside = [&](std::size_t at) {
    return is_aside(offers[at]) || offers[at].follower || cells(at) == 1;
  };
  Places fit = all;
  std::erase_if(fit, [&](std::size_t at) {
    return !offers[at].array.type.supported() || offers[at].array.shape.empty() || cells(at) == 0;
  });
  if (fit.empty()) {
    throw InputError("there is no array of real numbers in the file, which holds " +
                     list_offers(offers, all));
  }
  const auto no_data = [&](std::size_t at) { return is_aside(offers[at]); };
  if (!std::ranges::all_of(fit, no_data)) std::erase_if(fit, no_data);
  if (!std::ranges::all_of(fit, aside)) std::erase_if(fit, aside);
  const std::size_t best = std::ranges::max(fit, {}, cells);
  for (const std::size_t at : fit) {
    if (at == best || lies_with(offers[at], offers[best])) continue;
    if (axes(at) < axes(best) || cells(at) <= cells(best) / 10) continue;
    throw InputError("the file holds several arrays; name one with --variable: " +
                     list_offers(offers, fit));
  }
  return best;
}

std::vector<std::string> names_in(const std::string& list) {
  std::vector<std::string> names;
  std::istringstream words(list);
  for (std::string name; std::getline(words >> std::ws, name, ',');) names.push_back(name);
  return names;
}

/// Gives each chosen array its layer, once.
struct ArrayChoice {
  void add(std::size_t at, bool driver, bool spare) {
    if (std::ranges::count(places, at) > 0) return;
    const Offer& offer = offers[at];
    const Offer& first = offers[places.empty() ? at : places.front()];
    if (offer.array.shape != first.array.shape || offer.grid != first.grid) {
      throw InputError("arrays that are read together must lie on the same dimensions, unlike " +
                       list_offers(offers, {places.front(), at}));
    }
    places.push_back(at);
    layers.push_back(
        {.array = offer.array, .variable = {.name = offer.name, .driver = driver}, .spare = spare});
  }

  const std::vector<Offer>& offers;
  Places places{};
  std::vector<Layer> layers{};
};

}  // namespace

std::vector<std::string> asked_arrays(const ReadOptions& options) {
  std::vector<std::string> names = names_in(options.variable);
  names.insert(names.end(), options.drivers.begin(), options.drivers.end());
  return names;
}

std::vector<std::size_t> choose_arrays(const std::vector<Offer>& offers, const ReadOptions& options,
                                       ArrayContent& content) {
  // Drivers that nobody asked for must not make a large job many times larger.
  constexpr std::size_t kMostCellsWithSpares = 1 << 22;
  Places all(offers.size());
  std::iota(all.begin(), all.end(), 0);
  const auto has = [&](const std::string& name) {
    return std::ranges::count(offers, name, &Offer::name) > 0;
  };
  Places drivers;
  for (const std::string& name : options.drivers) {
    if (name != "none" || has(name)) drivers.push_back(offer_named(offers, all, name, "--drivers"));
  }
  const std::string& wanted = options.variable;
  ArrayChoice choice{offers};
  for (const std::string& name : has(wanted) ? std::vector{wanted} : names_in(wanted)) {
    choice.add(offer_named(offers, all, name, "--variable"), false, false);
  }
  Places others = all;
  std::erase_if(others, [&](std::size_t at) { return std::ranges::count(drivers, at) > 0; });
  const bool named = !choice.places.empty();
  const std::size_t lead = named ? choice.places.front() : main_offer(offers, others);
  std::erase_if(others,
                [&](std::size_t at) { return at != lead && !lies_with(offers[at], offers[lead]); });
  const bool affordable = cell_count(offers[lead].array.shape) <=
                          kMostCellsWithSpares / std::max<std::size_t>(others.size(), 1);
  if (!named || (options.drivers.empty() && affordable)) {
    for (const std::size_t at : others) choice.add(at, named, named);
  }
  for (const std::size_t at : drivers) choice.add(at, true, false);

  content.layers = std::move(choice.layers);
  for (std::size_t k = 0; k < choice.places.size(); ++k) {
    if (!content.layers[k].spare) std::erase(all, choice.places[k]);
  }
  if (!all.empty()) content.details.push_back("kept as they are: " + list_offers(offers, all));
  std::erase_if(all, [&](std::size_t at) {
    return is_aside(offers[at]) || !offers[at].array.type.supported();
  });
  if (!named && !all.empty()) content.others = list_offers(offers, all);
  return choice.places;
}

}  // namespace tenfill::io
