#include "examples/jobs/job.h"

#include <exception>
#include <iostream>

namespace examples {
namespace {

int Fail(const char* program, const std::string& message) {
  std::cerr << std::filesystem::path(program).filename().string() << ": " << message << '\n';
  return 1;
}

int Run(const char* program, Step step, const Job& job) try {
  std::filesystem::create_directories(job.folder);
  step(job);
  return 0;
} catch (const std::exception& error) {
  return Fail(program, error.what());
}

}  // namespace

pten::Tensor Job::Load(const std::string& name) const {
  return pten::load_npy(folder / (name + ".npy"));
}

void Job::Save(const std::string& name, const pten::Tensor& tensor) const {
  const std::filesystem::path path = folder / (name + ".npy");
  pten::save_npy(path, tensor);
  std::cout << "Wrote " << path.string() << ", " << tensor.meta() << '\n';
}

void Job::SavePicture(const std::string& name, const pten::Tensor& image) const {
  const std::filesystem::path path = folder / (name + ".png");
  CheckOutputName(path, input);
  WritePng(path, image);
  std::cout << "Wrote " << path.string() << '\n';
}

int RunJob(int argc, char** argv, Step step) {
  if (argc != 3) return Fail(argv[0], "the arguments are INPUT FOLDER");
  return Run(argv[0], step, {argv[1], argv[2]});
}

int RunJob(int argc, char** argv, const std::map<std::string, Step>& steps) {
  if (argc == 4 && steps.contains(argv[1])) {
    return Run(argv[0], steps.at(argv[1]), {argv[2], argv[3]});
  }
  std::string names;
  for (const auto& [name, step] : steps) names += (names.empty() ? "" : "|") + name;
  return Fail(argv[0], "the arguments are " + names + " INPUT FOLDER");
}

}  // namespace examples
