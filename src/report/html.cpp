// The page is a fixed program and its data as JSON. The program writes every label as a text node.
#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/moments.hpp"
#include "core/wording.hpp"
#include "report/views.hpp"
#include "tenfill/text.hpp"
#include "tenfill/version.hpp"

namespace tenfill::report {
namespace {

using Json = nlohmann::json;

std::string escaped(const Json& data) {
  std::string text;
  // In JSON a '<' can only be within a string; without any, nothing can end the script element.
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    c == '<' ? text += "\\u003c" : text += c;
  }
  return text;
}

std::string clipped(const std::string& text, std::size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xC0) == 0x80) --most;
  return text.substr(0, most) + "…";
}

/// Cuts every text and list to a length that can be read.
void clip_all(Json& data, std::size_t most_items) {
  if (data.is_string()) data = clipped(data.get<std::string>(), 400);
  if (data.is_array() && data.size() > most_items)
    data.erase(data.begin() + static_cast<long>(most_items), data.end());
  if (!data.is_structured()) return;
  for (Json& part : data) clip_all(part, most_items);
}

std::string page_of(Json data, const std::string& command) {
  constexpr std::string_view kPage =
#include "page.inc"
      ;
  constexpr std::string_view kMark = "THE DATA";
  data["command"] = clipped(command, 20'000);
  data["version"] = version();
  return std::string(kPage).replace(kPage.find(kMark), kMark.size(), escaped(data));
}

std::string base64(const std::string& bytes) {
  namespace from = boost::archive::iterators;
  using Encoder = from::base64_from_binary<from::transform_width<const char*, 6, 8>>;
  return {Encoder(bytes.data()), Encoder(bytes.data() + bytes.size())};
}

/// Numbers as `width` bytes each: 0 for NaN, and from 1 up for `least` to `most`.
Json packed(const std::vector<double>& numbers, double least, double most, std::size_t width) {
  const double levels = std::pow(256, width) - 2;
  std::string bytes;
  for (const double number : numbers) {
    const double share =
        most > least ? std::clamp((number / 2 - least / 2) / (most / 2 - least / 2), 0.0, 1.0)
                     : 0.5;
    const long code = std::isnan(number) ? 0 : std::lround(1 + share * levels);
    for (std::size_t k = 0; k < width; ++k) bytes += static_cast<char>(code >> (8 * k));
  }
  return {{"least", least}, {"most", most}, {"width", width}, {"bytes", base64(bytes)}};
}

/// A bit for each cell that was a gap.
std::string gap_bits(const std::vector<double>& before) {
  std::string bytes((before.size() + 7) / 8, 0);
  for (std::size_t at = 0; at < before.size(); ++at) {
    if (std::isnan(before[at])) bytes[at / 8] = static_cast<char>(bytes[at / 8] | 1 << at % 8);
  }
  return base64(bytes);
}

Moments range_of(const std::vector<double>& numbers) {
  const Moments stats = moments(Values(std::span<const double>(numbers)));
  return stats.count > 0 ? stats : Moments{.least = 0, .most = 0};
}

Json axis_json(const Observations& data, std::size_t n, const std::vector<Index>& picks) {
  Json labels;
  for (const Index index : picks) labels.push_back(clipped(index_label(data.axes()[n], index), 48));
  if (escaped(labels).size() > 25 * picks.size() + 10'000) labels = picks;
  return {{"name", clipped(axis_name(data.axes(), n), 48)},
          {"size", data.shape()[n]},
          {"labels", labels}};
}

Json sample_json(const Observations& data, const Sample& sample) {
  Json result = {{"gaps", gap_bits(sample.before)}};
  for (const std::size_t n : sample.axes)
    result["axes"].push_back(axis_json(data, n, sample.picks[n]));
  return result;
}

Json pictures_json(const Sampler& sampler, const std::optional<Picture>& picture) {
  const Sample sample = sampler.pictures();
  auto range = sampler.scales_variables() ? std::pair(0.0, 1.0) : usual_range(sample.after);
  if (picture && picture->white) range = {0, *picture->white};
  Json result = sample_json(sampler.data(), sample);
  result["values"] = packed(sample.after, range.first, range.second, 1);
  result["scaled"] = sampler.scales_variables();
  result["image"] = picture.has_value();
  result["hasRows"] = sampler.roles().rows.has_value();
  result["hasChannels"] = sampler.roles().channels.has_value();
  return result;
}

/// The labels that a variable's values stand for. Null for numbers, and for too many to show.
Json levels_json(const Variable* variable) {
  Json levels;
  if (variable == nullptr || variable->levels.size() > 40) return levels;
  for (const std::string& level : variable->levels) levels.push_back(clipped(level, 32));
  return levels;
}

/// Each sensor has its own range, since they may differ by orders of magnitude.
Json series_json(const Sampler& sampler) {
  if (!sampler.roles().steps) return {};
  const Sample sample = sampler.series();
  Json result = sample_json(sampler.data(), sample);
  const std::size_t sensors = sample.axes.size() > 1 ? sample.picks[sample.axes[0]].size() : 1;
  const std::size_t length = sample.after.size() / sensors;
  for (std::size_t sensor = 0; sensor < sensors; ++sensor) {
    Json& lines = result["sensors"][sensor];
    const auto axis = variable_axis(sampler.data());
    if (!axis || (axis == sample.axes[0] && sample.axes.size() > 1))
      lines["levels"] =
          levels_json(variable_at(sampler.data(), axis ? sample.picks[*axis][sensor] : 0));
    for (const auto& [name, all] :
         {std::pair{"values", &sample.after}, {"lower", &sample.lower}, {"upper", &sample.upper}}) {
      if (all->empty()) continue;
      std::vector<double> line(all->data() + sensor * length, all->data() + (sensor + 1) * length);
      std::ranges::replace_if(
          line, [](double value) { return std::isinf(value); }, kNaN);
      const Moments range = range_of(line);
      lines[name] = packed(line, range.least, range.most, 2);
    }
  }
  return result;
}

Json gap_map_json(const Sampler& sampler) {
  const Roles& roles = sampler.roles();
  const GapMap map = gap_map(sampler.data(), roles);
  const bool dense = sampler.data().storage() == Storage::dense;
  return {{"rows", roles.rows ? axis_json(sampler.data(), *roles.rows, map.starts[0]) : Json()},
          {"columns", axis_json(sampler.data(), roles.columns, map.starts[1])},
          {"shares", packed(map.shares, dense ? 0 : range_of(map.shares).least, 1, 1)}};
}

Json groups_json(const std::vector<GroupError>& groups) {
  Json result = {{"count", groups.size()}, {"groups", Json::array()}};
  for (std::size_t k = 0; k < std::min<std::size_t>(groups.size(), 40); ++k) {
    result["groups"].push_back({{"name", clipped(groups[k].name, 48)},
                                {"cells", groups[k].cells},
                                {"rmse", groups[k].rmse}});
  }
  return result;
}

/// Truth and prediction, for each of the first variables.
Json held_out_points(const Observations& data, const HeldOut& held_out) {
  constexpr std::size_t kMostVariables = 60;
  const auto groups = held_out_by_variable(data, held_out);
  Json result = Json::array();
  for (const auto& [index, cells] : groups) {
    if (result.size() == kMostVariables) break;
    const Variable* variable = variable_at(data, index);
    Json entry = {{"name", variable != nullptr ? clipped(variable->name, 48) : ""},
                  {"count", cells.size()},
                  {"levels", levels_json(variable)}};
    const std::size_t shown = std::min<std::size_t>(cells.size(), groups.size() > 6 ? 300 : 2000);
    for (std::size_t n = 0; n < shown; ++n) {
      const std::size_t k = cells[n * cells.size() / shown];
      entry["points"].push_back({held_out.truth[k], held_out.predicted[k]});
    }
    result.push_back(std::move(entry));
  }
  return result;
}

Json held_out_json(const Sampler& sampler, const HeldOut& held_out) {
  if (held_out.truth.empty()) return {};
  const Observations& data = sampler.data();
  const Roles& roles = sampler.roles();
  const std::size_t along =
      variable_axis(data) == roles.columns ? roles.rows.value_or(0) : roles.columns;
  const std::size_t gap_axis =
      data.storage() == Storage::list ? roles.sensors : roles.steps.value_or(along);
  const Variable* first = variable_at(data, 0);
  const bool scaled = variable_axis(data) || (first != nullptr && !first->levels.empty());
  const HeldOut pooled = scaled ? standardised(data, held_out) : held_out;
  Json result = {{"count", held_out.truth.size()},
                 {"scaled", scaled},
                 {"variables", held_out_points(data, held_out)},
                 {"sensorAxis", clipped(axis_name(data.axes(), roles.sensors), 48)},
                 {"gapAxis", clipped(axis_name(data.axes(), gap_axis), 48)},
                 {"byGap", groups_json(errors_by_gap(data, pooled, gap_axis))}};
  // The table of columns already gives the error of each variable.
  if (variable_axis(data) != roles.sensors)
    result["bySensor"] = groups_json(errors_by_index(data, pooled, roles.sensors));
  return result;
}

/// The columns that had gaps.
Json columns_json(const Summary& summary) {
  const auto errors = [](const std::optional<Errors>& given) -> Json {
    if (!given) return {};
    const bool labels = !std::isnan(given->wrong);
    return {{"labels", labels}, {"size", labels ? given->wrong : given->rmse}, {"mae", given->mae}};
  };
  Json rows = Json::array();
  std::size_t count = 0;
  for (const ColumnSummary& column : summary.columns) {
    if (column.filled + column.left_missing == 0 || ++count > 500) continue;
    rows.push_back({{"name", clipped(column.name, 48)},
                    {"kind", to_text(column.kind)},
                    {"filled", column.filled},
                    {"left", column.left_missing},
                    {"expected", errors(column.expected)},
                    {"baseline", errors(column.baseline)}});
  }
  return {{"count", count}, {"rows", rows}, {"several", summary.columns.size() > 1}};
}

Json history_json(const Summary& summary) {
  Json steps = Json::array();
  const std::size_t stride = summary.history.size() / 500 + 1;
  for (std::size_t k = 0; k < summary.history.size(); ++k) {
    const Step& step = summary.history[k];
    if (k % stride != 0 && k + 1 < summary.history.size() &&
        step.iteration != summary.best_iteration)
      continue;
    steps.push_back({{"iteration", step.iteration},
                     {"train", step.train_rmse},
                     {"validation", step.validation_rmse},
                     {"change", step.change}});
  }
  return {{"steps", steps}, {"best", summary.best_iteration}};
}

}  // namespace
}  // namespace tenfill::report

namespace tenfill {

std::string to_html(const FitReport& fit) {
  using namespace report;
  const Sampler sampler(fit);
  Json data = {{"input", fit.input}, {"summary", Json::parse(to_json(fit.summary))}};
  for (std::size_t n = 0; n < fit.data.order(); ++n)
    data["axisNames"].push_back(axis_name(fit.data.axes(), n));
  data["summary"].erase("columns");
  clip_all(data, 60);
  data.update({{"list", sampler.data().storage() == Storage::list},
               {"level", fit.rules.level.value_or(kUsualLevel)},
               {"columns", columns_json(fit.summary)},
               {"gapMap", gap_map_json(sampler)},
               {"pictures", pictures_json(sampler, fit.picture)},
               {"series", series_json(sampler)},
               {"heldOut", held_out_json(sampler, fit.summary.held_out)},
               {"history", history_json(fit.summary)},
               {"spectra", sampler.spectra()}});
  return page_of(std::move(data), fit.command);
}

std::string to_html(const Comparison& comparison, const std::string& command) {
  using namespace report;
  Json data = Json::parse(to_json(comparison));
  for (Json& result : data["results"]) result.erase("runs");
  const std::size_t results = data["results"].size();
  for (std::size_t most = 2000; most == 2000 || escaped(data).size() > 4'000'000; most /= 2)
    clip_all(data, most);
  return page_of({{"comparison", std::move(data)}, {"resultCount", results}}, command);
}

}  // namespace tenfill
