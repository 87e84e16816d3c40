// What the jobs share: a command line, and a folder of tensors in .npy files. Those stand in for
// the inputs and outputs of a network, which a real program would hand to its runtime.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "examples/images/drawing.h"
#include "examples/images/image_file.h"
#include "pten/api/all.h"

namespace examples {

struct Job {
  pten::Tensor Load(const std::string& name) const;
  void Save(const std::string& name, const pten::Tensor& tensor) const;
  void SavePicture(const std::string& name, const pten::Tensor& image) const;

  std::string input;
  std::filesystem::path folder;
};

using Step = void (*)(const Job& job);

/// A whole `main`, for `PROGRAM INPUT FOLDER`, or with several steps `PROGRAM STEP INPUT FOLDER`.
int RunJob(int argc, char** argv, Step step);
int RunJob(int argc, char** argv, const std::map<std::string, Step>& steps);

}  // namespace examples
