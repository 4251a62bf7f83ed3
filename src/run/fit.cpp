#include "run/fit.hpp"

#include <fmt/format.h>

#include <chrono>

#include "core/gather.hpp"
#include "core/parallel.hpp"
#include "core/wording.hpp"
#include "methods/common/builder.hpp"
#include "run/columns.hpp"
#include "run/device.hpp"
#include "run/forecast.hpp"
#include "run/left_out.hpp"
#include "run/repeats.hpp"
#include "select/validated_fit.hpp"

namespace tenfill {
namespace {

/// The model of a grid's channels, as one of the source's cells.
std::unique_ptr<Model> decoded_model(const Observations& source, PosedProblem problem,
                                     std::shared_ptr<const Model> inner, const Request& request,
                                     bool for_new_data) {
  auto model = std::make_unique<EncodedModel>(source.shape(), std::move(problem), inner);
  model->summary = inner->summary;
  model->summary.shape = source.shape();
  model->summary.held_out = model->decoded(inner->summary.held_out);
  const Observations grid =
      source.storage() == Storage::dense ? source : source.with_schema({}).to(Storage::dense);
  model->keep_empty_series(uninformed_series(grid, model->leading_axis()));
  describe_columns(*model, grid, request.unwanted, for_new_data);
  if (for_new_data) {
    model->summary.notes.emplace_back(
        "The model keeps parameters, names, labels and the gaps' fills, and no observed value that "
        "another line here does not name.");
  }
  if (for_new_data && model->summary.expected) keep_last_steps(*model, grid);
  return model;
}

}  // namespace

void check_request(const Request& request) {
  const Method& method = find_method(request.method);
  (void)check_settings(request.settings, method.settings, method.name);
  if (request.threads < 0) {
    throw InputError(fmt::format("the number of threads is {}; it must be 1 or more, or 0 for all",
                                 request.threads));
  }
  if (request.device == Device::cuda) (void)open_cuda();
  if (!method.scales_out && (request.cluster->size() > 1 || request.checkpoint != nullptr)) {
    std::vector<std::string> able;
    for (const Method& each : methods()) {
      if (each.scales_out) able.push_back(each.name);
    }
    throw InputError(fmt::format("{} runs in one process and keeps no checkpoint; use {}",
                                 method.name, fmt::join(able, " or ")));
  }
}

void check_request(const Request& request, const Observations& data) {
  check_request(request);
  if (data.count() == 0) throw InputError("nothing is observed: every cell is missing");
}

std::unique_ptr<Model> fit(const Observations& data, const Request& request) {
  return fit_model(data, request, true);
}

std::unique_ptr<Model> fit_model(const Observations& data, const Request& request,
                                 bool for_new_data) {
  const auto start = std::chrono::steady_clock::now();
  check_request(request, data);
  const Method& method = find_method(request.method);
  const ThreadScope threads(request.threads);
  const bool needs_grid =
      !method.composite && method.storage == Storage::dense && data.storage() == Storage::list;
  PosedProblem problem = pose(needs_grid ? prepare_for(method, data.with_schema({})) : data,
                              {method.composite, for_new_data, request.unwanted});
  const std::vector<std::string> warnings = problem.warnings;
  const Backend* device = device_for(request, problem.data);
  const std::size_t allocated = device != nullptr ? device->allocations() : 0;
  Monitor unwatched;
  const FitContext context{.monitor = request.monitor != nullptr ? *request.monitor : unwatched,
                           .seed = request.seed,
                           .effort = request.effort,
                           .cluster = request.cluster,
                           .checkpoint = request.checkpoint,
                           .unwanted = problem.unwanted,
                           .for_new_data = for_new_data,
                           .device = device};
  auto model = validated_fit(method, problem.data,
                             check_settings(request.settings, method.settings, method.name),
                             context, request.validate);
  if (problem.data.storage() == Storage::dense)
    model = decoded_model(data, std::move(problem), std::move(model), request, for_new_data);
  Summary& summary = model->summary;
  summary.warnings.insert(summary.warnings.begin(), warnings.begin(), warnings.end());
  if (device != nullptr && device->allocations() > allocated) summary.device = "cuda";
  summary.fit_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  summary.observed = total(data.count(), *request.cluster);
  summary.repeated = count_repeats(data, *request.cluster);
  if (summary.repeated > 0) {
    summary.notes.push_back(fmt::format("Cells are listed again in {}; all are used.",
                                        counted(summary.repeated, "observation")));
  }
  return model;
}

}  // namespace tenfill
