#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "table/calendar.hpp"
#include "table/scratch.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using Stacks = TableFiles;

std::string day(std::size_t k) { return fmt::format("2024-01-{:02}", k + 1); }

/// Station s of three has 100 s + t + 0.5 on day t of fourteen, and lies at latitude 50 + s.
std::string station_row(std::size_t s, std::size_t t) {
  return fmt::format("{},{},{}.5,{}.5,{}.25", day(t), "CAB"[s], 50 + s, 100 * s + t, t % 5);
}

/// The stations one below the other or day by day, without the row `lost`.
std::string stations(bool by_station, std::size_t lost = SIZE_MAX) {
  return table_of("date,station,lat,x,y", lost < 42 ? 41 : 42, [&](std::size_t row) {
    row += row >= lost ? 1 : 0;
    return by_station ? station_row(row / 14, row % 14) : station_row(row % 3, row / 3);
  });
}

TEST_F(Stacks, StationsMakeACubeInAnyOrderOfRows) {
  const auto table = read(stations(true));
  const Observations& data = table->observations();
  EXPECT_THAT(data.shape(), ElementsAre(14, 3, 2));
  EXPECT_THAT(data.axes()[1].labels, ElementsAre("A", "B", "C"));
  EXPECT_EQ(data.axes()[0].clock->step, 86400);
  EXPECT_EQ(data.values()[(2 * 3 + 1) * 2], 202.5);
  ASSERT_EQ(data.axes()[1].covariates.size(), 1);
  EXPECT_EQ(data.axes()[1].covariates[0].role, Covariate::Role::latitude);
  EXPECT_THAT(data.axes()[1].covariates[0].values.copy<double>(), ElementsAre(51.5, 52.5, 50.5));
  EXPECT_EQ(numbers_of(*read(stations(false))), numbers_of(*table));
  EXPECT_THAT(table->as_array(data.values())->shape(), ElementsAre(42, 2));
}

TEST_F(Stacks, AStationsTimeWithoutARowIsAbsent) {
  const auto table = read(stations(true, 3));
  const std::vector<Fate>& fates = *table->observations().schema().fates;
  EXPECT_EQ(std::ranges::count(fates, Fate::absent), 2);
  EXPECT_EQ(fates[(3 * 3 + 2) * 2], Fate::absent);
  EXPECT_EQ(filled(*table, 1), stations(true, 3));
}

TEST_F(Stacks, CompleteTimePutsEachRowWhereItWasLost) {
  for (const bool by_station : {true, false}) {
    const Values truth = read(stations(by_station))->observations().values();
    for (const std::size_t lost : {0, 5, 13, 14, 41}) {
      const auto out = file("");
      read(stations(by_station, lost), {.complete_time = true})->write(truth, out);
      if (by_station || lost > 0) {
        EXPECT_EQ(text_of(out), stations(by_station)) << lost;
      }
      EXPECT_THAT(numbers_of(*read_dataset(out)), AreNumbers(truth.copy<double>()));
    }
  }
}

TEST_F(Stacks, AHorizonAddsRowsForEachStation) {
  EXPECT_EQ(
      filled(*read(stations(false), {.horizon = 1}), 7),
      stations(false) +
          "2024-01-15,C,50.5,7.0,7.00\n2024-01-15,A,51.5,7.0,7.00\n2024-01-15,B,52.5,7.0,7.00\n");
  EXPECT_THAT(filled(*read("day,site,x\n2024-01-13,a,1\n2024-01-14,a,2\n2024-01-14,b,3\n",
                           {.index = {"day", "site"}, .value = "x", .horizon = 1}),
                     7),
              EndsWith("2024-01-14,b,3\n2024-01-15,a,7\n2024-01-15,b,7\n"));
  EXPECT_EQ(filled(*read("date,x\n2024-03-31,1\n2024-02-29,3\n2024-01-31,2\n", {.horizon = 2}), 7),
            "date,x\n2024-05-31,7\n2024-04-30,7\n2024-03-31,1\n2024-02-29,3\n2024-01-31,2\n");
  EXPECT_EQ(filled(*read("x\n1\n5\n", {.horizon = 1}), 7), "x\n1\n5\n7\n");
}

TEST_F(Stacks, ARepeatedRowKeepsItsOwnGaps) {
  const std::string text =
      stations(true) + table_of("2024-01-01,C,50.5,,0.25", 28, [](std::size_t row) {
        return fmt::format("{},{},7.5,1.5,1.25", day(row % 14), "DE"[row / 14]);
      });
  const auto table = read(text);
  EXPECT_THAT(table->warnings(), ElementsAre(HasSubstr("2 rows share")));
  const auto out = file("");
  table->write(table->observations().values(), out);
  EXPECT_THAT(text_of(out), HasSubstr("\n2024-01-01,C,50.5,0.5,0.25\n2024-01-01,D"));
}

TEST_F(Stacks, ClocksThatDifferBySecondsShareTheirSteps) {
  std::mt19937 random(1);
  const auto table = read(table_of("time,unit,x,y", 90, [&](std::size_t row) {
    const auto time =
        static_cast<table::Ticks>(row % 30 * 600 + row / 30 * 40 + random() % 20) * table::kSecond;
    return fmt::format("{},u{},{}.5,1.5", table::iso_text({time}, true), row / 30, row);
  }));
  EXPECT_THAT(table->observations().shape(), ElementsAre(30, 3, 2));
}

TEST_F(Stacks, TwoCoordinatesMayNameAPlace) {
  const auto table = read(table_of("date,lat,lon,a,b", 84, [](std::size_t row) {
    return fmt::format("{},5{}.5,{}.25,{}.5,1.5", day(row / 6), row % 3, row % 2, row);
  }));
  EXPECT_THAT(table->observations().shape(), ElementsAre(14, 6, 2));
  EXPECT_EQ(table->observations().axes()[1].covariates.size(), 2);
}

TEST_F(Stacks, AFewVisitsAreRecordsWithAnIdAndADriver) {
  for (const char* names : {"subject,visit,a,b", "Proband,Termin,a,b"}) {
    const auto table = read(table_of(names, 90, [](std::size_t row) {
      const std::size_t cell = row * 7 % 90;
      return fmt::format("{},{},{}.5,{}.5", 500 + cell / 3, 1 + cell % 3, row % 13, row % 17);
    }));
    EXPECT_THAT(table->observations().shape(), ElementsAre(90, 4));
    EXPECT_EQ(variables_in(*table)[0].kind, Kind::id);
    EXPECT_TRUE(variables_in(*table)[1].driver);
  }
}

TEST_F(Stacks, DatesOfIndependentRecordsOnlyInform) {
  std::mt19937 random(1);
  const std::string text = table_of("sold,area,price", 200, [&](std::size_t /*row*/) {
    return fmt::format("{},{}.5,{}.5", day(random() % 31), random() % 200, random() % 900);
  });
  const auto table = read(text);
  EXPECT_THAT(table->observations().shape(), ElementsAre(200, 3));
  EXPECT_TRUE(variables_in(*table)[0].driver);
  EXPECT_THAT(table->warnings(), ElementsAre());
  EXPECT_THAT(refusal(text, {.horizon = 1}), HasSubstr("--kind COLUMN=id"));
}

TEST_F(Stacks, StationNumbersAreNoHours) {
  const auto table = read(table_of("date,k,x,y", 140, [](std::size_t row) {
    return fmt::format("{},{},{}.5,{}.5", day(row / 7), 1 + row % 7, row % 11, row % 13);
  }));
  EXPECT_THAT(table->observations().shape(), ElementsAre(20, 7, 2));
}

TEST_F(Stacks, SeveralValuesOfAListAreOneMoreAxis) {
  const auto list = read("u,i,a,b\nx,p,1,\ny,q,,4\n", {.index = {"u", "i"}, .value = "a,b"});
  EXPECT_THAT(list->observations().shape(), ElementsAre(2, 2, 2));
  EXPECT_EQ(variables_in(*list)[1].name, "b");
  EXPECT_EQ(answered(*list->gaps(), {7, 8}), "u,i,a,b\nx,p,1,7\ny,q,8,4\n");
  EXPECT_THAT(
      read(stations(true), {.index = {"date", "station"}, .value = "x,y"})->observations().shape(),
      ElementsAre(14, 3, 2));
}

TEST_F(Stacks, AUnitsRowOfPlaceholdersChangesNothing) {
  const auto list =
      read("date,site,x\n,,-\n2024-01-13,a,1\n2024-01-13,b,\n2024-01-14,a,3\n2024-01-14,b,4\n");
  EXPECT_EQ(list->observations().storage(), Storage::list);
}

}  // namespace
}  // namespace tenfill
