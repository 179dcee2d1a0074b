#include "datasets/import/table/role_names.h"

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
    RoleNames{Role::kType, " type edgetype etype ", " relation rel relationship predicate "},
    RoleNames{Role::kTime, " time timestamp created createdat ", " date datetime ts t "},
    RoleNames{Role::kRemoved, " removed removedat ", " deleted deletedat "},
    RoleNames{Role::kEdgeFeature, "", " feat feats features edgefeat edgeattr "},
    RoleNames{Role::kId, " id nodeid node nid vertex vertexid ", " name nodename index "},
    RoleNames{Role::kLabel, " label labels class nodelabel classlabel classname ",
              " target mltarget category "},
    RoleNames{Role::kSplit, " split ", " set subset partition "},
    RoleNames{Role::kTrainMask, " trainmask trainingmask istrain ", ""},
    RoleNames{Role::kValMask, " valmask validmask validationmask isval ", ""},
    RoleNames{Role::kTestMask, " testmask istest ", ""},
    RoleNames{Role::kNodeWeight, " weight nodeweight ", ""},
    RoleNames{Role::kNodeType, " type nodetype ntype ", ""},
    RoleNames{Role::kFeature, "", " feat feats features embedding vector "}};

}  // namespace

NameMeaning MeaningOf(std::string_view name, TableKind table) {
  const std::string word = " " + Simplified(name) + " ";
  for (const RoleNames& names : kRoleNames) {
    if (IsEdgeRole(names.role) != (table == TableKind::kEdges)) continue;
    if (names.usual.find(word) != std::string_view::npos) return {names.role, kUsualName};
    if (names.possible.find(word) != std::string_view::npos) return {names.role, kPossibleName};
  }
  return {};
}

}  // namespace gannet::internal
