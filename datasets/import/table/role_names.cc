#include "datasets/import/table/role_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

struct RoleNames {
  Role role;
  std::string_view usual;  // Simplified, and with a space on each side.
  std::string_view possible;
};

constexpr std::array kRoleNames{
    RoleNames{Role::kSource,
              " source src from sourceid srcid fromid sourcenode srcnode fromnode sourcenodeid "
              "srcnodeid fromnodeid startid ",
              " u node1 id1 numericid1 nodea head subject sender origin citing "},
    RoleNames{Role::kTarget,
              " target dst to dest destination tgt targetid dstid toid destid destinationid tgtid "
              "targetnode dstnode tonode targetnodeid dstnodeid tonodeid endid ",
              " v node2 id2 numericid2 nodeb tail object receiver recipient cited "},
    RoleNames{Role::kWeight, " weight weights edgeweight ", " w "},
    RoleNames{Role::kType, " type edgetype etype relationshiptype ",
              " relation rel relationship predicate "},
    RoleNames{Role::kTime, " time timestamp created createdat ", " date datetime ts t "},
    RoleNames{Role::kRemoved, " removed removedat ", " deleted deletedat "},
    RoleNames{Role::kEdgeLabel, " edgelabel ", " label statelabel "},
    RoleNames{Role::kEdgeFeature, "", " feat feats features edgefeat edgeattr "},
    RoleNames{Role::kId, " id nodeid node nid vertex vertexid ", " name nodename index "},
    RoleNames{Role::kLabel, " label labels class nodelabel classlabel classname ",
              " target mltarget category "},
    RoleNames{Role::kSplit, " split ", " set subset partition "},
    RoleNames{Role::kNodeWeight, " weight nodeweight ", ""},
    RoleNames{Role::kNodeType, " type nodetype ntype ", ""},
    RoleNames{Role::kFeature, "", " feat feats features embedding vector "}};

// Such as train_mask_topic or is_val. A bare "test" may be something else.
NameMeaning MaskMeaning(std::string_view name) {
  static constexpr std::array kSplitWords{" train training ", " val valid validation dev ",
                                          " test testing "};
  const std::vector<std::string> words = WordsOf(name);
  const std::string simple = Simplified(name);
  for (size_t split = 0; split < kSplitWords.size(); ++split) {
    const auto names_split = [&](std::string_view word) {
      return IsListed(word, kSplitWords[split]);
    };
    const bool masked =
        (simple.ends_with("mask") && names_split(simple.substr(0, simple.size() - 4))) ||
        (std::ranges::count(words, "mask") > 0 && std::ranges::any_of(words, names_split));
    const bool asked =
        simple.starts_with("is") && simple != "isvalid" && names_split(simple.substr(2));
    if (masked || asked) return {kMaskRoles[split], kUsualName};
    if (std::ranges::any_of(words, names_split)) return {kMaskRoles[split], kPossibleName};
  }
  return {};
}

}  // namespace

NameMeaning MeaningOf(std::string_view name, TableKind table) {
  // Neo4j adds the ids' space, as in :START_ID(User).
  const std::string simple =
      Simplified(name.starts_with(':') ? name.substr(0, name.find('(')) : name);
  for (const RoleNames& names : kRoleNames) {
    if (!IsRoleIn(names.role, table)) continue;
    if (IsListed(simple, names.usual)) return {names.role, kUsualName};
    if (IsListed(simple, names.possible)) return {names.role, kPossibleName};
  }
  return MaskMeaning(name);
}

std::vector<std::string> WordsOf(std::string_view name) {
  std::vector<std::string> words;
  char previous = ' ';
  const auto in_word = [](char c) { return absl::ascii_isalnum(c) || !absl::ascii_isascii(c); };
  for (const char c : name) {
    const bool starts = !in_word(previous) ||
                        absl::ascii_isdigit(c) != absl::ascii_isdigit(previous) ||
                        (absl::ascii_isupper(c) && absl::ascii_islower(previous));
    if (in_word(c) && starts) words.emplace_back();
    if (in_word(c)) words.back() += absl::ascii_tolower(c);
    previous = c;
  }
  return words;
}

bool IsListed(std::string_view word, std::string_view list) {
  return !word.empty() && list.find(std::string(" ").append(word).append(" ")) != list.npos;
}

bool NamesCodes(std::string_view name) {
  const std::vector<std::string> words = WordsOf(name);
  if (words.empty()) return false;
  return words[0] == "id" ||
         IsListed(words.back(), " id uuid guid uid key idx code zip zipcode postcode fips ");
}

}  // namespace gannet::internal
