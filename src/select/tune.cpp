#include "select/tune.hpp"

namespace tenfill {

Tuning tune(const Method& method, const Split& split, const Settings& given,
            const FitContext& context) {
  return {given, method.fit(split.train, given, context)};
}

}  // namespace tenfill
