// Every result as JSON, in one file because the library's header is slow to compile.
#include <nlohmann/json.hpp>

#include "tenfill/compare.hpp"
#include "tenfill/inspect.hpp"
#include "tenfill/text.hpp"
#include "tenfill/top.hpp"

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
  if (errors->wrong >= 0) return {{"wrong", errors->wrong}};
  return {{"rmse", errors->rmse}, {"mae", errors->mae}};
}

template <class T>
OrderedJson or_null(const std::optional<T>& value) {
  return value ? OrderedJson(*value) : OrderedJson();
}

OrderedJson json_of(const Scores& scores) {
  return {{"rmse", scores.rmse},
          {"mae", scores.mae},
          {"mape", scores.mape},
          {"seconds", scores.seconds},
          {"iterations", scores.iterations}};
}

OrderedJson json_of(const RankTests& tests, const std::vector<std::string>& labels) {
  auto ranks = OrderedJson::object();
  for (std::size_t c = 0; c < labels.size(); ++c) ranks[labels[c]] = tests.mean_ranks[c];
  auto pairs = OrderedJson::array();
  for (const PairTest& pair : tests.pairs) {
    pairs.push_back({{"first", labels[pair.first]},
                     {"second", labels[pair.second]},
                     {"wins", pair.wins},
                     {"losses", pair.losses},
                     {"statistic", pair.statistic},
                     {"p", pair.p},
                     {"p_holm", pair.p_holm}});
  }
  return {{"blocks", tests.blocks},
          {"mean_ranks", ranks},
          {"friedman", {{"chi_squared", tests.chi_squared}, {"p", tests.chi_squared_p}}},
          {"iman_davenport", {{"f", tests.f}, {"p", tests.f_p}}},
          {"nemenyi", {{"critical_difference", tests.critical_difference}, {"alpha", 0.05}}},
          {"wilcoxon", pairs}};
}

const char* storage_name(Storage storage) { return storage == Storage::dense ? "dense" : "list"; }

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
  auto columns = OrderedJson::array();
  for (const ColumnSummary& column : summary.columns) {
    columns.push_back({{"name", column.name},
                       {"kind", to_text(column.kind)},
                       {"filled", column.filled},
                       {"left_missing", column.left_missing},
                       {"expected", json_of(column.expected)},
                       {"baseline", json_of(column.baseline)}});
  }
  return dumped({{"method", summary.method},
                 {"device", summary.device},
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
                 {"columns", columns},
                 {"candidates", candidates},
                 {"notes", summary.notes},
                 {"warnings", summary.warnings}});
}

std::string to_json(const Comparison& comparison) {
  auto results = OrderedJson::array();
  for (const ProblemResult& problem : comparison.problems) {
    for (std::size_t c = 0; c < problem.entries.size(); ++c) {
      const Entry& entry = problem.entries[c];
      OrderedJson result{{"input", problem.input},
                         {"split", problem.split},
                         {"method", comparison.methods[c]},
                         {"train", problem.train},
                         {"test", problem.test}};
      result.update(json_of(entry.mean));
      result["deviation"] = json_of(entry.deviation);
      result["runs"] = OrderedJson::array();
      for (const Scores& run : entry.runs) result["runs"].push_back(json_of(run));
      result["failure"] = entry.failure.empty() ? OrderedJson() : OrderedJson(entry.failure);
      results.push_back(result);
    }
  }
  return dumped(
      {{"methods", comparison.methods},
       {"rank_by", metric_names()[static_cast<std::size_t>(comparison.rank_by)]},
       {"results", results},
       {"tests", comparison.tests ? json_of(*comparison.tests, comparison.methods) : OrderedJson()},
       {"notes", comparison.notes},
       {"warnings", comparison.warnings}});
}

std::string to_json(const Inspection& inspection) {
  auto axes = OrderedJson::array();
  for (const Axis& axis : inspection.axes) {
    axes.push_back({{"name", axis.name},
                    {"size", axis.size},
                    {"time", axis.time},
                    {"ordered", or_null(axis.ordered)},
                    {"periods", axis.periods}});
  }
  auto columns = OrderedJson::array();
  for (const ColumnSummary& column : inspection.columns) {
    columns.push_back(
        {{"name", column.name}, {"kind", to_text(column.kind)}, {"missing", column.left_missing}});
  }
  const auto& code = inspection.missing_code;
  const double missing = inspection.missing;
  return dumped({{"file", inspection.file},
                 {"storage", storage_name(inspection.storage)},
                 {"precision", inspection.precision == Precision::float32 ? "float32" : "float64"},
                 {"shape", shape_of(inspection.axes)},
                 {"axes", axes},
                 {"columns", columns},
                 {"observed", inspection.observed},
                 {"repeated", inspection.repeated},
                 {"missing", missing < 0x1p53 ? OrderedJson(static_cast<std::uint64_t>(missing))
                                              : OrderedJson(missing)},
                 {"uninformed", inspection.uninformed},
                 {"least", inspection.least},
                 {"mean", inspection.mean},
                 {"most", inspection.most},
                 {"gaps", inspection.gaps},
                 {"missing_code", code ? OrderedJson{{"value", code->value}, {"count", code->count}}
                                       : OrderedJson()},
                 {"warnings", inspection.warnings}});
}

std::string to_json(const Ranking& ranking) {
  auto items = OrderedJson::array();
  for (const Ranking::Item& item : ranking.items) {
    items.push_back({{"id", item.id}, {"value", item.value}});
  }
  return dumped({{"axis", ranking.axis}, {"items", items}, {"warnings", ranking.warnings}});
}

std::string to_json(const std::vector<const Method*>& methods) {
  const std::vector<std::string> types{"flag", "integer", "number", "word", "numbers"};
  auto all = OrderedJson::array();
  for (const Method* method : methods) {
    auto settings = OrderedJson::array();
    for (const SettingSpec& setting : method->settings) {
      settings.push_back(
          {{"key", setting.key},
           {"type", types[static_cast<std::size_t>(setting.type)]},
           {"default", setting.fallback ? json_of(*setting.fallback) : OrderedJson()},
           {"searched", setting.searched},
           {"choices", setting.choices},
           {"help", setting.help}});
    }
    all.push_back({{"name", method->name},
                   {"about", method->about},
                   {"source", method->source},
                   {"storage", storage_name(method->storage)},
                   {"non_negative", method->non_negative},
                   {"settings", settings}});
  }
  return dumped({{"methods", all}});
}

}  // namespace tenfill
