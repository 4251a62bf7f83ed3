#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "methods/common/builder.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "methods/records/autoencoder.hpp"

namespace tenfill {
namespace {

struct NetworkOptions {
  std::optional<int> width;
  int blocks = 2;
  std::optional<int> steps;
  double rate = 0.01;
  double hidden = 0.25;
};

constexpr double kWeightDecay = 0.2;

/// The size of the network and of its training, for a table of this size.
struct NetworkPlan {
  NetworkPlan(double rows, double columns, Effort effort)
      : sample(std::min(rows, std::clamp(1e7 / columns, 1000.0, 200000.0))),
        batch(std::min(sample, rows < 3000 ? 128.0 : 256.0)),
        width(rows < 400     ? 24
              : rows < 1000  ? 32
              : rows < 15000 ? 48
                             : 64),
        steps(at_effort(std::min(30 * sample / batch, 8.5 * std::sqrt(std::min(rows, 4e4))),
                        effort)) {}

  double sample;
  double batch;
  double width;
  double steps;
};

std::unique_ptr<Model> restore_network(const ModelState& state) {
  records::Coding coding(state);
  auto filler = std::make_shared<records::Autoencoder>(coding, state);
  return std::make_unique<records::RecordModel>(state, std::move(coding), std::move(filler));
}

std::unique_ptr<Model> fit_network(const Observations& data, const NetworkOptions& options,
                                   const FitContext& context) {
  require_copies(data, 4, "network");
  const records::Outset<records::Autoencoder> outset(data, context);
  const records::Records& all = outset.records;
  const NetworkPlan plan(static_cast<double>(all.rows()),
                         static_cast<double>(outset.coding.columns()), context.effort);
  const int width = options.width.value_or(static_cast<int>(plan.width));
  const int usual = options.steps.value_or(static_cast<int>(plan.steps));
  const auto height = static_cast<std::size_t>(plan.batch);
  const int steps = std::max(static_cast<int>(usual * context.share), 1);
  const int done = outset.earlier != nullptr ? outset.model->summary.iterations : 0;
  const records::Batch sample = all.batch(
      all.sample(static_cast<std::size_t>(plan.sample), context.seed), records::Effects::left_out);
  const records::Rows effects = sample.effects.empty() ? records::Rows() : sample.total_effects();
  const auto filler = outset.earlier != nullptr
                          ? std::make_shared<records::Autoencoder>(*outset.earlier)
                          : std::make_shared<records::Autoencoder>(outset.coding, sample, width,
                                                                   options.blocks, context.seed);
  std::vector<records::Rows>& layers = filler->network().layers;
  std::vector<records::RotatedAdam> optimisers(layers.begin(), layers.end());
  // On a very long table it trains with no other fit beside it, so the threads share each batch.
  std::vector<records::Autoencoder::Lesson> lessons(all.rows() > 100'000 ? 8 : 1);
  std::vector<Random> randoms;
  for (std::size_t part = 0; part < lessons.size(); ++part)
    randoms.emplace_back(context.seed, done, part, 8);
  auto order = records::row_range(0, sample.cells.rows());
  std::size_t next = order.size();
  // A fit that goes on takes up the rate where one long fit would have it.
  const double peak = options.rate * std::min(1.5 * steps / (done + steps), 1.0);
  for (int step = 0; step < steps; ++step, next += height) {
    context.monitor.poll();
    if (next + height > order.size()) {
      randoms[0].shuffle(order);
      next = 0;
    }
    share_range(height, lessons.size(),
                [&](std::size_t part, std::size_t first, std::size_t count) {
                  const auto picked = std::span(order).subspan(next + first, count);
                  filler->teach(records::pick_rows(sample.cells, picked),
                                effects.rows() > 0 ? records::pick_rows(effects, picked) : effects,
                                options.hidden, randoms[part], lessons[part]);
                });
    const double rate = peak * std::min((step + 1) / 10.0, 1.0) * (steps - step) / steps;
    run_tasks(layers.size(), [&](std::size_t k) {
      for (std::size_t part = 1; part < lessons.size(); ++part)
        add_scaled(lessons[0].gradients[k].all(), 1, lessons[part].gradients[k].all());
      optimisers[k].step(layers[k], lessons[0].gradients[k], rate, kWeightDecay);
    });
  }
  auto model =
      std::make_unique<records::RecordModel>(all, filler, fill_grid(all, *filler, context.monitor));
  model->summary.iterations = done + steps;
  model->summary.stopped = "it took all its steps";
  model->summary.settings = {{"width", std::int64_t{width}}, {"steps", std::int64_t{usual}}};
  return model;
}

double network_work(const Profile& profile, const NetworkPlan& plan) {
  const double columns = profile.columns();
  const auto knots = records::Autoencoder::knots_for(static_cast<std::size_t>(columns));
  const double weights = plan.width * (columns * (3 + static_cast<double>(knots)) + 6 * plan.width);
  const double known = profile.observed / profile.cells;
  const double linear = records::linear_work(columns, columns * (1 - 0.75 * known)) + 8 * columns;
  return plan.steps * (plan.batch * (linear + 0.03 * weights) + 2 * weights) +
         profile.rows() * (linear + 0.015 * weights) + 4 * plan.sample * linear;
}

std::vector<Offer> offer_network(const Profile& profile, Effort effort) {
  const double columns = profile.columns();
  if (!profile.dense() || columns < 2) return {};
  NetworkPlan plan(profile.rows(), columns, effort);
  const auto tier = records::tier_for(
      profile, profile.rows() < 4 * columns ? Offer::Tier::third : Offer::Tier::first);
  std::vector<Offer> offers{
      {.name = "network", .work = network_work(profile, plan), .tier = tier, .resumes = true}};
  if (effort != Effort::thorough) return offers;
  // It learns more of a table whose columns are closely bound, and overfits a noisy one.
  plan.width *= 2;
  plan.steps *= 3;
  offers.push_back(
      {.name = "network-large",
       .settings = {{"width", whole(plan.width)}, {"steps", whole(plan.steps)}, {"hidden", 0.4}},
       .work = network_work(profile, plan),
       .tier = std::max(tier, Offer::Tier::second),
       .resumes = true});
  return offers;
}

}  // namespace

Method network_method() {
  return MethodBuilder<NetworkOptions>(
             {.name = "network",
              .about = "A small neural network, trained on the table itself to restore cells that "
                       "are hidden from it. Suits long tables, labels and smooth relations.",
              .source = "A masked autoencoder. Starting from a linear fill is ours.",
              .fills_new_rows = true,
              .restore = restore_network,
              .offer = offer_network},
             fit_network)
      .setting("width", &NetworkOptions::width, "Units in a layer; by default it follows the size.",
               {.least = 1, .most = 1024})
      .setting("blocks", &NetworkOptions::blocks, "Gated blocks.", {.least = 0, .most = 16})
      .setting("steps", &NetworkOptions::steps,
               "Steps of training; by default they follow the size and the effort.", {.least = 1})
      .setting("rate", &NetworkOptions::rate, "The greatest learning rate.", kPositive)
      .setting("hidden", &NetworkOptions::hidden, "The share of a row that is hidden in training.",
               {.least = 0.01, .most = 0.9})
      .build();
}

}  // namespace tenfill
