#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "table/scratch.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Records = TableFiles;

/// A column of these cells, over and over, beside two of measurements.
std::string beside_numbers(std::string_view name, const std::vector<std::string>& cells,
                           std::size_t rows = 24) {
  std::mt19937 random(3);
  return table_of(fmt::format("{},a,b", name), rows, [&](std::size_t row) {
    return fmt::format("{},{}.5,{}.25", cells[row % cells.size()], random() % 90, random() % 70);
  });
}

TEST_F(Records, LabelsThatRecurAreCategoriesInAnOrderOfTheirOwn) {
  const auto table =
      read(beside_numbers("bird", {"tern", " Gull", "gull", "", "gull", "TERN.", "tern", "NA"}));
  const Variable& bird = variables_in(*table)[0];
  EXPECT_EQ(bird.kind, Kind::category);
  EXPECT_THAT(bird.levels, ElementsAre("gull", "tern"));
  EXPECT_THAT(column_in(*table, 0, 8), AreNumbers({1, 0, 0, kGap, 0, 1, 1, kGap}));
  EXPECT_EQ(variables_in(*table)[1].kind, std::nullopt);
}

TEST_F(Records, CodesThatOnlyLookAlikeStayApart) {
  for (const auto& cells : std::vector<std::vector<std::string>>{{"AA", "Aa", "aa"},
                                                                 {"1", "2a", "2b", "3", "4"},
                                                                 {"0", "1", "2", "3+"},
                                                                 {"DE", "FR", "NA"},
                                                                 {"mild", "none", "severe"},
                                                                 {"+", "-"},
                                                                 {"<=50K", ">50K"},
                                                                 {"00501", "60601"}}) {
    EXPECT_EQ(variables_in(*read(beside_numbers("x", cells)))[0].levels, cells);
  }
}

TEST_F(Records, NAIsAGapWhereTheNumbersHaveItToo) {
  const auto table =
      read("state,a,b\nCA,1.5,NA\nNY,2.5,1.5\nNA,3.5,2.5\nCA,1.5,7.5\nNY,NA,1.5\nCA,2.5,0.5\n");
  EXPECT_THAT(variables_in(*table)[0].levels, ElementsAre("CA", "NY"));
}

TEST_F(Records, LabelsAreWrittenAsTheFileSpellsThem) {
  const auto table =
      read("k,x,y\n\"a, b\",1,2.5\nTrue,2,1.5\n,3,4.5\n\"a, b\",4,0.5\nTrue,5,2.5\nTrue,1,2.5\n");
  EXPECT_THAT(filled(*table, 0), HasSubstr("\n\"a, b\",3,4.5\n"));
  EXPECT_THAT(filled(*table, 1), HasSubstr("\nTrue,3,4.5\n"));
}

TEST_F(Records, IdsAndTextPassThroughWithTheirGapsCounted) {
  std::vector<int> ids(9000);
  std::iota(ids.begin(), ids.end(), 1000);
  std::mt19937 random(1);
  std::ranges::shuffle(ids, random);
  const std::string text = table_of("dossier,name,seen,a,b", 60, [&](std::size_t row) {
    return fmt::format("{},P{},{},{}.5,{}.5", row == 7 ? "" : std::to_string(ids[row]), row,
                       row % 10 == 0 ? "late" : "", random() % 50, random() % 50);
  });
  const auto table = read(text);
  EXPECT_THAT(table->observations().shape(), ElementsAre(60, 2));
  const std::vector<PassedColumn>& passed = table->observations().schema().passed;
  ASSERT_EQ(passed.size(), 3);
  EXPECT_TRUE(passed[0].kind == Kind::id && passed[0].gaps == 1);
  EXPECT_TRUE(passed[2].kind == Kind::text && passed[2].gaps == 54);
  EXPECT_EQ(filled(*table, 1), text);
}

TEST_F(Records, DistinctNumbersThatTellOfOthersAreNoIds) {
  const auto table = read(table_of("x,y", 40, [](std::size_t row) {
    return fmt::format("{},{}.5", row == 5 ? "" : std::to_string(1000 + row), 2 * row);
  }));
  EXPECT_THAT(table->observations().shape(), ElementsAre(40, 2));
}

TEST_F(Records, IdsThatGroupRowsInformAndAreNeverFilled) {
  const std::string text = table_of("who,a,b", 300, [](std::size_t row) {
    return fmt::format("{},{}.5,{}.5", row == 9 ? "" : fmt::format("s{}", row % 100), row % 7,
                       row % 11);
  });
  const auto table = read(text);
  EXPECT_EQ(variables_in(*table)[0].kind, Kind::id);
  EXPECT_EQ(variables_in(*table)[0].levels.size(), 100);
  EXPECT_EQ(filled(*table, 1), text);
}

TEST_F(Records, ARunOfNumbersGroupsRowsUnlessItIsAnAge) {
  const auto kind = [&](std::size_t first) {
    std::mt19937 random(2);
    return variables_in(*read(table_of("k,a,b", 400,
                                       [&](std::size_t /*row*/) {
                                         return fmt::format("{},{}.5,{}.5", first + random() % 50,
                                                            random() % 90, random() % 90);
                                       })))[0]
        .kind;
  };
  EXPECT_EQ(kind(1), Kind::id);
  EXPECT_EQ(kind(18), std::nullopt);
}

TEST_F(Records, ResultsOfTestsAreAListWhateverStandsBesideThem) {
  std::mt19937 random(2);
  const auto list = read(table_of("pat,test,result,unit,flag", 400, [&](std::size_t row) {
    const std::size_t test = random() % 6;
    return fmt::format("{},t{},{}.5,{},{}", 1 + random() % 100, test, random() % 90,
                       test == 0  ? ""
                       : test < 3 ? "mg"
                                  : "g",
                       row % 9 == 0 ? "late" : "");
  }));
  EXPECT_EQ(list->observations().storage(), Storage::list);
  EXPECT_EQ(list->observations().order(), 2);
}

TEST_F(Records, YearsThatNameTheColumnsAreATime) {
  const auto table =
      read(table_of("country,region,2001,2002,2003,2004,2005,2006", 8, [](std::size_t row) {
        return fmt::format("c{},r{},1.5,2,,4,3,{}", row, row % 2, row);
      }));
  const Observations& data = table->observations();
  EXPECT_THAT(data.shape(), ElementsAre(8, 6));
  EXPECT_TRUE(data.axes()[1].time && !data.schema().axis);
  EXPECT_EQ(data.axes()[0].covariates.at(0).name, "region");
}

TEST_F(Records, LimitsAreGapsWithABound) {
  const auto table = read("a,b\n0.75,12\n<0.5,> 100\n2.25,40\n");
  EXPECT_THAT(numbers_of(*table), AreNumbers({0.75, 12, kGap, kGap, 2.25, 40}));
  const std::vector<Censored>& cells = table->observations().schema().censored;
  ASSERT_EQ(cells.size(), 2);
  EXPECT_TRUE(cells[0].offset == 2 && cells[0].least == 0 && cells[0].most == 0.5);
  EXPECT_TRUE(cells[1].offset == 3 && cells[1].least == 100 && std::isinf(cells[1].most));
  EXPECT_EQ(filled(*table, 0.25), "a,b\n0.75,12\n0.25,100\n2.25,40\n");
}

TEST_F(Records, KindsAndDriversCanBeStated) {
  const std::string text = beside_numbers("k", {"u", "v"});
  const auto table =
      read(text, {.kinds = {{"k", Kind::text}, {"a", Kind::category}}, .drivers = {"B"}});
  EXPECT_EQ(table->observations().schema().passed.at(0).name, "k");
  EXPECT_TRUE(variables_in(*table)[0].kind == Kind::category &&
              variables_in(*table)[0].levels.empty());
  EXPECT_TRUE(variables_in(*table)[1].driver);
  EXPECT_THAT(refusal(text, {.kinds = {{"k", Kind::count}}}),
              HasSubstr("line 2, column \"k\": \"u\" is not a number"));
  EXPECT_THAT(refusal(text, {.kinds = {{"z", Kind::count}}}),
              HasSubstr("--kind names the column \"z\""));
  const std::string stray = beside_numbers("k", {"1", "2", "3", "1", "2", "other"});
  EXPECT_THAT(refusal(stray), HasSubstr("--kind \"k=category\""));
  EXPECT_THAT(variables_in(*read(stray, {.kinds = {{"k", Kind::category}}}))[0].levels,
              ElementsAre("1", "2", "3", "other"));
}

TEST_F(Records, ACodeMayBeForOneColumn) {
  const char* text = "age,q\n99,99\n40,ERR\n50,3\n60,4\n";
  const auto table = read(text, {.missing = {"q=99", "Q=ERR"}});
  EXPECT_THAT(numbers_of(*table), AreNumbers({99, kGap, 40, kGap, 50, 3, 60, 4}));
  EXPECT_THAT(table->warnings(), IsEmpty());
  EXPECT_THAT(read(text, {.missing = {"ERR", "age=-1", "-999", "99"}})->warnings(),
              ElementsAre(HasSubstr("\"-1\" matches nothing in column \"age\""),
                          HasSubstr("-999 matches nothing")));
  EXPECT_THAT(refusal(text, {.missing = {"z=1"}}), HasSubstr("--missing names the column \"z\""));
}

TEST_F(Records, RoundingKeepsLevelsAndLimits) {
  EXPECT_THAT(filled(*read("a\n\"1,200\"\nNA\n3.5\n"), 1200), HasSubstr("\"1,200\"\n\"1,200\"\n"));
  EXPECT_EQ(filled(*read("a\n1\nNA\n900\n"), 0.001234567), "a\n1\n0.001\n900\n");
  EXPECT_EQ(filled(*read("a\n1\nNA\n900\n"), 7.25), "a\n1\n7.25\n900\n");
  EXPECT_EQ(filled(*read("a,b\n0,0.0\n,\n4,4.0\n"), 3), "a,b\n0,0.0\n3,3.0\n4,4.0\n");
}

TEST_F(Records, ALastRowOfAveragesMustHoldThem) {
  const auto rows = [&](std::string_view last) {
    return read(fmt::format("who,a,b\nx,10,1\ny,20,2\nz,30,3\n{}\n", last))
        ->observations()
        .shape()[0];
  };
  EXPECT_EQ(rows("Average,20,2"), 3);
  EXPECT_EQ(rows("average,35,"), 4);
}

TEST_F(Records, AFewNewRowsAreReadAsAModelsVariables) {
  const std::vector<Variable> known = {
      {.name = "bird", .kind = Kind::category, .levels = {"Gull", "Tern"}},
      {.name = "stage", .kind = Kind::category, .levels = {"1", "2a"}},
      {.name = "wing"}};
  const auto table = read("Stage,bird,wing\n1,tern,\n", {.known = known});
  EXPECT_EQ(variables_in(*table)[0].name, "stage");
  EXPECT_THAT(variables_in(*table)[0].levels, ElementsAre("1", "2a"));
  EXPECT_THAT(variables_in(*table)[1].levels, ElementsAre("Gull", "Tern"));
  EXPECT_THAT(numbers_of(*table), AreNumbers({0, 1, kGap}));
}

TEST_F(Records, AnArrayGetsOnlyTheNumbers) {
  const auto table = read(beside_numbers("k", {"u", "v"}));
  const auto array = table->as_array(table->observations().values());
  ASSERT_TRUE(array);
  EXPECT_THAT(array->axes()[1].labels, ElementsAre("a", "b"));
  EXPECT_EQ(array->values()[2], column_in(*table, 1, 2)[1]);
}

TEST_F(Records, ACommentMayNameTheColumns) {
  for (const char* text :
       {"# made today\n# STN,  TG\n#\n 7.5, 1\n 2.5,\n", "# STN TG\n7.5 1\n2.5 NA\n"}) {
    EXPECT_THAT(read(text, {}, ".txt")->warnings(), IsEmpty());
    EXPECT_THAT(read(text, {}, ".txt")->observations().axes()[1].labels, ElementsAre("STN", "TG"));
  }
}

}  // namespace
}  // namespace tenfill
