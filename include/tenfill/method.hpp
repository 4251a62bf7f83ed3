#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tenfill/context.hpp"
#include "tenfill/model.hpp"
#include "tenfill/monitor.hpp"
#include "tenfill/observations.hpp"
#include "tenfill/settings.hpp"

namespace tenfill {

struct Offer;
struct Profile;

/// The values to try for one setting, from the simplest model to the most flexible.
struct SearchRange {
  std::string key;
  std::vector<SettingValue> values;
  /// The place in `values` to start from.
  std::size_t first = 0;
};

/// One entry of the registry.
struct Method {
  std::string name;
  /// One line: what it does and what it suits.
  std::string about;
  /// The paper, and what is reconstructed or ours.
  std::string source{};
  /// The storage that it works on. `fit` converts other observations.
  Storage storage = Storage::dense;
  /// Whether a negative observation is bad input.
  bool non_negative = false;
  /// Whether it can overfit by iterating, so that held-out cells choose when it stops.
  bool stops_early = false;
  /// Whether its models have Model::condition. Any other can only refit.
  bool fills_new_rows = false;
  /// Whether it honours FitContext::cluster and FitContext::checkpoint.
  bool scales_out = false;
  /// Whether it is made of other methods: it takes either storage, and holds cells out itself.
  bool composite = false;
  std::vector<SettingSpec> settings{};

  /// Fits with exactly these settings and the defaults for the rest; nothing is searched.
  std::function<std::unique_ptr<Model>(const Observations&, const Settings&, const FitContext&)>
      fit{};
  /// What to try for the searched settings on this data, given the others. May be empty.
  std::function<std::vector<SearchRange>(const Observations&, const Settings&)> search{};
  /// Rebuilds a model whose ModelState::kind is this method's name. May be empty.
  std::function<std::unique_ptr<Model>(const ModelState&)> restore{};
  /// Its candidates for the race of `auto` on such data. May be empty.
  std::function<std::vector<Offer>(const Profile&, Effort)> offer{};
  /// Whether it honours FitContext::device.
  bool uses_device = false;
};

/// Every method, `auto` first.
[[nodiscard]] const std::vector<Method>& methods();

/// Throws InputError, listing the known names.
[[nodiscard]] const Method& find_method(std::string_view name);

/// The model that gave this state. Throws InputError where the state is damaged.
[[nodiscard]] std::unique_ptr<Model> restore_model(const ModelState& state);

}  // namespace tenfill
