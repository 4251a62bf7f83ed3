#include "table/scratch.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using SideTables = TableFiles;

constexpr const char* kRatings = "user,film,rating\n1,10,4\n2,10,3\n1,20,5\n";

TEST_F(SideTables, ColumnsAreMatchedLeniently) {
  const auto side =
      file(",sensor,lat,Longitude,zone\n0,1002,40.5,116.5,x\n1,1001,39.5,116.25,x\n2,7,1,2,y\n");
  const auto table = read("date,001001,001002,b\n2024-01-13,1,2,3\n", {.side = {{"column", side}}});
  const std::vector<Covariate>& known = table->observations().axes()[1].covariates;
  ASSERT_EQ(known.size(), 3);
  EXPECT_EQ(known[0].role, Covariate::Role::latitude);
  EXPECT_THAT(known[0].values.copy<double>(), AreNumbers({39.5, 40.5, kGap}));
  EXPECT_EQ(known[1].role, Covariate::Role::longitude);
  EXPECT_EQ(known[2].role, Covariate::Role::label);
}

TEST_F(SideTables, AListGainsTheIdsThatItLacks) {
  const auto side =
      file("film,title,genres\n20,\"B, the film\",Drama|War\n30,C,War\n10,A,Comedy|Drama\n");
  const auto list = read(kRatings, {.index = {"user", "film"}, .side = {{"film", side}}});
  const Axis& films = list->observations().axes()[1];
  EXPECT_THAT(films.labels, ElementsAre("10", "20", "30"));
  ASSERT_EQ(films.covariates.size(), 2);
  EXPECT_EQ(films.covariates[0].name, "genres=War");
  EXPECT_THAT(films.covariates[0].values.copy<double>(), ElementsAre(0, 1, 1));
  EXPECT_EQ(read_cells(file("user,film\n2,30\n"), list->observations().axes())->cells().axis(1)[0],
            2);
}

TEST_F(SideTables, RecordsGetWhatIsKnownOfTheirIds) {
  const auto table = read("site,a,b\nx,1,2\ny,3,\nx,5,6\ny,7,8\nx,9,1\n",
                          {.side = {{"site", file("site,height\ny,20\nx,10\n")}}});
  EXPECT_THAT(table->observations().axes()[0].covariates.at(0).values.copy<double>(),
              ElementsAre(10, 20, 10, 20, 10));
}

TEST_F(SideTables, BadIdsAreNamed) {
  const auto with = [&](const std::string& axis, const char* side) {
    return refusal(kRatings, {.index = {"user", "film"}, .side = {{axis, file(side)}}});
  };
  EXPECT_THAT(with("film", "film,year\n10,1990\n10,1991\n"),
              HasSubstr("line 3, column \"film\": the id \"10\" is repeated"));
  EXPECT_THAT(with("film", "film,year\nx,1990\n"), HasSubstr("none of its ids"));
  EXPECT_THAT(with("book", "book,year\n10,1990\n"), HasSubstr("book"));
}

}  // namespace
}  // namespace tenfill
