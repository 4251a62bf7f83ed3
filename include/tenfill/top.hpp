#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tenfill/model.hpp"
#include "tenfill/observations.hpp"

namespace tenfill {

struct TopQuery {
  /// Whom to rank for: pairs of an axis (its name, or its number from 0) and an id on it.
  std::vector<std::pair<std::string, std::string>> ids;
  /// The axis to rank. Empty means the first that has no id given and is not time.
  std::string items{};
  std::size_t count = 10;
  /// Whether to rank the items that were already observed with those ids too.
  bool include_seen = false;
};

struct Ranking {
  struct Item {
    std::string id;
    double value = 0;
  };

  /// The name of the axis that was ranked.
  std::string axis;
  /// The best first.
  std::vector<Item> items;
  std::vector<std::string> warnings;
};

/// The items with the highest predictions, without those that `observed` has with the same ids at
/// any time. Time is taken at its latest step unless given, and further axes at their average.
[[nodiscard]] Ranking top(const Model& model, const std::vector<Axis>& axes, const Cells& observed,
                          const TopQuery& query);

/// Two columns: the id, and the prediction under the name `value`.
[[nodiscard]] std::string to_csv(const Ranking& ranking, const std::string& value);
[[nodiscard]] std::string to_json(const Ranking& ranking);

}  // namespace tenfill
