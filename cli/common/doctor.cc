#include "cli/common/doctor.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/version_info.h>

#include <iomanip>
#include <iostream>

namespace gannet::cli {

void Doctor(const std::vector<internal::Finding>& more) {
  const std::string folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  std::vector<internal::Finding> findings{
      {"Gannet", GANNET_VERSION " in " + folder},
      internal::CompareVersions("gRPC", GRPC_CPP_VERSION_STRING, grpc::Version(), "libgrpc++", 2)};
  findings.insert(findings.end(), more.begin(), more.end());
  std::vector<std::string> problems;
  for (const internal::Finding& finding : findings) {
    std::cout << std::left << std::setw(10) << finding.name << finding.text << '\n';
    if (!finding.problem.empty()) problems.push_back(finding.problem);
  }
  std::cout.flush();
  if (!problems.empty())
    internal::Fail(ErrorCode::kFailedPrecondition, internal::Join(problems, ". "));
}

}  // namespace gannet::cli
