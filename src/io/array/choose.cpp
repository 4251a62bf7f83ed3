#include "io/array/choose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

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

std::size_t offer_named(const std::vector<Offer>& offers, const Places& all, std::string wanted) {
  if (wanted.starts_with('/')) wanted.erase(0, 1);
  Places found = all;
  std::erase_if(found, [&](std::size_t at) { return offers[at].name != wanted; });
  if (found.empty()) {
    found = all;
    std::erase_if(found, [&](std::size_t at) { return !offers[at].name.ends_with('/' + wanted); });
  }
  if (found.size() != 1) {
    throw InputError(fmt::format("--variable {} names {} in the file, which holds {}", wanted,
                                 found.empty() ? "no array" : "several arrays",
                                 list_offers(offers, all)));
  }
  const Offer& offer = offers[found.front()];
  if (!offer.array.type.supported()) {
    throw InputError(fmt::format("{} is {}, and cannot be filled", offer.name, offer.instead));
  }
  return found.front();
}

std::size_t main_offer(const std::vector<Offer>& offers, const Places& all) {
  const auto cells = [&](std::size_t at) { return cell_count(offers[at].array.shape); };
  const auto axes = [&](std::size_t at) {
    return std::ranges::count_if(offers[at].array.shape, [](std::size_t size) { return size > 1; });
  };
  const auto aside = [&](std::size_t at) {
    return offers[at].auxiliary || offers[at].array.type.kind == Scalar::boolean;
  };
  Places fit = all;
  std::erase_if(fit, [&](std::size_t at) {
    return !offers[at].array.type.supported() || offers[at].array.shape.empty() || cells(at) == 0;
  });
  if (fit.empty()) {
    throw InputError("there is no array of real numbers in the file, which holds " +
                     list_offers(offers, all));
  }
  if (!std::ranges::all_of(fit, aside)) std::erase_if(fit, aside);
  const std::size_t best = std::ranges::max(fit, {}, cells);
  for (const std::size_t at : fit) {
    if (at == best || axes(at) < axes(best) || cells(at) <= cells(best) / 10) continue;
    throw InputError("the file holds several arrays; name one with --variable: " +
                     list_offers(offers, fit));
  }
  return best;
}

}  // namespace

std::size_t choose_array(const std::vector<Offer>& offers, const std::string& wanted,
                         ArrayContent& content) {
  Places all(offers.size());
  std::iota(all.begin(), all.end(), 0);
  const std::size_t chosen =
      wanted.empty() ? main_offer(offers, all) : offer_named(offers, all, wanted);
  content.name = offers[chosen].name;
  content.array = offers[chosen].array;
  std::erase(all, chosen);
  if (!all.empty()) content.details.push_back("kept as they are: " + list_offers(offers, all));
  return chosen;
}

}  // namespace tenfill::io
