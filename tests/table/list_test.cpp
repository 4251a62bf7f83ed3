#include <fmt/format.h>

#include <map>
#include <random>

#include "table/ids.hpp"
#include "table/scratch.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Lists = TableFiles;

const ReadOptions kUserItem = {.index = {"user", "item"}, .value = "stars"};

std::vector<Index> indices(const Cells& cells, std::size_t n) {
  return {cells.axis(n).begin(), cells.axis(n).end()};
}

TEST_F(Lists, EveryWayOfSavingGivesTheSameList) {
  for (const char* text :
       {"user,item,stars\nJosé,10,4.5\nann,9,\nJosé,9,2\n",
        "\uFEFFStars;Item ;User;note\r\n4,5;10;José;a\r\nNA;9.0;\"ann\";b\r\n;;;\r\n2; "
        "9;Jose\u0301;\r\n",
        "Export\n\nuser\titem\tstars\t\nJosé\t1e+01\t4.5\t\nann\t9\t?\t\nJosé\t9\t2\t\nTotal\t\t6."
        "5\t\n",
        "user item stars\nJosé  10 4.5\n# a note\nann 9 nan\nJosé 9 2"}) {
    SCOPED_TRACE(text);
    const auto list = read(text, kUserItem);
    const Observations& data = list->observations();
    EXPECT_THAT(data.axes()[0].labels, ElementsAre("José", "ann"));
    EXPECT_THAT(data.axes()[1].labels, ElementsAre("9", "10"));
    EXPECT_THAT(indices(data.cells(), 1), ElementsAre(1, 0));
    EXPECT_THAT(numbers_of(*list), AreNumbers({4.5, 2}));
    EXPECT_THAT(indices(list->gaps()->cells(), 0), ElementsAre(1));
    EXPECT_EQ(answered(*list->gaps(), {kGap}, ".txt"), text);
  }
}

TEST_F(Lists, IdsOfAnyKindStayApartAndCostNothing) {
  const auto list = read(
      "user,item,stars\n18446744073709551615,007,1\n18446744073709551614,7,2\n3,NA,3\n3,NA,4\n",
      kUserItem);
  EXPECT_THAT(list->observations().axes()[0].labels,
              ElementsAre("3", "18446744073709551614", "18446744073709551615"));
  EXPECT_THAT(list->observations().axes()[1].labels, ElementsAre("007", "7", "NA"));
  EXPECT_EQ(list->observations().count(), 4);
  EXPECT_THAT(read("1 4000000000000 2\n2 5 3\n", {}, ".tns")->observations().shape(),
              ElementsAre(2, 2));
  EXPECT_THAT(read("user,item,stars\nAnn,1,1\nann,1,2\n", kUserItem)->warnings(),
              ElementsAre(HasSubstr("two ids")));
}

TEST(IdTables, AgreeWithAPlainMap) {
  table::IdTable ids;
  std::map<std::string, Index> plain;
  std::mt19937 random(1);
  for (int k = 0; k < 50'000; ++k) {
    std::string id(random() % 15, '0');
    for (char& letter : id) letter = std::string_view("00001a\0", 7)[random() % 7];
    ASSERT_EQ(ids.add(id), plain.emplace(id, plain.size()).first->second) << id;
  }
  EXPECT_EQ(ids.find("absent"), kUnseen);
}

TEST_F(Lists, ATableOfFeaturesIsNotTakenForAList) {
  EXPECT_EQ(read("id,age,rating\n1,30,4\n2,30,\n3,40,2\n4,40,5\n")->observations().storage(),
            Storage::dense);
  EXPECT_EQ(read("site,kind,x\na,p,4\na,q,\nb,p,2\nb,q,5\n")->observations().storage(),
            Storage::list);
}

TEST_F(Lists, MovieLensLayoutsNeedNoOptions) {
  for (const char* text : {"1::10::4::978300760\n1::30::3::956703932\n2::10::5::978300761\n",
                           "1\t10\t4\t978300760\n1\t30\t3\t956703932\n2\t10\t5\t978300761\n"}) {
    for (const ReadOptions& options :
         {ReadOptions{},
          {.index = {"1", "2", "4:month"}, .value = "3"},
          {.index = {"userId", "movieId", "timestamp:month"}, .value = "rating"}}) {
      const auto list = read(text, options, ".dat");
      const Axis& time = list->observations().axes().at(2);
      EXPECT_THAT(time.labels, ElementsAre("2000-04", "2000-12"));
      EXPECT_TRUE(time.time && time.ordered == true && time.bin == "month");
      EXPECT_THAT(indices(list->observations().cells(), 2), ElementsAre(1, 0, 1));
      EXPECT_THAT(numbers_of(*list), AreNumbers({4, 3, 5}));
    }
  }
}

TEST_F(Lists, TimesAreBinnedByTheCalendar) {
  const char* text = "when,x\n2024-04-01 00:30,1\n2023-12-31 23:59,2\n2024-01-01 00:00,3\n";
  const auto labels = [&](const std::string& bin) {
    return read(text, {.index = {"when:" + bin}})->observations().axes()[0].labels;
  };
  EXPECT_THAT(labels("year"), ElementsAre("2023", "2024"));
  EXPECT_THAT(labels("quarter"), ElementsAre("2023-10", "2024-01", "2024-04"));
  EXPECT_THAT(labels("week"), ElementsAre("2023-12-25", "2024-01-01", "2024-04-01"));
  EXPECT_EQ(labels("hour")[0], "2023-12-31 23:00:00");
  EXPECT_THAT(refusal(text, {.index = {"when:fortnight"}}), HasSubstr("month"));
}

TEST_F(Lists, TheWholeGridIsAddedBelowTheRows) {
  const auto list =
      read("day;site;x\n13.01.2024;a;1,5\n13.01.2024;\"b;c\";\n14.01.2024;a;3\n", {.value = "x"});
  EXPECT_EQ(filled(*list, 2.5),
            "day;site;x\n13.01.2024;a;1,5\n13.01.2024;\"b;c\";2,5\n14.01.2024;a;3\n14.01.2024;\"b;"
            "c\";2,5\n");
}

TEST_F(Lists, FlagsGoWithTheRows) {
  const auto list = read("user,item,stars\na,x,4\nb,y,\n", kUserItem);
  const auto out = file("");
  ASSERT_TRUE(list->write_flags(std::vector{4.0, kGap, kGap, 3.5}, out));
  EXPECT_EQ(text_of(out), "user,item,stars\na,x,0\nb,y,1\n");
  ASSERT_TRUE(list->write_flags(std::vector{4.0, 2.5, kGap, kGap}, out));
  EXPECT_EQ(text_of(out), "user,item,stars\na,x,0\nb,y,0\na,y,1\n");
}

TEST_F(Lists, BadRowsAreNamed) {
  EXPECT_THAT(refusal("user,item,stars\n1,1,4\n1,2\n2,1,3\n", kUserItem),
              HasSubstr("line 3: the row is too short"));
  EXPECT_THAT(refusal("user,item,stars\n1,1,4\n1,2,good\n", kUserItem),
              HasSubstr("line 3, column \"stars\""));
  EXPECT_THAT(refusal("user,item,stars\n1,1,4\n,2,3\n", kUserItem), HasSubstr("the id is missing"));
  EXPECT_THAT(refusal("user,film,stars\n1,1,4\n", kUserItem),
              HasSubstr("\"item\", which is not there"));
  EXPECT_THAT(refusal("1 1 2\n2 0 3\n", {}, ".tns"), HasSubstr("line 2, column 2: the index is 0"));
  EXPECT_THAT(refusal("1 1 2\n2 1.5 3\n", {}, ".tns"), HasSubstr("not an index"));
  EXPECT_THAT(refusal("1 1 2\n2 3\n", {}, ".tns"), HasSubstr("line 2: the row is too short"));
  EXPECT_THAT(refusal("1 1 1 1 1 1 1 1 1 2\n", {}, ".tns"), HasSubstr("1 to 8"));
  EXPECT_THAT(refusal("1 1 2\n2 1 -3\n", {.non_negative_for = "nmf"}, ".tns"), HasSubstr("line 2"));
}

TEST_F(Lists, MatrixMarketFollowsItsBanner) {
  const auto grid = [&](const std::string& rest) {
    return read("%%MatrixMarket matrix " + rest, {}, ".mtx")
        ->observations()
        .to(Storage::dense)
        .values()
        .copy<double>();
  };
  EXPECT_THAT(grid("coordinate integer general\n% \"note\n2 3 2\n1 2 0\n2 1 7\n"),
              AreNumbers({kGap, 0, kGap, 7, kGap, kGap}));
  EXPECT_THAT(grid("coordinate real symmetric\n2 2 2\n1 1 1\n2 1 7\n"),
              AreNumbers({1, 7, 7, kGap}));
  EXPECT_THAT(grid("array real general\n2 2\n1\n2\nNaN\n4\n"), AreNumbers({1, kGap, 2, 4}));
  EXPECT_THAT(grid("array real skew-symmetric\n2 2\n3\n"), AreNumbers({0, -3, 3, 0}));
  for (const auto& [rest, cause] :
       {std::pair{"coordinate real general\n2 2 2\n1 1 1\n", "promises 2 entries"},
        {"coordinate real general\n2 2 1\n3 1 1\n", "past the stated size"},
        {"array real general\n99999999 99999999\n1\n", "promises"},
        {"coordinate complex general\n1 1 1\n1 1 1 0\n", "complex"},
        {"coordinate pattern general\n1 1 1\n1 1\n", "no values"}}) {
    EXPECT_THAT(refusal(std::string("%%MatrixMarket matrix ") + rest, {}, ".mtx"),
                HasSubstr(cause));
  }
}

TEST_F(Lists, AskedCellsAreFoundAmongTheLabels) {
  const ReadOptions options = {.index = {"user", "when:month"}, .value = "stars"};
  const auto axes =
      read("user,when,stars\nann,2024-01-05,1\nbob,2024-06-07,2\n", options)->observations().axes();
  const auto asked = read_cells(file("when,user\n2024-06-30,ann\n2024-02-01,bob\n2024-01-01,eve\n"),
                                axes, options);
  EXPECT_THAT(indices(asked->cells(), 0), ElementsAre(0, 1, kUnseen));
  EXPECT_THAT(indices(asked->cells(), 1), ElementsAre(1, 0, 0));
  EXPECT_EQ(asked->unseen(), 2);
  EXPECT_EQ(answered(*asked, {1.0 / 3, kGap, 2}),
            "when,user,stars\n2024-06-30,ann,0.333333333\n2024-02-01,bob,\n2024-01-01,eve,2\n");
  EXPECT_EQ(
      answered(*read_cells(file("user,stars,when\nann,???,1704067200\n"), axes, options), {4}),
      "user,stars,when\nann,4,1704067200\n");
  EXPECT_THROW((void)read_cells(file("user,stars\nann,1\n"), axes, options), InputError);
}

TEST_F(Lists, CellsOfAGridAreAskedForByIndexOrLabel) {
  const auto plain = plain_axes({3, 2});
  EXPECT_THAT(indices(read_cells(file("i,j\n2,0\n3,1\n"), plain)->cells(), 0),
              ElementsAre(2, kUnseen));
  const auto listed = read_cells(file("3 1\n1 2\n", ".tns"), plain);
  EXPECT_THAT(indices(listed->cells(), 0), ElementsAre(2, 0));
  EXPECT_EQ(answered(*listed, {5, 6}, ".tns"), "3 1 5\n1 2 6\n");
  const auto axes = read("date,a,b\n2024-01-13,1,2\n2024-01-14,3,\n")->observations().axes();
  for (const char* text : {"date,sensor\n14 Jan 2024,b\n", "1,1\n", "2024-01-14,b\n"}) {
    EXPECT_THAT(read_cells(file(text), axes)->cells().offsets({2, 2}), ElementsAre(3)) << text;
  }
}

TEST_F(Lists, PartsJoinToTheWhole) {
  std::string numbered, named = "user,item,when,stars\n";
  for (int k = 0; k < 3; ++k) {
    numbered += fmt::format("{} {} {}\n", 9 - 2 * k, k % 2 + 1, k);
    named += fmt::format("u{},{},{},{}\n", k * 7 % 3, 90 - k, 1704067200 - k * 4'000'000, k);
  }
  for (auto [path, options] : {std::pair{file(numbered, ".tns"), ReadOptions{}},
                               {file(named), {.index = {"user", "item", "when:month"}}}}) {
    const Observations whole = read_dataset(path, options)->observations();
    for (options.parts = 2; options.parts <= 5; ++options.parts) {
      for (std::size_t n = 0; n < whole.order(); ++n) {
        std::vector<Observations> parts;
        std::vector<Axis> axes;
        for (options.part = 0; options.part < options.parts; ++options.part) {
          axes.push_back(parts.emplace_back(read_dataset(path, options)->observations()).axes()[n]);
        }
        std::vector<std::vector<Index>> new_index;
        EXPECT_EQ(join_axes(axes, new_index).labels, whole.axes()[n].labels);
        std::vector<Index> joined;
        for (std::size_t part = 0; part < parts.size(); ++part) {
          for (const Index index : parts[part].cells().axis(n))
            joined.push_back(new_index[part][index]);
        }
        EXPECT_EQ(joined, indices(whole.cells(), n));
      }
    }
  }
}

}  // namespace
}  // namespace tenfill
