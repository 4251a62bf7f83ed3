#include <algorithm>

#include "methods/common/builder.hpp"
#include "methods/gaussian/working_grid.hpp"
#include "methods/records/rules.hpp"

namespace tenfill {
namespace {

struct LookupOptions {};

constexpr std::size_t kMostRuledColumns = 1000;

/// From a few runs of rows, since the rows of one subject tend to lie together.
std::vector<records::Rule> rules_of(const records::Records& all) {
  constexpr std::size_t kRuns = 8;
  const std::size_t run = std::max<std::size_t>(12'000 / all.coding().columns(), 60);
  std::vector<std::size_t> picked;
  for (std::size_t row = 0; row < all.rows(); ++row) {
    if (row % (all.rows() / kRuns + 1) < run) picked.push_back(row);
  }
  return find_rules(all.coding(), all.standardised(all.data().values(), picked));
}

std::unique_ptr<Model> restore_lookup(const ModelState& state) {
  records::Coding coding(state);
  auto book = std::make_shared<records::RuleBook>(coding, state);
  return std::make_unique<records::RecordModel>(state, std::move(coding), std::move(book));
}

std::unique_ptr<Model> fit_lookup(const Observations& data, const LookupOptions& /*options*/,
                                  const FitContext& context) {
  require_copies(data, 4, "lookup");
  const records::Coding coding(data, nullptr, false);
  const records::Records all(coding, data);
  std::vector<records::Rule> rules;
  if (coding.columns() <= kMostRuledColumns) rules = rules_of(all);
  const auto book = std::make_shared<records::RuleBook>(all, rules);
  auto model =
      std::make_unique<records::RecordModel>(all, book, fill_grid(all, *book, context.monitor));
  if (!rules.empty())
    model->summary.notes.emplace_back("the model holds the values of columns that settle others");
  return model;
}

std::vector<Offer> offer_lookup(const Profile& profile, Effort /*effort*/) {
  if (!profile.dense() || !profile.data.schema().axis || profile.columns() > kMostRuledColumns)
    return {};
  const records::Coding coding(profile.data, nullptr, false);
  const auto rules = static_cast<double>(rules_of({coding, profile.data}).size());
  if (rules == 0) return {};
  return {{.name = "lookup",
           .work = 20 * profile.cells + 100 * rules * profile.rows(),
           .tier = Offer::Tier::plain,
           .good_start = false}};
}

}  // namespace

Method lookup_method() {
  return MethodBuilder<LookupOptions>(
             {.name = "lookup",
              .about = "Fills a column that another one settles, such as a county's area or an "
                       "amount's logarithm, from the rows that have both. Other gaps get the mean.",
              .fills_new_rows = true,
              .restore = restore_lookup,
              .offer = offer_lookup},
             fit_lookup)
      .build();
}

}  // namespace tenfill
