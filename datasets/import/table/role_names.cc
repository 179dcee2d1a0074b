#include "datasets/import/table/role_names.h"

#include <array>

#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

struct Names {
  Role role;
  std::string_view usual;  // Simplified, and with a space on each side.
  std::string_view possible;
};

constexpr std::array kNames{
    Names{Role::kSource,
          " source src from sourceid srcid fromid sourcenode srcnode fromnode sourcenodeid "
          "srcnodeid fromnodeid startid ",
          " u node1 id1 numericid1 nodea head subject sender origin citing "},
    Names{Role::kTarget,
          " target dst to dest destination tgt targetid dstid toid destid destinationid tgtid "
          "targetnode dstnode tonode targetnodeid dstnodeid tonodeid endid ",
          " v node2 id2 numericid2 nodeb tail object receiver recipient cited "},
    Names{Role::kWeight, " weight weights edgeweight ", " w "},
    Names{Role::kType, " type edgetype etype ", " relation rel relationship predicate "},
    Names{Role::kTime, " time timestamp created createdat ", " date datetime ts t "},
    Names{Role::kRemoved, " removed removedat ", " deleted deletedat "},
    Names{Role::kEdgeFeature, "", " feat feats features edgefeat edgeattr "},
    Names{Role::kId, " id nodeid node nid vertex vertexid ", " name nodename index "},
    Names{Role::kLabel, " label labels class nodelabel classlabel classname ",
          " target mltarget category "},
    Names{Role::kSplit, " split ", " set subset partition "},
    Names{Role::kTrainMask, " trainmask trainingmask istrain ", ""},
    Names{Role::kValMask, " valmask validmask validationmask isval ", ""},
    Names{Role::kTestMask, " testmask istest ", ""},
    Names{Role::kNodeWeight, " weight nodeweight ", ""},
    Names{Role::kNodeType, " type nodetype ntype ", ""},
    Names{Role::kFeature, "", " feat feats features embedding vector "}};

}  // namespace

NameMeaning MeaningOf(std::string_view name, TableKind table) {
  const std::string word = " " + Simplified(name) + " ";
  for (const Names& names : kNames) {
    if (IsEdgeRole(names.role) != (table == TableKind::kEdges)) continue;
    if (names.usual.find(word) != std::string_view::npos) return {names.role, 2};
    if (names.possible.find(word) != std::string_view::npos) return {names.role, 1};
  }
  return {};
}

}  // namespace gannet::internal
