#include "io/formats/cf_dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/array/stack.hpp"
#include "io/formats/cf_axis.hpp"
#include "io/formats/cf_roles.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

constexpr Scalar kFlagType{Scalar::integer, 1};
constexpr std::string_view kFlagMeanings = "not_filled filled";

/// A variable with new numbers, and with its actual_range, if it has one, true of them.
Rewrite rewritten(const FileVariable& variable, const StoredArray& array, Coding coding) {
  Rewrite change{variable.name, array};
  Attribute range = variable["actual_range"];
  if (range.numbers.size() != 2) return change;
  if (range.type.kind != Scalar::real) {
    coding.scale = 1;
    coding.offset = 0;
  }
  const Values values = decode(array, coding);
  double least = NAN;
  double most = NAN;
  for (std::size_t at = 0; at < values.size(); ++at) {
    least = std::fmin(least, values[at]);
    most = std::fmax(most, values[at]);
  }
  range.type.size = std::max<std::size_t>(range.type.size, range.type.kind == Scalar::real ? 4 : 1);
  range.numbers = {least, most};
  if (!std::isnan(least)) change.attributes["actual_range"] = range;
  return change;
}

}  // namespace

ArrayContent cf_content(const VariableFile& file, const ReadOptions& options) {
  ArrayContent content{.kind = file.kind, .shows_stored = true, .quantities = true};
  const std::vector<std::size_t> chosen = choose_arrays(cf_offers(file), options, content);
  std::vector<std::string> units;
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    const FileVariable& variable = file.variables[chosen[k]];
    Layer& layer = content.layers[k];
    try {
      const Layer stored = file.layer(variable);
      layer.array = stored.array;
      layer.coding = stored.coding;
    } catch (const InputError&) {
      if (!layer.spare) throw;
    }
    layer.variable.kind = cf_kind(variable);
    if (const std::string& own = variable["units"].text; !own.empty() && !layer.spare) {
      units.push_back(chosen.size() > 1 ? fmt::format("{} ({})", own, variable.name) : own);
    }
  }
  // A driver that nobody asked for is no reason to refuse the file.
  std::erase_if(content.layers,
                [](const Layer& layer) { return layer.spare && layer.array.bytes.view.empty(); });
  if (!units.empty()) content.details.push_back(fmt::format("units: {}", fmt::join(units, ", ")));
  const FileVariable& lead = file.variables[chosen.front()];
  content.axes = cf_axes(file, lead, options.horizon);
  add_cf_fates(file, lead, options, content);
  unravel_ragged(file, lead, content);
  return content;
}

CfDataset::CfDataset(const VariableFile& file, const ReadOptions& options)
    : ArrayDataset(cf_content(file, options), options) {
  for (const std::size_t layer : targets()) {
    const FileVariable& variable = *file.find(layers()[layer].variable.name);
    Target& target = written_.emplace_back(Target{variable, variable.name + "_filled"});
    for (int attempt = 2; const FileVariable* taken = file.find(target.flag_name); ++attempt) {
      if ((*taken)["flag_meanings"].text == kFlagMeanings && taken->array.type == kFlagType &&
          taken->array.shape == variable.array.shape) {
        target.earlier_flags = resized(file.read(*taken), layers()[layer].array.shape, 0);
        break;
      }
      target.flag_name = fmt::format("{}_filled_{}", variable.name, attempt);
    }
  }
  if (horizon() > 0) continue_coordinates(file);
}

const FileVariable::Dimension& CfDataset::growing() const {
  return written_.front().variable.dimensions[horizon_axis(observations().axes())];
}

void CfDataset::continue_coordinates(const VariableFile& file) {
  const FileVariable* times = nullptr;
  // The times, and the two ends of each step.
  const auto add = [&](const FileVariable& variable, std::size_t columns) {
    Layer layer = file.layer(variable);
    std::vector<Values> parts;
    for (std::size_t k = 0; k < columns; ++k) {
      const Values positions = unstacked(decode(layer.array, layer.coding), {}, k, columns);
      parts.push_back(continued(*times, positions, horizon()));
    }
    layer.coding.least = -HUGE_VALL;
    layer.coding.most = HUGE_VALL;
    layer.extend(0, horizon());
    const StoredArray longer = layer.filled(stacked(parts, {}, parts.front().size()));
    coordinates_.push_back(rewritten(variable, longer, layer.coding));
  };
  for (const FileVariable& variable : file.variables) {
    const bool coordinate = variable.name == growing().coordinate || is_time(variable);
    if (!coordinate || !variable.lies_along(growing()) || !variable.array.type.supported())
      continue;
    times = &variable;
    add(variable, 1);
    const FileVariable* ends = file.find_near(variable, variable["bounds"].text);
    if (ends != nullptr && ends->array.shape == Shape{variable.array.shape[0], 2}) add(*ends, 2);
  }
}

void CfDataset::check_write() const {
  for (const Target& target : written_) {
    if (!target.variable.lossy_because.empty()) throw InputError(target.variable.lossy_because);
  }
}

void CfDataset::add_rewrites(std::size_t target, const Values& grid,
                             std::vector<Rewrite>& changes) const {
  const auto& [variable, flag_name, earlier_flags] = written_[target];
  const std::size_t at = targets()[target];
  const Layer& layer = layers()[at];
  std::vector<std::uint8_t> marks =
      fill_flags(layer_grid(observations().values(), at), layer_grid(grid, at));
  if (written_.size() > 1 && std::ranges::count(marks, 1) == 0) return;
  Rewrite data = rewritten(variable, filled(grid, at), layer.coding);
  std::vector<std::string> linked = variable["ancillary_variables"].words();
  if (std::ranges::count(linked, leaf_name(flag_name)) == 0) {
    linked.push_back(leaf_name(flag_name));
    data.attributes["ancillary_variables"].text = fmt::format("{}", fmt::join(linked, " "));
  }
  changes.push_back(std::move(data));

  for (std::size_t cell = 0; cell < earlier_flags.bytes.view.size(); ++cell) {
    if (earlier_flags.bytes.view[cell] == 1) marks[cell] = 1;
  }
  Rewrite& flags = changes.emplace_back(Rewrite{
      flag_name,
      {.type = kFlagType, .shape = layer.array.shape, .bytes = Bytes::own(std::move(marks))}});
  if (!earlier_flags.bytes.view.empty()) return;
  flags.like = variable.name;
  flags.attributes["long_name"].text =
      fmt::format("cells of {} that tenfill filled", leaf_name(variable.name));
  flags.attributes["flag_values"] = {kFlagType, {0, 1}};
  flags.attributes["flag_meanings"].text = kFlagMeanings;
}

std::vector<Rewrite> CfDataset::rewrites(const Values& grid) const {
  std::vector<Rewrite> changes = coordinates_;
  for (std::size_t target = 0; target < written_.size(); ++target) {
    add_rewrites(target, grid, changes);
  }
  return changes;
}

}  // namespace tenfill::io
