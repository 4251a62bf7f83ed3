#pragma once

// The whole library. fill.hpp has the shortest way in.

#include "tenfill/compare.hpp"
#include "tenfill/complete.hpp"
#include "tenfill/files.hpp"
#include "tenfill/fill.hpp"
#include "tenfill/inspect.hpp"
#include "tenfill/model_file.hpp"
#include "tenfill/report.hpp"
#include "tenfill/synth.hpp"
#include "tenfill/text.hpp"
#include "tenfill/top.hpp"
#include "tenfill/version.hpp"
