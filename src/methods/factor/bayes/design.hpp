#pragma once

#include "methods/factor/bayes/table_sampler.hpp"

namespace tenfill::factor {

/// What a user may choose of a `bayes` model.
struct DesignChoices {
  std::size_t rank = 0;
  /// With three axes or more: a term of all axes, and terms and tables for pairs of them.
  bool full = true;
  bool pairs = true;
  bool implicit = true;
  /// Whether neighbouring indices may be alike.
  bool walk = true;
  /// Whether the noise and the priors differ in scale from row to row.
  bool scales = true;
  /// Whether the noise has spikes.
  bool robust = false;
};

/// How the rows of an axis are tied together.
struct AxisDesign {
  /// They are a random walk.
  bool chained = false;
  /// Their order may mean something; how much is learned.
  bool in_order = false;
  /// Their prior uses implicit feedback.
  bool implicit = false;
  /// Their prior uses these, unless they are chained.
  std::vector<Covariate> covariates{};
};

/// The parts of a `bayes` model for one list.
struct Design {
  DesignChoices choices;
  std::vector<AxisDesign> axes{};
  std::vector<Term> terms{};
  std::vector<Pairs> tables{};
  /// On the precision of the noise.
  GammaPrior noise = kVaguePrior;
};

[[nodiscard]] Design design_for(const CellList& list, const std::vector<Axis>& axes,
                                const DesignChoices& choices);

}  // namespace tenfill::factor
