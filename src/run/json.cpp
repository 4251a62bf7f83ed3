// Every result as JSON, in one file because the library's header is slow to compile.
#include <nlohmann/json.hpp>

#include "tenfill/text.hpp"

namespace tenfill {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// Labels come from users' files and may be in any encoding.
std::string dumped(const OrderedJson& json) {
  return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

OrderedJson json_of(const SettingValue& value) {
  return std::visit([](const auto& held) { return OrderedJson(held); }, value);
}

OrderedJson json_of(const Settings& settings) {
  auto json = OrderedJson::object();
  for (const auto& [key, value] : settings) json[key] = json_of(value);
  return json;
}

OrderedJson json_of(const std::optional<Errors>& errors) {
  if (!errors) return nullptr;
  return {{"rmse", errors->rmse}, {"mae", errors->mae}};
}

}  // namespace

std::string to_json(const Summary& summary) {
  auto candidates = OrderedJson::array();
  for (const Candidate& candidate : summary.candidates) {
    candidates.push_back({{"name", candidate.name},
                          {"rmse", candidate.errors.rmse},
                          {"mae", candidate.errors.mae},
                          {"weight", candidate.weight},
                          {"outcome", candidate.outcome}});
  }
  return dumped({{"method", summary.method},
                 {"settings", json_of(summary.settings)},
                 {"shape", summary.shape},
                 {"observed", summary.observed},
                 {"filled", summary.filled},
                 {"left_missing", summary.left_missing},
                 {"repeated", summary.repeated},
                 {"unseen", summary.unseen},
                 {"iterations", summary.iterations},
                 {"best_iteration", summary.best_iteration},
                 {"converged", summary.converged},
                 {"stopped", summary.stopped},
                 {"fit_seconds", summary.fit_seconds},
                 {"expected", json_of(summary.expected)},
                 {"baseline", json_of(summary.baseline)},
                 {"candidates", candidates},
                 {"notes", summary.notes},
                 {"warnings", summary.warnings}});
}

}  // namespace tenfill
